use runnel_engine::{Blocked, Record, SkipCause};
use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::host::{Build, run};

/// What runs after a gateway that emits `decision`.
fn after(decision: Value) -> String {
    let flow = Flow::new().gate("g", json!([decision])).steps(&["yes", "no", "value", "unnamed"]);
    let flow = flow.wires("g:yes yes:trigger, g:No no:trigger, g:out value:in").wire_with(
        "g:No",
        "unnamed:trigger",
        json!({"sourceHandle": ""}),
    );
    run(flow).completed().order()
}

#[test]
fn rule_br_1_only_edges_from_active_branches_are_followed() {
    assert_eq!(after(json!([" YES "])), "g yes value unnamed");
    assert_eq!(after(json!(["yes", "no"])), "g yes no value unnamed");
}

#[test]
fn rule_br_2_an_empty_decision_opens_every_edge_and_value_ports_are_never_gated() {
    assert_eq!(after(json!([])), "g yes no value unnamed");
    assert_eq!(after(json!(["elsewhere"])), "g value unnamed");
}

#[test]
fn rule_br_3_a_string_is_one_name_and_other_entries_are_dropped() {
    assert_eq!(after(json!("No")), "g no value unnamed");
    assert_eq!(after(json!("Yes, No")), "g value unnamed");
    assert_eq!(after(json!(["no", 5, null, ""])), "g no value unnamed");
    assert_eq!(after(json!([5, null, " "])), "g yes no value unnamed");
}

#[test]
fn rule_br_5_trigger_and_data_edges_of_a_branch_open_and_close_together() {
    let flow = Flow::new().gate("g", json!(["Yes"])).steps(&["t", "d", "nt", "nd"]);
    assert_eq!(run(flow.wires("g:Yes t:trigger, g:Yes d:in, g:No nt:trigger, g:No nd:in")).order(), "g t d");
}

#[test]
fn rule_br_6_a_decision_holds_only_for_its_own_round() {
    // In round 1 `arm` has a job by its data edge, before the gateway has decided again.
    let flow = Flow::new()
        .steps(&["h", "slow", "arm", "t"])
        .gate("g", json!(["Yes", "No"]))
        .gate("again", json!(["Yes", "No"]));
    let wires = "h:out slow:in, slow:out g:in, g:Yes arm:trigger, h:out arm:in, arm:out t:trigger, g:No t:trigger, t:out again:in, again:Yes h:loop_back";
    assert_eq!(run(flow.wires(wires)).completed().got("arm", "in"), json!(["h0"]));
}

#[test]
fn rule_br_6_a_source_with_a_newer_job_is_superseded() {
    // `g` is beside the loop and gets a new job in round 1, which its own trigger never lets run.
    let flow = Flow::new().steps(&["h", "after"]).gate("first", json!(["Yes", "No"])).gate("g", json!(["Yes"]));
    let flow = flow.wires(
        "h:out first:in, first:Yes h:loop_back, first:Yes g:trigger, h:out g:in, g:out after:in, first:No after:other",
    );
    let host = run(flow).completed();
    assert_eq!(host.skipped(), ["after"]);
    assert!(host.journal.iter().any(|record| matches!(record, Record::Skipped { cause: SkipCause::NotReached(why), .. } if why[0].1 == Blocked::Superseded)));
}

#[test]
fn rule_br_7_what_no_trigger_reaches_is_swept_up_without_failing_the_run() {
    let flow = Flow::new()
        .gate("g", json!(["Yes"]))
        .steps(&["a", "b", "c"])
        .wires("g:No a:trigger, a:trigger b:trigger, a:out c:in");
    let host = run(flow).completed();
    assert_eq!((host.order().as_str(), host.skipped()), ("g", vec!["a", "b", "c"]));
}

#[test]
fn a_branch_that_is_not_taken_delivers_no_value_to_a_node_that_runs_anyway() {
    let config =
        json!({"does": [{"active_branches": "Yes", "No": "untaken"}], "branches": [{"name": "Yes"}, {"name": "No"}]});
    let host = run(Flow::new().node("g", "step", config).steps(&["t"]).wires("g:Yes t:trigger, g:No t:other"));
    assert_eq!(host.completed().got("t", "other"), json!(["default"]));
}
