use runnel_testkit::{ModelServer, Says};
use serde_json::{Value, json};

use super::holding;
use crate::support::{Machine, id};

/// Each step is an id with its transitions.
fn workflow(global: Value, steps: Value, first: Value) -> Machine {
    let step = |(id, transitions): (&String, &Value)| json!({"stepId": id, "stepTitle": id, "action": id, "transitions": transitions});
    let mut steps: Vec<_> = steps.as_object().unwrap().iter().map(step).collect();
    steps[0].as_object_mut().unwrap().extend(first.as_object().unwrap().clone());
    holding(&json!({"workflowTitle": "Test", "globalTransitions": global, "steps": steps}))
}

#[test]
fn an_outcome_leads_where_the_step_says_or_else_where_the_workflow_does() {
    let steps = json!({"a": {"success": "b"}, "b": {"revise": "a", "fail": "give_up", "success": "publish"}, "mend": {"success": "b"}});
    let machine = workflow(json!({"fail": "mend"}), steps, json!({}));
    let told = machine.answering(&[], json!(["success", "revise", "fail", "success", "success"]));
    assert_eq!(told.asked, ["a", "b", "a", "mend", "b"]);
    assert_eq!(told.outputs()["directive"], "publish");
    assert!(machine.answering(&[], json!(["success", "fail"])).failure().contains("give_up"));
}

#[test]
fn a_cycle_may_be_entered_at_either_of_its_steps() {
    let machine = workflow(
        json!({}),
        json!({"in": {"success": "a", "fail": "b"}, "a": {"fail": "b"}, "b": {"fail": "a"}}),
        json!({}),
    );
    for (first, order) in [("success", ["in", "a", "b", "a", "b"]), ("fail", ["in", "b", "a", "b", "a"])] {
        let told = machine.answering(&[], json!([first, "fail", "fail", "fail", "success"]));
        assert!(told.asked == order && told.outputs()["outcome"] == "success", "{:?}", told.asked);
    }
}

#[test]
fn rerun_repeats_a_step_until_its_retries_are_spent() {
    let machine = workflow(json!({}), json!({"a": {}}), json!({"retries": 1}));
    assert_eq!(machine.answering(&[], json!(["rerun", "success"])).outputs()["outcome"], "success");
    assert!(machine.answering(&[], json!(["rerun", "rerun"])).failure().contains("more than 1 times"));
}

#[test]
fn a_model_that_needs_a_person_gets_one_and_results_reach_later_steps() {
    let model = ModelServer::saying([r#"{"outcome": "human_needed", "name": "Ada"}"#, "{}"].map(Says::text));
    let machine = workflow(json!({}), json!({"a": {"success": "b"}, "b": {}}), json!({"results": {"name": "who"}}));
    let told = machine
        .with_model(&model)
        .answering(&["--input", "done_by=model"], json!([{"outcome": "success", "name": "Grace"}]));
    assert_eq!(
        (&told.asked[0][..], &told.outputs()["results"]),
        ("This step needs a person: a", &json!({"name": "Grace"}))
    );
    assert!(model.bodies().len() == 2 && model.bodies()[1].to_string().contains("Grace"));
}

#[test]
fn a_model_that_takes_too_long_fails_its_step() {
    let (_hold, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    let model = ModelServer::start(move |_| {
        let _ = held.lock().unwrap().recv_timeout(std::time::Duration::from_secs(5));
        Says::text("{}")
    });
    let machine = workflow(json!({}), json!({"a": {}}), json!({"timeout": 0.2}));
    assert!(
        machine
            .with_model(&model)
            .answering(&["--input", "done_by=model"], json!([]))
            .failure()
            .contains("within 0.2 s")
    );
}

#[test]
fn continuing_from_a_failure_asks_for_nothing_that_was_done() {
    for on_failure in [json!({}), json!({"fail": "give_up"})] {
        let machine = workflow(json!({}), json!({"a": {"success": "b"}, "b": on_failure}), json!({}));
        let failed = machine.answering(&[], json!(["success", "fail"]));
        let told = machine.answering(&["--continue", id(&failed.run)], json!(["success"]));
        assert!(told.asked == ["b"] && told.outputs()["outcome"] == "success", "{:?}", told.asked);
    }
}
