use runnel_testkit::{ModelServer, Says};
use serde_json::{Value, json};

use super::{example, holding};
use crate::support::{Machine, id};

const YOLO: [&str; 2] = ["--input", "mode=yolo"];

fn task(on_failure: &str, more: Value) -> Value {
    let mut task = json!({
        "task": {"name": "test()", "responsavel": "Ada", "responsavel_type": "Agente", "atomic_layer": "Atom"},
        "inputs": [],
        "outputs": [],
        "steps": [{"id": "1", "description": "One", "onFailure": on_failure}, {"id": "2", "description": "Two"}],
    });
    task.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    task
}

#[test]
fn each_mode_stops_where_it_should() {
    let machine = holding(&task("halt", json!({})));
    assert_eq!(machine.answering(&YOLO, json!(["a", "b"])).asked, ["Step 1. One", "Step 2. Two"]);
    let told = machine.answering(&[], json!([true, "a", false]));
    assert!(
        told.asked == ["Go on with step 1. One?", "Step 1. One", "Go on with step 2. Two?"]
            && told.failure().contains("stopped")
    );
    let told = machine.answering(&["--input", "mode=preflight"], json!([true, "a", "b"]));
    assert!(
        told.asked == ["Before the task begins.", "Step 1. One", "Step 2. Two"]
            && told.outputs()["steps"][1]["result"] == "b"
    );
}

#[test]
fn a_failed_step_halts_is_retried_is_skipped_or_goes_to_a_person() {
    let run = |way, answers| {
        holding(&task(way, json!({"autoClaude": {"version": "3.0", "recovery": {"maxRetries": 1}}})))
            .answering(&YOLO, answers)
    };
    assert!(run("halt", json!([false])).failure().contains("The step failed"));
    assert!(run("retry", json!([false, false])).failure().contains("The step failed"));
    assert_eq!(run("retry", json!([false, "a", "b"])).outputs()["steps"][0]["result"], "a");
    assert_eq!(run("skip", json!([false, "b"])).outputs()["steps"][0]["status"], "skipped");
    assert_eq!(run("escalate", json!([false, "retry", false, "skip", "b"])).outputs()["steps"][0]["status"], "skipped");
}

#[test]
fn a_count_of_retries_may_be_written_with_a_point() {
    let machine = holding(&task("retry", json!({"autoClaude": {"version": "3.0", "recovery": {"maxRetries": 1.0}}})));
    assert!(machine.answering(&YOLO, json!([false, false])).failure().contains("The step failed"));
}

#[test]
fn a_missing_or_unknown_input_is_refused_before_the_run_in_yaml_too() {
    let machine = Machine::new();
    machine.write(
        "w.json",
        task("halt", json!({"inputs": [{"campo": "story", "tipo": "number", "obrigatorio": true}]})).to_string(),
    );
    assert_eq!(machine.runnel(&["convert", "w.json", "-o", "w.yaml"]).exit, 0);
    for (input, cause) in [
        ("mode=yolo", "\"story\" is missing"),
        ("stroy=1", "did you mean \"story\""),
        ("story=soon", "must be a number"),
    ] {
        let ran = machine.runnel(&["run", "w.yaml", "--input", input]);
        assert!(ran.exit == 2 && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_model_judges_preconditions_reviews_its_work_and_leaves_the_verification_to_a_person() {
    let replies = [
        json!({"answer": true}),
        json!({"result": "1"}),
        json!({"result": "2"}),
        json!({"result": "3"}),
        json!({"answer": true}),
        json!({"note": "Bye"}),
    ];
    let (machine, model) = (Machine::new(), ModelServer::saying(replies.map(|reply| Says::Text(reply.to_string()))));
    machine.write("t.md", example("formats/hand-over.aios.md"));
    assert!(machine.converse(&["run", "t.md"], |_| Some(json!(false))).failure().contains("Find a new owner first."));
    let told = machine.with_model(&model).converse(&["run", "t.md", "--input", "done_by=model"], |_| Some(json!(true)));
    assert_eq!((told.asked.len(), &told.outputs()["outputs"]), (1, &json!({"note": "Bye"})));
    assert!(model.bodies()[4].to_string().contains("Review step 3."));
}

#[cfg(unix)]
#[test]
fn the_verification_command_runs_only_once_a_person_has_agreed_to_it() {
    let folder = Machine::new();
    let (mark, run) = (folder.path("ran"), |machine: &Machine, answers| machine.answering(&YOLO, answers));
    let verified = |pattern| {
        let verification = json!({"type": "command", "command": format!("touch '{}'; echo 3 passed", mark.display()), "expectedOutput": pattern});
        holding(&task("halt", json!({"autoClaude": {"version": "3.0", "verification": verification}})))
    };
    let machine = verified(r"^\d+ passed$");
    assert!(run(&machine, json!(["a", "b"])).run["waiting"][0]["message"].as_str().unwrap().ends_with("echo 3 passed"));
    assert!(run(&machine, json!(["a", "b", false])).failure().contains("not allowed") && !mark.exists());
    assert!(run(&machine, json!(["a", "b", true])).outputs().is_object() && mark.exists());
    assert!(run(&verified("failed"), json!(["a", "b", true])).failure().contains("printed \"3 passed\""));
}

#[test]
fn continuing_from_a_failure_asks_for_nothing_that_was_done() {
    let machine = holding(&task("halt", json!({"preConditions": [{"condition": "It is ready"}]})));
    let failed = machine.answering(&[], json!([true, true, "a", true, false]));
    let told = machine.answering(&["--continue", id(&failed.run)], json!([true, "b"]));
    assert_eq!(told.asked, ["Go on with step 2. Two?", "Step 2. Two"]);
    assert_eq!(told.outputs()["steps"][0]["result"], "a");
}
