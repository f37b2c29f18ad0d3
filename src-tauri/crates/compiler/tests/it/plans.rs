//! Plans of the real nodes.

use runnel_compiler::Plan;
use runnel_compiler::plan::Phase;
use runnel_testkit::Flow;
use serde_json::json;

use crate::support::document;
use crate::warnings::CATALOG;

fn compile(flow: &Flow, fired: Option<&str>) -> Plan {
    runnel_compiler::compile_for(&document(flow), &CATALOG, fired).unwrap()
}

#[test]
fn rule_orc_8_only_the_trigger_that_fired_is_planned() {
    let flow = Flow::new().node("a", "on_schedule", json!({})).node("b", "on_schedule", json!({})).node(
        "n",
        "text_input",
        json!({}),
    );
    let planned = |fired| ["a", "b"].map(|id| compile(&flow, fired).position(id).is_some());
    assert_eq!([Some("a"), Some("n"), None].map(planned), [[true, false], [true, true], [true, true]]);
}

#[test]
fn a_loops_count_is_followed_for_each_item_only_where_it_leads_to_work_on_an_item() {
    let joining = json!({"dynamicInputs": [{"name": "x"}, {"name": "count"}]});
    let flow = Flow::new().node("each", "foreach", json!({})).node("body", "text_output", json!({}));
    let flow = flow.wire("each:current_item", "body:text").wire("body:text", "each:loop_back");
    let flow =
        [("aside", "current_item"), ("after", "collected_results")].into_iter().fold(flow, |flow, (id, port)| {
            let flow = flow.node(id, "data_mapper", joining.clone()).wire(&format!("each:{port}"), &format!("{id}:x"));
            flow.wire("each:total_count", &format!("{id}:count"))
        });
    let plan = compile(&flow, None);
    let phase = |id| {
        let mut counts = plan.edges.iter().filter(|edge| edge.source_port.as_deref() == Some("total_count"));
        counts.find(|edge| plan.nodes[edge.target].id == id).unwrap().phase
    };
    assert_eq!(["aside", "after"].map(phase), [Phase::EachItem, Phase::Always]);
}

#[test]
fn rule_data_11_a_model_cannot_fill_what_a_workflow_input_gives_to_that_tool() {
    let tool = json!({"ports": {"outputs": [{"id": "tool", "exposed": true}]}});
    let flow = Flow::new().node("agent", "agent", json!({})).node("change", "text_processor", tool).node(
        "other",
        "text_processor",
        json!({}),
    );
    let plan = compile(
        &flow.wire("change:tool", "agent:tool").input("how", "change:operation").input("text", "other:text"),
        None,
    );
    let fillable = &plan.nodes[plan.position("agent").unwrap()].tools[0].parameters["properties"];
    assert_eq!(["operation", "text"].map(|key| fillable.get(key).is_some()), [false, true]);
}
