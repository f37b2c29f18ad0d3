use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::host::{Build, Host, run};

/// Two nodes that update the state, and one that then reads it.
fn updated(first: Value, second: Value) -> Host {
    let writer = |update| json!({"does": [{"state_update": update}]});
    let flow = Flow::new().node("a", "aware", writer(first)).node("b", "aware", writer(second)).node(
        "reader",
        "aware",
        json!({}),
    );
    run(flow.wires("a:trigger b:trigger, b:trigger reader:trigger"))
}

#[test]
fn rule_sg_1_messages_append_data_merges_and_the_rest_is_replaced() {
    let host = updated(
        json!({"messages": [1], "data": {"kept": 1, "deep": {"a": 1}}, "currentNodeId": "a", "status": "x"}),
        json!({"messages": [2], "data": {"deep": {"b": 2}, "none": null}, "currentNodeId": "b", "unknown": 1}),
    );
    let expected = json!({"messages": [1, 2], "data": {"kept": 1, "deep": {"b": 2}, "none": null}, "metadata": {}, "iterator": null, "currentNodeId": "b", "status": "x"});
    assert_eq!(host.got("reader", "__state__"), json!([expected]));
    // What `b` was handed is as it was.
    assert_eq!(host.got("b", "__messages__"), json!([[1]]));
}

#[test]
fn rule_sg_2_reserved_parameters_go_to_nodes_that_declare_them_and_are_not_recorded() {
    let flow =
        Flow::new().each("each", json!(["x"])).node("asks", "aware", json!({"does": ["ask"], "__data__": "forged"}));
    let mut host = run(flow.wires("each:total_count asks:in, asks:out each:loop_back"));
    host.answer(json!(1));
    host.settle();
    assert_eq!(
        [host.got("asks", "__current_item__"), host.got("asks", "__data__"), host.got("asks", "__interrupt_id__")],
        [json!(["x", "x"]), json!([{}, {}]), json!([null, "q"])]
    );
    assert_eq!(host.records("asks")[0].0.inputs.len(), 1);
}

#[test]
fn rule_sg_3_a_hidden_state_update_is_merged_and_one_that_is_no_object_is_ignored() {
    assert_eq!(
        updated(json!({"data": {"n": 1}}), json!("text")).completed().got("reader", "__data__"),
        json!([{"n": 1}])
    );
}

#[test]
fn a_reader_of_the_state_sees_the_write_of_a_node_that_is_ready_along_with_it() {
    let flow = Flow::new().node("a", "aware", json!({"does": [{"state_update": {"data": {"n": 1}}}]})).node(
        "b",
        "aware",
        json!({}),
    );
    assert_eq!(run(flow).got("b", "__data__"), json!([{"n": 1}]));
}

#[test]
fn rule_sg_14_an_iteration_count_past_the_maximum_ends_the_run() {
    let host = updated(json!({"iterationCount": 5}), json!({"iterationCount": 999}));
    assert!(matches!(host.failure(), ("b", "max_iterations_exceeded", message) if message.contains("999")));
    assert_eq!(host.skipped(), ["reader"]);
}

#[test]
fn rule_sg_2_the_current_item_and_the_iterator_move_on_with_each_round() {
    let flow = Flow::new().each("each", json!(["x", "y"])).node("reader", "aware", json!({}));
    let host = run(flow.wires("each:current_item reader:in, reader:out each:loop_back")).completed();
    assert_eq!(host.got("reader", "__current_item__"), json!(["x", "y"]));
    assert_eq!(host.got("reader", "__state__")[1]["iterator"], json!({"current_index": 1, "total_count": 2}));
}

#[test]
fn a_waiting_job_holds_no_state_that_each_update_would_then_have_to_copy() {
    let host = run(Flow::new().node("asks", "aware", json!({"does": ["ask"]})));
    assert_eq!(host.scheduler.waiting().map(|(job, _)| job.injected.len()).collect::<Vec<_>>(), [0]);
}
