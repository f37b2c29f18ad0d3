use std::collections::HashSet;

use runnel_model::value::{equal, items};
use runnel_model::{Effect, Policy};

use crate::support::prelude::*;

pub struct KeptValue;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Keep,
    Compare,
    Forget,
}

const OPERATION: Choice<Operation> = Choice {
    key: "operation",
    options: &[("keep", Operation::Keep), ("compare", Operation::Compare), ("forget", Operation::Forget)],
};

impl Processor for KeptValue {
    fn spec(&self) -> ProcessorSpec {
        let operation = "`keep` compares the value and keeps it for next time. `compare` only looks, so that a later node can keep it once the work is done.";
        let parameters = json!({
            "value": schema::any("Value", "As it is now."),
            "key": schema::text("Name", "Nodes of one workflow with the same name share the value.").default("value"),
            "operation": OPERATION.property("Operation", operation),
            "default": schema::any("Default", "Stands for the last value while none is kept.").advanced(),
        });
        let outputs = json!({
            "previous": schema::any("Last time", "What was kept before."),
            "changed": schema::boolean("Changed", "Whether the value differs from that."),
            "added": schema::list("New items", "Of a list, the items that were not in it last time."),
            "removed": schema::list("Gone items", "And those that no longer are.").hidden(),
            "is_first": schema::boolean("First time", "Whether nothing was kept before."),
            "value": schema::any("Value", "The value, passed on.").hidden(),
        });
        ProcessorSpec::new("runnel:kept_value", parameters, outputs).with_effect(Effect::External)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("kept_value", "Since Last Time", &self.spec())
            .listed("data", "mdi:history", "Keeps a value from one run to the next, and tells what has changed.")
            .tagged(&["remember", "persist", "kept", "changed", "new", "store"])
            .connectable(&["value", "key"])
            .configurable(&["key", "operation", "default"])
            .with_policy(Policy::Skip)
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::Async(Box::new(|params, host| Box::pin(async move { run(params, host) })))
    }

    /// An execution that is repeated finds what it found before, not what it kept itself.
    fn is_repeatable(&self, _: &Params) -> bool {
        true
    }
}

fn run(params: &Params, host: &dyn Host) -> Result<Outputs, NodeError> {
    let (key, value) = (params.text("key").trim(), params.get("value"));
    if key.is_empty() {
        return Err(NodeError::new("The value has no name."));
    }
    let kept = match OPERATION.read(params)? {
        Operation::Compare => host.kept(key),
        Operation::Keep => host.keep(key, Some(value)),
        Operation::Forget => host.keep(key, None),
    }?;
    let previous = kept.as_ref().unwrap_or(params.get("default"));
    Ok(Outputs::new()
        .with("changed", !equal(previous, value))
        .with("added", not_in(previous, value))
        .with("removed", not_in(value, previous))
        .with("is_first", kept.is_none())
        .with("previous", previous.clone())
        .passing_on(params, &["value"]))
}

/// The items of `list` that `other` lacks.
fn not_in(other: &Value, list: &Value) -> Vec<Value> {
    let spelled = |item: &Value| {
        let mut item = item.clone();
        item.sort_all_objects();
        item.to_string()
    };
    let known: HashSet<_> = items(other).iter().map(spelled).collect();
    items(list).iter().filter(|item| !known.contains(&spelled(item))).cloned().collect()
}
