use runnel_testkit::{ModelServer, Says};
use serde_json::{Value, json};

use super::holding;
use crate::support::{Machine, id};

fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn step(id: &str, more: Value) -> Value {
    with(json!({"id": id, "title": id, "prompt": "Do it."}), more)
}

fn workflow(steps: Value, more: Value) -> Machine {
    holding(&with(
        json!({"id": "test", "name": "Test", "description": "A test.", "version": "1.0.0", "steps": steps}),
        more,
    ))
}

fn setting(context: Value) -> Value {
    json!({"output": "done", "context": context})
}

#[test]
fn a_step_that_was_passed_over_runs_next_once_its_condition_holds() {
    let steps = json!([
        step("fix", json!({"runCondition": {"var": "broken", "equals": true}})),
        step("test", json!({})),
        step("ship", json!({}))
    ]);
    let machine = workflow(steps, json!({}));
    assert_eq!(machine.answering(&[], json!(["a", "b"])).outputs()["outputs"], json!({"test": "a", "ship": "b"}));
    assert_eq!(machine.answering(&["--input", "broken=true"], json!(["a", "b", "c"])).asked, ["fix", "test", "ship"]);
    let told = machine.answering(&[], json!([setting(json!({"broken": true})), "b", "c"]));
    assert_eq!(told.asked, ["test", "fix", "ship"]);
    assert_eq!(told.outputs()["context"], json!({"broken": true}));
}

#[test]
fn a_confirmation_is_asked_when_its_condition_holds_and_no_ends_the_run() {
    let machine = workflow(json!([step("pay", json!({"requireConfirmation": {"var": "sum", "gt": 100}}))]), json!({}));
    assert_eq!(machine.answering(&["--input", "sum=5"], json!(["paid"])).outputs()["outputs"]["pay"], "paid");
    assert_eq!(machine.answering(&["--input", "sum=500"], json!(["paid", true])).outputs()["outputs"]["pay"], "paid");
    assert!(machine.answering(&["--input", "sum=500"], json!(["paid", false])).failure().contains("not confirmed"));
}

fn checked() -> Value {
    step("plan", json!({"validationCriteria": [{"type": "contains", "value": "Plan", "message": "Name the plan."}]}))
}

#[test]
fn an_output_that_fails_its_checks_is_asked_for_again_and_only_so_often() {
    let machine = workflow(json!([checked()]), json!({}));
    assert!(
        machine.answering(&[], json!(["no"])).run["waiting"][0]["message"]
            .as_str()
            .unwrap()
            .contains("- Name the plan.")
    );
    assert_eq!(machine.answering(&[], json!(["no", "Plan B"])).outputs()["outputs"]["plan"], "Plan B");
    assert!(machine.answering(&[], json!(["no", "no", "no"])).failure().contains("3 times: Name the plan."));
}

#[test]
fn continuing_from_a_failure_asks_for_nothing_that_was_done() {
    let machine = workflow(json!([step("look", json!({})), checked()]), json!({"clarificationPrompts": ["Why?"]}));
    let failed = machine.answering(&[], json!(["Because.", "seen", "no", "no", "no"]));
    let told = machine.answering(&["--continue", id(&failed.run)], json!(["Plan B"]));
    assert_eq!(
        (&told.asked[..], &told.outputs()["outputs"]),
        (&["plan".to_owned()][..], &json!({"look": "seen", "plan": "Plan B"}))
    );
}

#[test]
fn each_kind_of_loop_goes_round_as_often_as_it_should() {
    let is_set = json!({"var": "flag", "equals": true});
    let cases = [
        (json!({"type": "for", "count": 2}), json!({}), 2),
        (json!({"type": "for", "count": "n"}), json!({"n": 0}), 0),
        (json!({"type": "forEach", "items": "list"}), json!({"list": ["a", "b", "c"]}), 3),
        (json!({"type": "while", "condition": {"not": is_set}}), json!({}), 4),
        (json!({"type": "until", "condition": is_set}), json!({}), 4),
        (json!({"type": "while", "condition": {"var": "currentIteration", "gt": 0}}), json!({}), 5),
    ];
    for (kind, context, rounds) in cases {
        let looping = json!({"id": "loop", "type": "loop", "title": "Loop", "loop": with(json!({"maxIterations": 5}), kind.clone()), "body": [step("round", json!({}))]});
        let machine = workflow(json!([looping, step("after", json!({}))]), json!({}));
        let told = machine.answering(
            &["--input", &format!("context={context}")],
            json!(["1", "2", "3", setting(json!({"flag": true})), "5", "6"]),
        );
        assert_eq!(told.asked, [vec!["round"; rounds], vec!["after"]].concat(), "{kind}");
        assert!(told.outputs()["outputs"]["after"].is_string());
    }
}

#[test]
fn a_model_is_told_the_role_the_guidance_the_answers_and_what_its_output_lacks() {
    let replies = [
        json!({"output": "seen", "context": {"size": 3}}),
        json!({"output": "no", "accept": true}),
        json!({"output": "Plan B"}),
    ];
    let model = ModelServer::saying(replies.map(|reply| Says::Text(reply.to_string())));
    let first = step("look", json!({"agentRole": "You are a careful surveyor.", "guidance": ["Measure twice."]}));
    let machine = workflow(
        json!([first, checked()]),
        json!({"clarificationPrompts": ["Which site?"], "metaGuidance": ["Be brief."]}),
    );
    let told = machine.with_model(&model).answering(&["--input", "done_by=model"], json!(["The quarry."]));
    assert_eq!(told.outputs(), &json!({"outputs": {"look": "seen", "plan": "Plan B"}, "context": {"size": 3}}));
    let sent: Vec<_> = model.bodies().iter().map(Value::to_string).collect();
    assert!(
        ["careful surveyor", "Measure twice.", "Be brief.", "Which site? The quarry."]
            .iter()
            .all(|words| sent[0].contains(words))
    );
    assert!(sent[2].contains("Name the plan.") && sent[2].contains("seen"));
}

#[test]
fn a_question_about_spending_is_not_taken_for_the_answer_to_a_step() {
    let model = ModelServer::saying([Says::text(r#"{"output": "seen"}"#)]);
    let machine = workflow(json!([step("look", json!({"requireConfirmation": true}))]), json!({}));
    assert_eq!(machine.with_model(&model).runnel(&["models", "cap", "--run-tokens", "1"]).exit, 0);
    let told = machine.answering(&["--input", "done_by=model"], json!([true, true]));
    assert_eq!((told.asked.len(), &told.outputs()["outputs"]["look"], model.bodies().len()), (2, &json!("seen"), 1));
}

#[test]
fn a_question_about_spending_between_two_tries_loses_neither() {
    let model = ModelServer::saying([r#"{"output": "no"}"#, r#"{"output": "Plan B"}"#].map(Says::text));
    let machine = workflow(json!([with(checked(), json!({"requireConfirmation": true}))]), json!({}));
    assert_eq!(machine.with_model(&model).runnel(&["models", "cap", "--run-tokens", "1"]).exit, 0);
    let told = machine.converse(&["run", "w.json", "--input", "done_by=model"], |_| Some(json!(true)));
    let about_spending: Vec<_> = told.asked.iter().map(|asked| asked.contains("the cap of")).collect();
    assert_eq!(about_spending, [true, true, false], "{:?}", told.asked);
    assert_eq!((&told.outputs()["outputs"]["plan"], model.bodies().len()), (&json!("Plan B"), 2));
}
