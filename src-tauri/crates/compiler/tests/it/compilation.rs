use std::error::Error;

use runnel_compiler::plan::{EdgeKind, Exclusion};
use runnel_compiler::{Plan, StageError};
use runnel_testkit::Flow;
use serde_json::json;

use crate::support::{check, compile, listed, steps};

fn order(plan: &Plan) -> Vec<&str> {
    plan.nodes.iter().map(|node| node.id.as_str()).collect()
}

fn refusal(flow: Flow) -> String {
    compile(&flow).unwrap_err().0.to_string()
}

fn excluded(flow: Flow) -> Vec<(String, Exclusion)> {
    compile(&flow).unwrap().excluded.into_iter().map(|node| (node.id, node.reason)).collect()
}

/// Each loop as `head: body`.
fn loops(flow: Flow) -> Vec<String> {
    let plan = compile(&flow).unwrap();
    let id = |node: &usize| plan.nodes[*node].id.as_str();
    plan.loops
        .iter()
        .map(|found| format!("{}: {}", id(&found.head), found.body.iter().map(id).collect::<String>()))
        .collect()
}

fn chain(ids: &[&str]) -> Flow {
    ids.windows(2).fold(steps(ids), |flow, pair| flow.wire(&format!("{}:out", pair[0]), &format!("{}:in", pair[1])))
}

fn titled_tool(flow: Flow, id: &str, title: &str) -> Flow {
    flow.node(id, "tool", json!({"instanceTitle": title}))
}

#[test]
fn rule_cmp_1_any_stages_error_is_wrapped_once_and_kept_as_the_cause() {
    let error = compile(&Flow::new().raw_node(json!({"id": "node1"}))).unwrap_err();
    assert_eq!(error.to_string(), "Workflow compilation failed: Node node1 must have a type");
    assert_eq!(error.source().unwrap().to_string(), "Node node1 must have a type");
    // Cycle detection comes before tool wiring.
    let both = chain(&["a", "b"]).wire("b:out", "a:in").wire("a:tool", "b:tool");
    assert!(matches!(compile(&both).unwrap_err().0, StageError::Cycle { .. }));
}

#[test]
fn rule_cmp_2_stored_metadata_does_not_change_the_plan() {
    let honest = chain(&["a", "b"]);
    let mut tampered = honest.json();
    tampered["nodes"][1]["data"]["metadata"] =
        json!({"node_type_id": "step", "executor_plugin": "test:note", "executable": false, "inputs": []});
    let tampered = honest.clone().set("nodes", tampered["nodes"].take());
    assert_eq!(json!(compile(&tampered).unwrap()), json!(compile(&honest).unwrap()));
}

#[test]
fn rule_cmp_3_the_first_missing_precondition_is_reported() {
    assert_eq!(refusal(Flow::new().set("id", json!(""))), "Workflow must have an ID");
    assert_eq!(refusal(Flow::new()), "Workflow must have at least one node");
    assert_eq!(refusal(steps(&["a", ""])), "Node at index 1 must have an ID");
    assert_eq!(refusal(Flow::new().raw_node(json!({"id": "a"})).raw_node(json!({}))), "Node a must have a type");
    assert_eq!(listed(&check(&Flow::new())), ["CMP_WORKFLOW_EMPTY at nodes"]);
}

#[test]
fn a_decoration_needs_no_node_type_unless_it_is_wired() {
    let flow = steps(&["a"]).raw_node(json!({"id": "sticky", "type": "note"}));
    assert_eq!(order(&compile(&flow).unwrap()), ["a"]);
    assert_eq!(refusal(flow.wire("a:out", "sticky:in")), "Node sticky must have a type");
}

#[test]
fn rule_cmp_4_an_edges_kind_comes_from_its_handles() {
    let flow = steps(&["a", "b"])
        .wire_with("a:trigger", "b:in", json!({"type": "trigger", "data": {"edgeType": "trigger"}}))
        .wire_with("a:out", "b:trigger", json!({"data": {"edgeType": "data"}}))
        .wire("a:error", "b:trigger")
        .wire("b:error", "a:loop_back");
    let kinds: Vec<_> = compile(&flow).unwrap().edges.iter().map(|edge| (edge.kind, edge.from_error)).collect();
    assert_eq!(
        kinds,
        [(EdgeKind::Data, false), (EdgeKind::Trigger, false), (EdgeKind::Trigger, true), (EdgeKind::Loopback, true)]
    );
}

#[test]
fn rule_cmp_5_a_cycle_is_legal_only_through_an_edge_that_orders_nothing() {
    for (from, to) in [("c:out", "a:in"), ("c:trigger", "a:trigger"), ("c:error", "a:other")] {
        assert_eq!(refusal(chain(&["a", "b", "c"]).wire(from, to)), "Circular dependency detected in workflow");
    }
    assert!(compile(&chain(&["a", "b"]).wire("b:out", "a:loop_back")).is_ok());
    assert!(
        compile(&chain(&["a", "b"]).wire_with("b:out", "a:in", json!({"data": {"edgeType": "agent_result"}}))).is_ok()
    );

    let found = check(&chain(&["a", "b", "c", "d"]).wire("c:out", "a:in").wire("a:out", "d:other"));
    assert_eq!(listed(&found), ["CMP_CYCLE at edge.3"]);
    assert!(found[0].message.contains(r#""a" → "b" → "c" → "a""#), "{}", found[0].message);
}

#[test]
fn rule_cmp_6_notes_and_nodes_that_nothing_starts_are_excluded() {
    let note =
        steps(&["a", "b"]).node("n", "note", json!({})).wire("a:trigger", "n:trigger").wire("n:trigger", "b:trigger");
    assert_eq!(excluded(note.clone()), [("n".into(), Exclusion::NonExecutable)]);
    let plan = compile(&note).unwrap();
    assert_eq!(json!(plan.excluded), json!([{"id": "n", "reason": "non_executable"}]));
    assert_eq!((order(&plan), &plan.nodes[1].triggers), (vec!["a", "b"], &None));

    assert_eq!(excluded(steps(&["a", "b"]).wire("a:out", "b:loop_back")), [("b".into(), Exclusion::LoopbackOnly)]);
    assert_eq!(excluded(chain(&["a", "b"]).wire("b:out", "a:loop_back")), []);
}

#[test]
fn rule_edge_7_a_node_wired_only_as_a_tool_gets_no_job() {
    let flow = steps(&["before", "after"])
        .node("t", "tool", json!({}))
        .node("agent", "agent", json!({}))
        .wire("before:out", "t:in");
    assert_eq!(excluded(flow.clone()), []);
    let flow = flow.wire("t:tool", "agent:tool");
    assert_eq!(excluded(flow.clone()), [("t".into(), Exclusion::ToolOnly)]);
    assert_eq!(excluded(flow.wire("t:out", "after:in")), []);
}

#[test]
fn rule_cmp_7_triggers_replace_data_sources_as_dependencies() {
    let flow = steps(&["data", "signal", "n"]).wire("data:out", "n:in");
    let dependencies = |flow: &Flow| compile(flow).unwrap().execution_dependencies(2).collect::<Vec<_>>();
    assert_eq!(dependencies(&flow), [0]);
    assert_eq!(dependencies(&flow.wire("signal:trigger", "n:trigger")), [1]);
}

#[test]
fn rule_cmp_8_each_node_comes_after_all_that_it_depends_on() {
    let flow =
        steps(&["d", "c", "b", "a"]).wire("a:out", "b:in").wire("b:error", "c:in").wire("c:trigger", "d:trigger");
    assert_eq!(order(&compile(&flow).unwrap()), ["a", "b", "c", "d"]);
}

#[test]
fn rule_cmp_9_two_tools_of_one_name_may_not_reach_one_consumer() {
    let flow = titled_tool(titled_tool(Flow::new(), "x", "Web Search"), "y", "web-search");
    let flow =
        flow.node("box", "toolbox", json!({})).node("agent", "agent", json!({})).node("other", "agent", json!({}));
    let flow = flow
        .wire("x:tool", "box:tool")
        .wire("box:tool", "agent:tool")
        .wire("x:tool", "agent:tool")
        .wire("y:tool", "other:tool");
    assert!(compile(&flow).is_ok());
    assert_eq!(refusal(flow.wire("y:tool", "box:tool")), "Node agent is offered two tools named web_search: x and y");
}

#[test]
fn rule_cmp_10_a_tool_edge_needs_a_target_that_accepts_tools() {
    let flow = titled_tool(steps(&["plain"]), "t", "T").wire("t:tool", "plain:tool");
    assert_eq!(refusal(flow.clone()), "Node plain does not accept tools");
    assert_eq!(listed(&check(&flow)), ["EDGE_TOOL_NOT_ACCEPTED at edge.0"]);
}

#[test]
fn tools_may_not_be_forwarded_in_a_circle() {
    let flow = Flow::new()
        .node("a", "toolbox", json!({}))
        .node("b", "toolbox", json!({}))
        .wire("a:tool", "b:tool")
        .wire("b:tool", "a:tool");
    assert!(matches!(compile(&flow).unwrap_err().0, StageError::ToolCycle { .. }));
}

#[test]
fn rule_cmp_11_two_types_of_one_processor_keep_their_own_definitions() {
    let plan = compile(&steps(&["a"]).node("b", "preset", json!({}))).unwrap();
    let mapping = |node: usize| {
        let value = plan.nodes[node].parameters.assemble(std::iter::empty()).get("in").clone();
        (plan.type_of(node).node_type_id.as_str(), plan.type_of(node).processor.as_str(), value)
    };
    assert_eq!(
        [mapping(0), mapping(1)],
        [("step", "test:step", json!(null)), ("preset", "test:step", json!("preset"))]
    );
}

#[test]
fn rule_edge_9_an_execution_records_spelling_is_not_read_on_an_edge() {
    let edge = json!({"id": "e", "source": "a", "target": "b", "source_handle": "a-output-out", "target_handle": "b-input-trigger", "is_trigger": true});
    let plan = compile(&steps(&["a", "b"]).raw_edge(edge)).unwrap();
    assert_eq!((plan.edges[0].kind, &plan.edges[0].source_port), (EdgeKind::Data, &None));
    let record = json!(compile(&chain(&["a", "b"])).unwrap().edges[0]);
    assert!(record["edge_id"] == "e0" && record.get("sourceHandle").is_none() && record.get("targetHandle").is_none());
}

#[test]
fn rule_sg_16_a_body_is_what_lies_between_head_and_tails() {
    let flow = chain(&["s", "h", "m", "t", "z"])
        .node("d", "step", json!({}))
        .wire("h:out", "d:in")
        .wire("t:out", "h:loop_back");
    assert_eq!(loops(flow.clone()), ["h: hmt"]);
    assert_eq!(loops(flow.wire("d:out", "h:loop_back")), ["h: hmtd"]);
    assert_eq!(loops(chain(&["a", "h"]).wire("a:out", "h:loop_back")), ["h: h"]);
}

#[test]
fn rule_sg_18_loops_are_independent_nested_or_merged() {
    let line = || chain(&["a", "b", "c", "d", "e"]);
    assert_eq!(loops(line().wire("e:out", "d:loop_back").wire("b:out", "a:loop_back")), ["a: ab", "d: de"]);
    assert_eq!(loops(line().wire("c:out", "b:loop_back").wire("e:out", "a:loop_back")), ["a: abcde", "b: bc"]);
    let overlapping = line().wire("b:out", "a:loop_back").wire("e:out", "b:loop_back");
    assert_eq!(loops(overlapping.clone()), ["b: abcde"]);
    assert!(listed(&check(&overlapping)).contains(&"warning W_LOOPS_MERGED at node.b".to_owned()));
    assert!(
        listed(&check(&line().wire("a:out", "c:loop_back")))
            .contains(&"warning W_LOOP_NOT_CLOSED at edge.4".to_owned())
    );
}
