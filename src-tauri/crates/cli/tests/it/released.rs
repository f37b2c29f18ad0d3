//! What an earlier release stored must open whole. Its database is a fixture that is never written again; a release
//! that changes a stored format adds one of its own.

use serde_json::json;

use crate::support::{Machine, id};

/// It holds the example `hello` in the library, a completed run of `ticket-router`, and a run of `approve-expenses`
/// that waits for its second answer.
pub fn with_first_database() -> Machine {
    let machine = Machine::new();
    machine.write("home/runnel.db", include_bytes!("../fixtures/release-0.1.0.db"));
    machine
}

#[test]
fn a_finished_run_of_0_1_0_reads_back() {
    let machine = with_first_database();
    let run = machine.show(&machine.runs()[1]);
    assert_eq!(json!([run["status"], run["outputs"]]), json!(["completed", {"reply": "An engineer is on it."}]));
    let skipped = &run["nodes"][run["skipped_node_ids"][0].as_str().unwrap()];
    assert!(skipped["why_not_run"].as_str().unwrap().contains("which chose \"Bug\""), "{skipped}");
}

#[test]
fn a_paused_run_of_0_1_0_resumes() {
    let machine = with_first_database();
    let result = machine.resume(id(&machine.runs()[0]), json!([false])).json();
    assert_eq!(result["outputs"]["decisions"], r#"["Train to Leeds: approved","Team lunch: rejected"]"#);
}

#[test]
fn a_workflow_saved_by_0_1_0_can_be_called() {
    let call = runnel_testkit::Flow::new().node("sub", "flowdrop_workflow_executor_flowdrop_workflow_hello", json!({}));
    let machine = with_first_database();
    machine.write("w.flow.json", call.output("greeting", "sub:greeting").json().to_string());
    assert_eq!(machine.run(&[]).json()["outputs"]["greeting"], "Hello, world!");
}
