use runnel_compiler::interface::InitialData;
use runnel_engine::Settings;
use runnel_testkit::Flow;
use serde_json::json;

use crate::host::{Build, Host, compile, run};

#[test]
fn rule_data_1_an_edge_delivers_a_key_that_is_present_even_if_it_is_null() {
    let flow = Flow::new()
        .does("s", json!([{"out": null}]))
        .steps(&["null", "absent", "unnamed"])
        .wires("s:out null:other, s:nope absent:other");
    let host = run(flow.wire_with("s:out", "unnamed:other", json!({"sourceHandle": "out"}))).completed();
    assert_eq!(
        ["null", "absent", "unnamed"].map(|id| host.got(id, "other")),
        [json!([null]), json!(["default"]), json!(["default"])]
    );
}

#[test]
fn rule_data_2_the_source_that_ran_last_fills_the_port_with_a_warning() {
    for wires in ["a:out n:in, b:out n:in", "b:out n:in, a:out n:in"] {
        let host = run(Flow::new().steps(&["a", "b", "n"]).wires(wires)).completed();
        assert_eq!((host.got("n", "in"), host.records("n")[0].0.log.len()), (json!(["b0"]), 1));
    }
    let host = run(Flow::new().steps(&["a", "b", "n"]).wires("a:out n:in, b:nope n:in"));
    assert_eq!((host.got("n", "in"), host.records("n")[0].0.log.len()), (json!(["a0"]), 0));
}

#[test]
fn rule_data_3_a_trigger_edge_fills_nothing() {
    let host = run(Flow::new().steps(&["a", "n"]).wires("a:out n:trigger"));
    assert_eq!((host.order().as_str(), host.records("n")[0].0.inputs.len()), ("a n", 0));
}

#[test]
fn rule_data_4_any_trigger_is_enough_and_otherwise_every_port_needs_a_source() {
    let base = || {
        Flow::new().gate("g", json!(["Yes"])).steps(&["ran", "not", "n"]).wires("g:Yes ran:trigger, g:No not:trigger")
    };
    let runs = |wires| !run(base().wires(wires)).records("n").is_empty();
    assert!(runs("ran:out n:trigger, not:out n:trigger, not:out n:in"));
    assert!(runs("ran:out n:in, not:out n:in"));
    assert!(!runs("ran:out n:in, not:out n:other"));
    assert!(!runs("ran:out n:in, not:out n:trigger"));
}

#[test]
fn a_triggered_node_gets_the_value_of_a_source_that_is_ready_along_with_it() {
    let host = run(Flow::new()
        .steps(&["start", "n"])
        .acts("source", json!([]))
        .wires("start:out source:in, start:out n:trigger, source:out n:in"));
    assert_eq!(host.got("n", "in"), json!(["source0"]));
}

#[test]
fn rule_data_5_a_loopback_edge_holds_nothing_back() {
    let host = run(Flow::new().steps(&["h"]).gate("g", json!(["No"])).wires("h:out g:in, g:Yes h:loop_back"));
    assert_eq!(host.completed().order(), "h g");
}

#[test]
fn rule_data_6_a_wire_wins_over_the_nodes_own_initial_data() {
    let plan = compile(&Flow::new().does("s", json!([{"out": null}])).steps(&["n"]).wires("s:out n:in"));
    let initial =
        InitialData::from_node_keyed(&json!({"n": {"in": 1, "other": 2}, "s": "not a map", "nobody": {"other": 3}}));
    let mut host = Host::new(plan, &initial, Settings::default());
    host.settle();
    assert_eq!(
        [host.got("n", "in"), host.got("n", "other"), host.got("s", "other")],
        [json!([null]), json!([2]), json!(["default"])]
    );
}

#[test]
fn rule_data_7_a_wire_beats_the_config_which_beats_the_default() {
    let flow = Flow::new().steps(&["s", "plain"]).node("set", "step", json!({"other": null})).node(
        "wired",
        "step",
        json!({"other": "config"}),
    );
    let host = run(flow.wires("s:out wired:other"));
    assert_eq!(
        ["wired", "set", "plain"].map(|id| host.got(id, "other")),
        [json!(["s0"]), json!([null]), json!(["default"])]
    );
}

#[test]
fn rule_data_8_a_hidden_output_reaches_no_wire_and_no_record() {
    let flow = Flow::new().node(
        "s",
        "each",
        json!({"items": ["classified"], "ports": {"outputs": [{"id": "current_item", "exposed": false}]}}),
    );
    let host = run(flow.steps(&["n"]).wires("s:output n:in, s:current_item n:other, n:out s:loop_back"));
    assert_eq!(host.got("n", "other"), json!(["default"]));
    assert!(!format!("{:?}", host.journal).contains("classified"));
}

#[test]
fn rule_data_9_the_unified_output_is_the_exposed_outputs_and_nothing_else() {
    let flow = Flow::new()
        .does("s", json!([{"out": 1, "secret": 2, "_private": 3, "trigger": 4, "undeclared": 5}]))
        .steps(&["n"]);
    assert_eq!(run(flow.wires("s:output n:in")).got("n", "in"), json!([{"out": 1, "undeclared": 5}]));
}

#[test]
fn rule_edge_8_a_condition_is_never_evaluated_and_warns_each_time() {
    let flow = Flow::new().steps(&["h"]).gate("g", json!(["Yes", "Yes", "No"])).wires("g:Yes h:loop_back");
    let host = run(flow.wire_with("h:out", "g:in", json!({"data": {"condition": "false"}}))).completed();
    assert_eq!(host.records("h").iter().map(|(execution, _)| execution.log.len()).collect::<Vec<_>>(), [1, 1, 1]);
}
