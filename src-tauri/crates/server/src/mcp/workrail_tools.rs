//! WorkRail's six tools, under the names and with the arguments of its releases 0.0.20 and 0.1.1.

use runnel_service::tools::workrail::{self, TOOLS};
use serde_json::{Value, json};

use super::fixed::{Fixed, text};

/// Later files have dots in their ids, which those releases did not allow.
fn id(description: &str) -> Value {
    json!({"type": "string", "pattern": "^[A-Za-z0-9_.-]+$", "description": description})
}

const WORKFLOW_ID: &str = "The workflow's id, as workflow_list gives it.";

pub(super) static ALL: [Fixed; 6] = [
    Fixed {
        name: TOOLS[0],
        description: "Lists the step-by-step procedures that you can follow. See whether one fits before you take on a task of several steps.",
        arguments: || json!({}),
        required: &[],
        is_read_only: true,
        answer: |call| Ok(call.toolbox.shelf()?.workrail.list()),
    },
    Fixed {
        name: TOOLS[1],
        description: "Tells what a procedure is for, what it needs beforehand and what to ask the user first. A preview has its first step too.",
        arguments: || json!({"id": id(WORKFLOW_ID), "mode": {"type": "string", "enum": ["metadata", "preview"], "default": "preview"}}),
        required: &["id"],
        is_read_only: true,
        answer: |call| call.toolbox.shelf()?.workrail.get(call.text("id"), call.text("mode") != "metadata"),
    },
    Fixed {
        name: TOOLS[2],
        description: "Gives the next step of a procedure. Do it, add its id to completedSteps and call again, until isComplete. Each time, send back the context that you were given, with your own changes.",
        arguments: || {
            json!({
                "workflowId": id(WORKFLOW_ID),
                "completedSteps": {"type": "array", "items": id("A step's id."), "default": []},
                "context": {"type": "object", "description": "The variables that conditions and loops look at."},
            })
        },
        required: &["workflowId"],
        is_read_only: true,
        answer: |call| {
            let completed = call.arguments["completedSteps"].as_array().map_or(&[][..], Vec::as_slice);
            let context = call.arguments["context"].as_object().cloned().unwrap_or_default();
            call.toolbox.shelf()?.workrail.next(call.text("workflowId"), completed, context)
        },
    },
    Fixed {
        name: TOOLS[3],
        description: "Checks what you made for a step against that step's rules, before you go on.",
        arguments: || {
            let output = json!({"type": "string", "minLength": 1, "description": "What you made."});
            json!({"workflowId": id(WORKFLOW_ID), "stepId": id("The step's id."), "output": output})
        },
        required: &["workflowId", "stepId", "output"],
        is_read_only: true,
        answer: |call| {
            call.toolbox.shelf()?.workrail.judge(call.text("workflowId"), call.text("stepId"), call.text("output"))
        },
    },
    Fixed {
        name: TOOLS[4],
        description: "Finds the mistakes in a WorkRail workflow that you have written. Nothing is saved.",
        arguments: || json!({"workflowJson": text("The whole workflow, as JSON text.")}),
        required: &["workflowJson"],
        is_read_only: true,
        answer: |call| Ok(workrail::check_json(call.text("workflowJson"), &call.toolbox.service.catalog()?)),
    },
    Fixed {
        name: TOOLS[5],
        description: "Gives the JSON Schema of a WorkRail workflow, for writing one.",
        arguments: || json!({}),
        required: &[],
        is_read_only: true,
        answer: |_| Ok(workrail::schema()),
    },
];
