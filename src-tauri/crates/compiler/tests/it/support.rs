//! A catalog of made-up processors that between them have every trait the rules speak of.

use runnel_compiler::{CompileError, Plan};
use runnel_model::{
    Catalog, Diagnostic, Document, EngineChoice, ExpressionSite, NodeType, ProcessorSpec, Role, Scope, ToolUse,
};
use runnel_testkit::Flow;
use serde_json::json;

pub fn catalog() -> Catalog {
    let step = ProcessorSpec::new(
        "test:step",
        json!({"in": {}, "other": {}, "quiet": {"x-exposed-by-default": false}}),
        json!({"out": {}, "more": {}, "quiet": {"x-exposed-by-default": false}}),
    );
    let form = ProcessorSpec::new(
        "test:form",
        json!({
            "needed": {"type": "string"},
            "either": {"type": "string"},
            "count": {"type": "integer", "minimum": 1, "maximum": 10},
            "loose": {"minimum": 1, "maximum": 10},
            "odd": {"type": "colour"},
            "mode": {"enum": ["fast", 1]},
            "word": {"type": "string", "minLength": 2, "maxLength": 3, "pattern": "^[^0-9]+$"},
            "broken": {"type": "string", "pattern": "("},
            "mail": {"type": "string", "format": "email"},
        }),
        json!({}),
    );
    let engine =
        json!({"enum": ["expression_language", "twig", "property_path", "jsonpath"], "default": "expression_language"});
    let list = json!({"type": "array"});
    let mapper = ProcessorSpec::new(
        "test:mapper",
        json!({"engine": engine, "dynamicInputs": list, "dynamicOutputs": list}),
        json!({}),
    )
    .with_expressions(ExpressionSite::dynamic_outputs());
    let template = ProcessorSpec::new(
        "test:template",
        json!({"template": {"type": "string"}, "variables": {}}),
        json!({"prompt": {"type": "string"}}),
    )
    .with_expressions(ExpressionSite::whole(
        "template",
        EngineChoice::Fixed("twig"),
        Scope::Parameter("variables"),
    ));
    let gateway = ProcessorSpec::new("test:gateway", json!({"value": {}, "branches": list}), json!({}));
    let bare = |id: &str| ProcessorSpec::new(id, json!({}), json!({}));
    let tool = json!({"tool": {"x-data-type": "tool"}});
    let agent = ProcessorSpec::new("test:agent", tool.clone(), json!({})).with_tools(ToolUse::Consumes);
    let toolbox = ProcessorSpec::new("test:toolbox", tool.clone(), tool).with_tools(ToolUse::Forwards);
    let (note, end) = (bare("test:note").with_role(Role::NonExecutable), bare("test:end").with_role(Role::Terminal));

    let seed = |id, processor| NodeType::seed(id, id, processor);
    let mut offered = seed("tool", &step).offered_as_tool();
    offered.reserved_port_exposure.insert("tool".to_owned(), true);
    let node_types = [
        seed("step", &step).connectable(&["in", "other", "quiet"]).configurable(&["in"]),
        seed("preset", &step).connectable(&["in"]).with_default("in", json!("preset")),
        offered,
        seed("form", &form)
            .configurable(&["needed", "either", "count", "loose", "odd", "mode", "word", "broken", "mail"])
            .connectable(&["either"])
            .required(&["needed", "either"]),
        seed("mapper", &mapper).configurable(&["engine", "dynamicInputs", "dynamicOutputs"]),
        seed("template", &template).configurable(&["template"]).connectable(&["variables"]),
        seed("gateway", &gateway)
            .connectable(&["value"])
            .configurable(&["branches"])
            .with_default("branches", json!([{"name": "Yes", "value": true}, {"name": "No", "value": false}])),
        seed("agent", &agent).connectable(&["tool"]),
        seed("toolbox", &toolbox).connectable(&["tool"]),
        seed("note", &note),
        seed("end", &end),
        seed("looks_terminal", &step).drawn_as("terminal"),
        seed("orphan", &bare("elsewhere:missing")).connectable(&["in"]),
    ];
    Catalog::new([step, form, mapper, template, gateway, agent, toolbox, note, end], node_types)
}

pub fn document(flow: &Flow) -> Document {
    Document::from_json(flow.json()).unwrap()
}

/// A workflow of plain steps.
pub fn steps(ids: &[&str]) -> Flow {
    ids.iter().fold(Flow::new(), |flow, id| flow.node(id, "step", json!({})))
}

pub fn validate(flow: &Flow) -> Vec<Diagnostic> {
    runnel_compiler::validate(&document(flow), &catalog())
}

pub fn check(flow: &Flow) -> Vec<Diagnostic> {
    runnel_compiler::check(&document(flow), &catalog())
}

pub fn compile(flow: &Flow) -> Result<Plan, CompileError> {
    runnel_compiler::compile(&document(flow), &catalog())
}

/// Each as `CODE at locator`, with `warning` in front of a warning.
pub fn listed(diagnostics: &[Diagnostic]) -> Vec<String> {
    let line = |found: &Diagnostic| {
        format!("{}{} at {}", if found.is_error() { "" } else { "warning " }, found.code, found.target.locator())
    };
    diagnostics.iter().map(line).collect()
}
