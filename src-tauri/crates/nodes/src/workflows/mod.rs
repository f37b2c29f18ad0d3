//! Nodes that run other workflows. Each call is a run with a journal of its own, listed under its caller.

pub mod results_retriever;
pub mod run_for_each;
pub mod workflow_executor;
pub mod workflow_node;

use std::time::Duration;

use runnel_model::Effect;
use runnel_model::value::text;

use crate::support::prelude::*;
use crate::support::schema::Property;
use crate::support::values::integer;
use crate::{CallStatus, Called};

fn workflow_id() -> Property {
    schema::text(
        "Workflow",
        "Its id. It is looked for beside this workflow's file, then among those saved in the library.",
    )
}

fn calling(spec: ProcessorSpec) -> ProcessorSpec {
    ProcessorSpec { calls: Some("workflow_id"), ..spec.with_effect(Effect::Delegated) }
}

fn timeout_property(description: &str) -> Property {
    schema::integer("Timeout", description).default(300).at_least(1).at_most(3600).advanced()
}

fn poll_property(description: &str) -> Property {
    schema::integer("Check every", description).default(2000).at_least(100).at_most(30_000).advanced()
}

fn timeout(params: &Params) -> Duration {
    Duration::from_secs(integer(params.get("timeout")).unwrap_or(300).max(1) as u64)
}

/// The outputs that tell how a run went, added to a node's own.
fn with_result_properties(mut outputs: Value) -> Value {
    outputs["outputs"] = json!(schema::object("Outputs", "The workflow's declared outputs, by name."));
    outputs["success"] = json!(schema::boolean("Success", "Whether it completed."));
    outputs["status"] = json!(schema::text("Status", "completed, failed, cancelled, running, pending or timeout."));
    outputs["error_message"] = json!(schema::text("Error message", "Why it failed, if it did."));
    outputs
}

/// `None` is a run that took too long.
fn result(called: Option<Called>) -> Outputs {
    let outputs = Outputs::new()
        .with("success", called.as_ref().is_some_and(|called| called.status == CallStatus::Completed))
        .with("status", called.as_ref().map_or("timeout", |called| called.status.word()))
        .with(
            "error_message",
            called.as_ref().map_or("It did not end in time.", |called| text(&called.failure["message"])),
        );
    outputs.with("outputs", called.map(|called| called.outputs).unwrap_or_default())
}

/// A call that did not complete, as the failure of the node that made it.
fn failure(called: &Called) -> NodeError {
    let message = match called.failure["node_id"].as_str() {
        Some(node) => format!("The called workflow failed at {node}: {}", text(&called.failure["message"])),
        None => format!("The called workflow was {}. {}", called.status.word(), text(&called.failure["message"]))
            .trim_end()
            .to_owned(),
    };
    let details =
        json!({"run_id": called.run_id, "status": called.status.word(), "grant": called.failure["details"]["grant"]});
    NodeError::new(message).with_code("CALL_FAILED").with_details(details)
}
