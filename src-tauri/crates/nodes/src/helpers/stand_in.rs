use runnel_model::{Question, QuestionKind, reserved};

use crate::support::prelude::*;
use crate::support::values::dynamic_outputs;

pub struct StandIn;

impl Processor for StandIn {
    fn spec(&self) -> ProcessorSpec {
        let value = schema::any("Value", "What this output gives, as JSON.").format("json");
        let parameters = json!({
            "ask": schema::boolean("Ask a person", "Shows the inputs and waits for the outputs, suggesting the fixed values.").default(false),
            "dynamicInputs": schema::dynamic_ports("Inputs", "The node waits for these.", None),
            "dynamicOutputs": schema::dynamic_ports("Outputs", "Each gives its fixed value.", Some(value)),
        });
        // Shown, as on the sites' own tools that it most often stands in for.
        let tool = schema::any("Tool", "Offers this node to a model as a tool.").lane(runnel_model::lanes::TOOL);
        ProcessorSpec::new("runnel:stand_in", parameters, json!({"tool": tool.with("x-port-order", 110)}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("stand_in", "Stand-in", &self.spec())
            .listed(
                "helpers",
                "mdi:puzzle-outline",
                "Gives fixed values or asks a person, in place of a node that is missing or not built yet.",
            )
            .tagged(&["mock", "placeholder", "constant", "sample data"])
            .configurable(&["ask", "dynamicInputs", "dynamicOutputs"])
    }

    fn prepare(&self, fixed: &Params) -> Executor {
        let outputs = Prepared::new(fixed, &[reserved::DYNAMIC_OUTPUTS], |params| {
            Ok(dynamic_outputs(params).fold(Outputs::new(), |outputs, (name, value)| outputs.with(name, value.clone())))
        });
        Executor::inline(move |params, host| {
            if !params.flag("ask") {
                return outputs.with(params, |outputs| Ok(outputs.clone()));
            }
            let driver = host.driver()?;
            let (_, answer) = driver.reply().ok_or_else(|| driver.suspend(question(params)))?;
            Ok(dynamic_outputs(params).fold(Outputs::new(), |outputs, (name, suggested)| {
                outputs.with(name, answer.value.get(name).unwrap_or(suggested).clone())
            }))
        })
    }
}

/// A form with a field for each output.
fn question(params: &Params) -> Question {
    let field = |port: &Value| match port["dataType"].as_str() {
        Some(lane @ ("string" | "number" | "boolean" | "array")) => json!({"type": lane}),
        _ => json!({}),
    };
    let ports = params.list(reserved::DYNAMIC_OUTPUTS).iter();
    let fields: Value = ports.filter_map(|port| Some((port["name"].as_str()?, field(port)))).collect();
    let suggested: Value = dynamic_outputs(params).map(|(name, value)| (name, value.clone())).collect();
    let arguments: Value = params.dynamic().map(|(name, value)| (name, Value::clone(value))).collect();
    let details = json!({"schema": {"properties": fields}, "default": suggested, "arguments": arguments});
    Question::new(QuestionKind::Form, "You are standing in for this node. What does it give?", details)
}
