use runnel_model::Direction::{Input, Output};
use runnel_model::{EdgeRef, handle, port_of_handle};

use crate::*;

fn edge(json: &Value) -> EdgeRef<'_> {
    EdgeRef { index: 0, json }
}

#[test]
fn rule_edge_1_the_port_is_all_that_follows_the_first_marker() {
    assert_eq!(handle("a.1", Output, "Pick brand"), "a.1-output-Pick brand");
    for (written, side, port) in [
        ("a-output-b-output-c", Output, Some("b-output-c")),
        ("weird-input-node-output-text", Output, Some("text")),
        ("my-node-input-a-b", Input, Some("a-b")),
        ("n-output-a", Input, Some("a")),
        ("n-INPUT-a", Input, None),
    ] {
        assert_eq!(port_of_handle(written, side), port, "{written}");
    }
}

#[test]
fn rule_edge_2_whatever_an_edge_lacks_reads_as_empty() {
    for json in [json!({}), json!({"source": null, "target": 5, "data": []}), json!("not an object")] {
        let edge = edge(&json);
        assert_eq!([edge.id(), edge.source(), edge.target(), edge.source_handle(), edge.target_handle()], [""; 5]);
        assert_eq!((edge.source_port(), edge.declared_type()), (None, None));
    }
    assert_eq!(Document::from_json(json!({})).unwrap().edges().len(), 0);
}

#[test]
fn rule_edge_3_only_the_end_of_the_target_handle_makes_a_trigger_edge() {
    assert!(
        edge(
            &json!({"sourceHandle": "a-output-text", "targetHandle": "n-input-trigger", "data": {"edgeType": "data"}})
        )
        .is_trigger()
    );
    for target in ["n-input-trigger_count", "n-input-trigger-x", "n-input-text"] {
        assert!(!edge(&json!({"sourceHandle": "a-output-trigger", "targetHandle": target, "type": "trigger", "data": {"edgeType": "trigger"}})).is_trigger());
    }
}

#[test]
fn rule_edge_4_only_the_end_of_the_target_handle_makes_a_loopback() {
    assert!(edge(&json!({"targetHandle": "n-input-loop_back", "data": {"edgeType": "data"}})).is_loopback());
    for target in ["n-input-loopback", "n-input-loop_back_2"] {
        assert!(!edge(&json!({"targetHandle": target, "data": {"edgeType": "loopback"}})).is_loopback());
    }
}

#[test]
fn rule_edge_5_a_declared_type_settles_whether_it_is_a_tool_edge_and_a_style_does_not() {
    for (data, into_tool, elsewhere) in [
        (json!({}), true, false),
        (json!({"edgeType": ""}), true, false),
        (json!({"edgeType": 5}), true, false),
        (json!({"edgeType": "tool_availability"}), true, true),
        (json!({"edgeType": "data"}), false, false),
        (json!({"metadata": {"edgeType": "data"}}), true, false),
    ] {
        let is_tool = |target| edge(&json!({"targetHandle": target, "data": data})).is_tool();
        assert_eq!((is_tool("n-input-tool"), is_tool("n-input-text")), (into_tool, elsewhere), "{data}");
    }
}
