use runnel_engine::{Record, Recorded};
use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::host::{Build, Host, run};

fn guarded(does: &str, retries: Value) -> Host {
    let flow =
        Flow::new().node("boom", "effect", json!({"does": [does], "maxRetries": retries})).steps(&["next", "handler"]);
    run(flow.wires("boom:out next:in, boom:error handler:in"))
}

fn is_routed(host: &Host, id: &str) -> bool {
    matches!(host.records(id)[0].1, Recorded::Failed { routed: true, .. })
}

#[test]
fn rule_err_1_an_output_named_error_is_no_failure() {
    let host = run(Flow::new()
        .does("n", json!([{"error": "x", "status": "error"}]))
        .steps(&["handler"])
        .wires("n:error handler:in"));
    assert_eq!(host.completed().skipped(), ["handler"]);
}

#[test]
fn rule_err_2_only_a_retryable_failure_is_retried() {
    assert_eq!(
        [guarded("fail", json!(2)), guarded("flaky", json!(2))].map(|host| host
            .got("boom", "in")
            .as_array()
            .unwrap()
            .len()),
        [1, 3]
    );
}

#[test]
fn rule_err_3_an_escaped_failure_takes_no_error_edge() {
    let host = guarded("crash", json!(2));
    assert_eq!((host.failure(), host.order().as_str()), (("boom", "NODE_ERROR", "crashed"), "boom"));
}

#[test]
fn rule_err_4_an_interrupt_is_no_failure() {
    let mut host = guarded("ask", json!(0));
    assert!(host.scheduler.is_paused() && host.order().is_empty() && host.skipped().is_empty());
    assert_eq!(host.scheduler.waiting().next().unwrap().1.message, "?");
    host.answer(json!("fine"));
    host.settle();
    assert_eq!(host.completed().got("next", "in"), json!(["fine"]));
}

#[test]
fn rule_err_5_a_stop_completes_the_run_and_abandons_the_rest() {
    let flow = Flow::new().steps(&["a"]).does("b", json!(["stop"])).steps(&["c"]).acts("beside", json!([]));
    let host = run(flow.wires("a:out b:in, b:out c:in, a:out beside:in")).completed();
    assert_eq!((host.order().as_str(), host.skipped().len()), ("a b", 0));
    assert_eq!(host.scheduler.output(1, "out").unwrap().as_str(), Some("b0"));
}

#[test]
fn rule_err_7_the_handler_gets_exactly_the_envelope() {
    let host = guarded("flaky", json!(0)).completed();
    assert_eq!(
        host.got("handler", "in"),
        json!([{"message": "boom", "code": "E42", "node_id": "boom", "retryable": true}])
    );
}

#[test]
fn rule_edge_6_a_routed_failure_is_recorded_as_failed_and_the_run_goes_on() {
    let host = guarded("fail", json!(0)).completed();
    assert!(is_routed(&host, "boom") && host.order() == "boom handler");
}

#[test]
fn rule_err_8_with_no_error_edge_the_run_fails_and_the_rest_is_skipped() {
    let host = run(Flow::new()
        .does("boom", json!(["fail"]))
        .steps(&["next"])
        .acts("beside", json!([]))
        .wires("boom:out next:in"));
    assert!(!is_routed(&host, "boom") && host.failure().0 == "boom");
    assert_eq!(host.skipped(), ["next", "beside"]);
}

#[test]
fn rule_err_9_one_unrouted_failure_fails_the_run_however_many_were_routed() {
    let flow = Flow::new().does("a", json!(["fail"])).does("b", json!(["fail"])).does("handler", json!(["fail"]));
    assert_eq!(run(flow.wires("a:error handler:in, b:error handler:other")).failure().0, "handler");
}

#[test]
fn rule_err_10_one_error_edge_activates_the_handler_and_success_edges_stay_shut() {
    let flow = Flow::new().does("boom", json!(["fail"])).steps(&["fine", "next", "handler", "idle"]);
    let host = run(flow.wires("boom:trigger next:trigger, boom:error handler:in, fine:error handler:other, next:out handler:trigger, fine:error idle:in"));
    assert_eq!(host.completed().skipped(), ["next", "idle"]);
}

#[test]
fn rule_err_11_retries_are_capped_and_only_the_last_failure_goes_on() {
    let host = guarded("flaky", json!(2)).completed();
    let attempts = host.journal.iter().filter(|record| matches!(record, Record::Started { .. })).count();
    assert_eq!((attempts, host.records("boom")[0].0.retries, host.order().as_str()), (3, 2, "boom handler"));
}
