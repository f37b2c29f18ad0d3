//! Nodes that remember: a value, or a conversation, by scope and key.

pub mod buffer;
pub mod conversation_buffer;
pub mod values;

use runnel_model::LogLevel;

use crate::agency::{Place, Scope};
use crate::support::prelude::*;
use crate::support::schema::Property;

const CATEGORY: &str = "memory";

const SCOPE: Choice<(&str, Scope)> = Choice {
    key: "scope",
    options: &[
        ("global", ("global", Scope::Global)),
        ("workflow", ("workflow", Scope::Workflow)),
        ("pipeline", ("pipeline", Scope::Pipeline)),
        ("execution", ("execution", Scope::Execution)),
        ("session", ("session", Scope::Session)),
        ("user", ("user", Scope::User)),
    ],
};

fn scope_property() -> Property {
    let help = "Who shares it: all workflows (`global`), the runs of this `workflow`, this run alone (`pipeline`), this run with those that it calls (`execution`), one chat `session`, or one `user`.";
    SCOPE.property("Scope", help)
}

/// A node's own outputs, with those that say where it looked.
fn with_place_properties(mut outputs: Value) -> Value {
    outputs["key"] = json!(schema::echo("string", "Key"));
    outputs["scope"] = json!(schema::echo("string", "Scope"));
    outputs["resolved_scope_id"] =
        json!(schema::text("Scope id", "Which session, run, workflow or user that was.").hidden());
    outputs
}

fn place_outputs(params: &Params, place: Option<&Place>) -> Outputs {
    let scope_id = place.map_or("", |place| &place.scope_id);
    Outputs::new().passing_on(params, &["key", "scope"]).with("resolved_scope_id", scope_id)
}

/// The one decision for every memory node. `None` is a refusal, after which the store is not touched (MEM-7).
fn place(params: &Params, host: &dyn Host) -> Result<Option<Place>, NodeError> {
    let (agency, (name, scope), key) = (host.agency()?, SCOPE.read(params)?, params.text("key"));
    if key.trim().is_empty() {
        return Err(NodeError::new("The key is empty."));
    }
    let is_identity = matches!(scope, Scope::Session | Scope::User);
    let scope_id = match params.find("scope_id") {
        Some(_) => Some(params.text("scope_id").trim().to_owned()),
        None => agency.scope_id(scope)?,
    };
    let Some(scope_id) = scope_id.filter(|id| !is_identity || !["", "0"].contains(&id.as_str())) else {
        let (node, run) = (agency.node_name(), host.run());
        let (run_id, workflow_id) = (&run.run_id, &run.workflow_id);
        host.log(
            LogLevel::Warning,
            &format!("The run {run_id} of {workflow_id} has no {name}, so {node} has no {name} memory to use."),
        );
        return Ok(None);
    };
    let is_lasting = !matches!(scope, Scope::Pipeline | Scope::Execution) && params.text("backend") != "static";
    Ok(Some(Place { scope: name, scope_id, key: key.to_owned(), is_lasting }))
}
