//! The nodes that WorkRail, FlowSpec, AIOS and IXO files are made of. Their wires say only what comes next; what a
//! run has found out so far is in its state.

mod aios;
mod dialogue;
mod flowspec;
mod ixo;
mod shapes;
mod workrail;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use runnel_model::value::{entries, text};
use runnel_model::{Effect, Policy, reserved};

use crate::support::prelude::*;
use crate::support::schema::Property;

pub fn processors() -> impl Iterator<Item = Arc<dyn Processor>> {
    let parts = [workrail::parts(), flowspec::parts(), aios::parts(), ixo::parts()].into_iter().flatten();
    parts.map(|part| Arc::new(part) as Arc<dyn Processor>)
}

#[derive(Clone, Copy)]
enum Work {
    /// It may ask a person, but waits for nothing else.
    Plain(fn(&Params, &dyn Host) -> Result<Outputs, NodeError>),
    Waiting(Effect, for<'a> fn(&'a Params, &'a dyn Host) -> BoxFuture<'a, Result<Outputs, NodeError>>),
}

/// One node type, which is named after its format, as in `workrail_step`.
struct Part {
    spec: ProcessorSpec,
    node_type: NodeType,
    work: Work,
}

impl Part {
    /// Every parameter is a setting.
    fn new(
        id: &str,
        (label, icon, description): (&str, &str, &str),
        mut parameters: Value,
        mut outputs: Value,
        work: Work,
    ) -> Self {
        let settings: Vec<_> = entries(&parameters).keys().cloned().collect();
        parameters["__data__"] = json!(schema::object("State", "Supplied by the run."));
        outputs[reserved::STATE_UPDATE] =
            json!(schema::object("State update", "The change to the run's state.").hidden());
        let effect = if let Work::Waiting(effect, _) = work { effect } else { Effect::None };
        let spec = ProcessorSpec::new(&format!("runnel:{id}"), parameters, outputs).with_effect(effect);
        let category = [("workrail", "WorkRail"), ("flowspec", "FlowSpec"), ("aios", "AIOS"), ("ixo", "IXO")]
            .into_iter()
            .find(|(format, _)| id.starts_with(format));
        let node_type = NodeType::seed(id, label, &spec)
            .listed(category.map_or("", |(_, name)| name), icon, description)
            .configurable(&settings.iter().map(String::as_str).collect::<Vec<_>>())
            .with_policy(Policy::Skip);
        Self { spec, node_type, work }
    }

    /// Ports for a run's inputs, which a drawing does not show.
    fn taking(mut self, keys: &[&str]) -> Self {
        self.node_type = self.node_type.connectable(keys);
        keys.iter().for_each(|key| self.node_type.parameters[*key].exposed_by_default = Some(false));
        self
    }

    /// Has the port take every input of a run that the workflow does not declare. `fields` is their schema.
    fn gathering(mut self, port: &'static str, fields: fn(runnel_model::Instance<'_>) -> Value) -> Self {
        self.spec.gathers = Some((port, fields));
        self.taking(&[port])
    }

    /// By its key in `reserved_port_exposure`.
    fn showing(mut self, port: &str, is_shown: bool) -> Self {
        self.node_type.reserved_port_exposure.insert(port.to_owned(), is_shown);
        self
    }

    /// It leads on by these ports alone.
    fn branching(mut self, names: &[&str]) -> Self {
        let listed: Value = names.iter().map(|name| json!({"name": name})).collect();
        self.spec.parameters["properties"][reserved::BRANCHES] =
            json!(schema::list("Branches", "The ways on.").default(listed));
        self.showing("trigger_output", false)
    }
}

impl Processor for Part {
    fn spec(&self) -> ProcessorSpec {
        self.spec.clone()
    }

    fn node_type(&self) -> NodeType {
        self.node_type.clone()
    }

    fn prepare(&self, _: &Params) -> Executor {
        match self.work {
            Work::Plain(run) => Executor::inline(run),
            Work::Waiting(_, run) => Executor::Async(Box::new(run)),
        }
    }

    /// A prompt may well quote a CI file, whose secrets are spelled as ours are.
    fn takes_secrets(&self) -> bool {
        false
    }
}

fn other() -> Property {
    schema::any("Other fields", "Whatever else the file has here. It is written back as it is.")
        .format("json")
        .advanced()
}

fn refusal() -> Property {
    schema::text("Refusal", "While this is set, a run fails at once with these words.").advanced()
}

fn refuse_if_told(params: &Params) -> Result<(), NodeError> {
    match params.text(runnel_formats::foreign::REFUSAL) {
        "" => Ok(()),
        told => Err(NodeError::new(told).with_code("VALIDATION_FAILED")),
    }
}

/// Branches that are settings, for a node that a run gives more of them.
fn branches(title: &str, description: &str) -> Property {
    let item = json!({"type": "object", "properties": {"name": schema::text("Name", "The name of its port.")}, "required": ["name"]});
    schema::list(title, description).default(json!([])).items(item)
}

fn take(branch: &str) -> Outputs {
    Outputs::new().with(reserved::ACTIVE_BRANCHES, json!([branch]))
}

/// One entry of the run's state, or null.
fn recall<'a>(params: &'a Params, key: &str) -> &'a Value {
    &params.get("__data__")[key]
}

/// Fails a node that is used without its Start.
fn begun(params: &Params, key: &str) -> Result<Value, NodeError> {
    Some(recall(params, key).clone())
        .filter(Value::is_object)
        .ok_or_else(|| NodeError::new("This node must come after its Start node."))
}

trait Remembering {
    fn remembering(self, data: Value) -> Self;
}

impl Remembering for Outputs {
    fn remembering(self, data: Value) -> Self {
        self.with(reserved::STATE_UPDATE, json!({"data": data}))
    }
}

fn push(list: &mut Value, item: impl Into<Value>) {
    match list {
        Value::Array(items) => items.push(item.into()),
        other => *other = json!([item.into()]),
    }
}

/// `base` with `more` laid over it.
fn merged(base: &Value, more: &Value) -> Value {
    entries(base).iter().chain(entries(more)).map(|(key, value)| (key, value.clone())).collect()
}

/// A heading with its body, or nothing if there is no body.
fn section(heading: &str, body: &Value) -> String {
    let body = match body {
        Value::Array(lines) => lines
            .iter()
            .map(|line| format!("- {}", crate::support::values::to_text(line)))
            .collect::<Vec<_>>()
            .join("\n"),
        Value::Object(map) if !map.is_empty() => format!("{body:#}"),
        other => text(other).trim().to_owned(),
    };
    if body.is_empty() { body } else { format!("\n\n## {heading}\n{body}") }
}
