//! Timers, the run's state and the workflow executor, in real runs. Times are compared with each other, never with a limit.

use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::support::{Machine, echo};

fn showing(mut config: Value, outputs: &[&str]) -> Value {
    config["ports"] =
        json!({"outputs": outputs.iter().map(|id| json!({"id": id, "exposed": true})).collect::<Value>()});
    config
}

/// Declares each of `ports` of `node` as an output of the same name.
fn giving(flow: Flow, node: &str, ports: &[&str]) -> Flow {
    ports.iter().fold(flow, |flow, port| flow.output(port, &format!("{node}:{port}")))
}

fn timer(node_type: &str, config: Value) -> Value {
    let ports = ["scheduled_at", "drift_seconds", "resolved_by_timer"];
    Machine::with(&giving(Flow::new().node("wait", node_type, showing(config, &ports)), "wait", &ports)).run(&[]).json()
}

fn message(result: &Value) -> &str {
    result["error"]["message"].as_str().unwrap()
}

#[test]
fn a_delay_ends_no_sooner_than_it_is_due_and_one_of_nothing_does_not_wait() {
    let waited = &timer("delay", json!({"value": 0.05}))["outputs"];
    assert!(waited["resolved_by_timer"] == true && waited["drift_seconds"].as_f64().unwrap() >= 0.0, "{waited}");
    assert_eq!(timer("delay", json!({"value": 0, "unit": "days"}))["outputs"]["resolved_by_timer"], false);
    assert!(message(&timer("delay", json!({"value": 1e300, "unit": "days"}))).contains("too far in the future"));
}

#[test]
fn a_long_delay_holds_up_only_its_own_branch() {
    let flow = Flow::new()
        .node("wait", "delay", json!({"value": 2, "unit": "days"}))
        .node("late", "text_input", json!({}))
        .node("first", "text_input", json!({}))
        .node("ask", "confirmation", json!({"message": "Meanwhile?"}));
    let result =
        Machine::with(&flow.wire("wait:trigger", "late:trigger").wire("first:trigger", "ask:trigger")).run(&[]).json();
    assert_eq!([&result["nodes"]["wait"]["status"], &result["waiting"][0]["node_id"]], ["interrupted", "ask"]);
    assert_eq!(result["nodes"]["late"]["executions"], 0);
}

#[test]
fn a_schedule_reads_dates_phrases_and_unix_times_and_does_not_wait_for_the_past() {
    for when in [json!("2001-09-09T03:46:40+02:00"), json!("9 Sep 2001 01:46:40 UTC"), json!(1_000_000_000)] {
        let outputs = &timer("schedule", json!({"when": when}))["outputs"];
        assert_eq!((&outputs["scheduled_at"], &outputs["resolved_by_timer"]), (&json!(1_000_000_000), &json!(false)));
    }
    assert_eq!(timer("schedule", json!({"when": "+1 second"}))["outputs"]["resolved_by_timer"], true);
    assert!(message(&timer("schedule", json!({"when": "soonish"}))).contains("\"soonish\" is not a date"));
    assert!(message(&timer("schedule", json!({"when": " "}))).contains("no date and time"));
}

#[test]
fn a_rate_limit_holds_back_what_is_over_it_and_is_shared_by_name() {
    let limit = |name: &str| json!({"limit": 2, "window": 3600, "identifier": name});
    let nodes = [("a", "api"), ("b", "api"), ("c", "api"), ("d", "other")];
    let flow = nodes.into_iter().fold(Flow::new(), |flow, (id, name)| flow.node(id, "rate_limit", limit(name)));
    // The open question makes the command return, where it would wait out the timer.
    let result = Machine::with(&flow.node("ask", "confirmation", json!({"message": "?"}))).run(&[]).json();
    assert_eq!(
        nodes.map(|(id, _)| &result["nodes"][id]["status"]),
        ["completed", "completed", "interrupted", "completed"]
    );
}

#[test]
fn state_is_kept_across_rounds_and_across_a_restart() {
    let flow = Flow::new()
        .node("each", "foreach", json!({"items": [5, 7]}))
        .node("add", "state_storage", json!({"operation": "increment", "key": "sum", "default": 100, "ports": {"inputs": [{"id": "amount", "exposed": true}]}}))
        .node("ask", "confirmation", json!({"message": "Next?"}))
        .node("sum", "state_storage", json!({"key": "sum"}))
        .node("unset", "state_storage", json!({"key": "other", "default": "none"}));
    let wires = [
        ("each:current_item", "add:amount"),
        ("add:trigger", "ask:trigger"),
        ("ask:confirmed", "each:loop_back"),
        ("each:collected_results", "sum:trigger"),
        ("sum:trigger", "unset:trigger"),
    ];
    let flow = wires.into_iter().fold(flow, |flow, (from, to)| flow.wire(from, to));
    let machine = Machine::with(&giving(flow.output("sum", "sum:value"), "unset", &["value", "exists"]));
    let paused = machine.write("yes.json", "[true]").run(&["--answers", "yes.json"]).json();
    let done =
        machine.runnel(&["resume", paused["run_id"].as_str().unwrap(), "--answers", "yes.json", "--json"]).json();
    assert_eq!(done["outputs"], json!({"sum": 112, "value": "none", "exists": false}));
}

#[test]
fn text_in_the_state_cannot_be_counted_on_from() {
    let flow = Flow::new().node("set", "state_storage", json!({"operation": "set", "key": "k", "value": "text"})).node(
        "less",
        "state_storage",
        json!({"operation": "decrement", "key": "k"}),
    );
    assert!(
        message(&Machine::with(&flow.wire("set:trigger", "less:trigger")).run(&[]).json()).contains("\"k\" holds text")
    );
}

const RESULT: [&str; 4] = ["status", "success", "outputs", "error_message"];

/// Calls `child` in `mode`. With a retriever's settings, the result is that node's.
fn calling(child: Flow, mode: &str, retriever: Option<Value>) -> Machine {
    let config = json!({"workflow_id": "child", "execution_mode": mode, "input_data": {"text": "hi"}});
    let flow = Flow::new().node("call", "workflow_executor", config);
    let machine = Machine::with(&match retriever {
        Some(config) => giving(
            flow.node("get", "workflow_results_retriever", config).wire("call:session_id", "get:session_id"),
            "get",
            &RESULT,
        ),
        None => giving(flow, "call", &RESULT),
    });
    machine.write("child.flow.json", child.set("id", json!("child")).json().to_string());
    machine
}

#[test]
fn a_called_workflows_result_comes_back_directly_or_through_the_retriever() {
    let failing = || echo().node("bad", "calculator", json!({"operation": "divide", "values": [1, 0]}));
    for (mode, retriever) in [("job", None), ("job_async", Some(json!({})))] {
        let outputs = |child| calling(child, mode, retriever.clone()).run(&[]).json()["outputs"].take();
        assert_eq!(
            outputs(echo()),
            json!({"status": "completed", "success": true, "outputs": {"said": "hi"}, "error_message": ""})
        );
        let failed = json!({"status": "failed", "success": false, "outputs": {}, "error_message": "A number cannot be divided by zero."});
        assert_eq!(outputs(failing()), failed, "{mode}");
    }
}

#[test]
fn a_workflow_that_is_started_and_forgotten_still_finishes_before_the_command_does() {
    let machine = calling(echo().node("wait", "delay", json!({"value": 0.2})), "job_fire_forget", None);
    let result = machine.run(&[]).json();
    assert_eq!(result["outputs"]["status"], "running");
    assert_eq!(machine.show(&result)["called_runs"][0]["status"], "completed");
}

#[test]
fn the_retriever_reports_a_run_that_is_not_done_or_gives_up_on_it() {
    let asking = || echo().node("ask", "confirmation", json!({"message": "?"}));
    let status = |config| calling(asking(), "job_async", Some(config)).run(&[]).json()["outputs"]["status"].take();
    assert!(["running", "pending"].contains(&status(json!({"wait_for_completion": false})).as_str().unwrap()));
    assert_eq!(status(json!({"timeout": 1})), "timeout");
}

#[test]
fn the_retriever_cannot_read_a_run_that_no_workflow_started() {
    let machine = Machine::with(&echo());
    let private = machine.run(&["--input", "text=secret"]).json();
    let flow = giving(
        Flow::new().node("get", "workflow_results_retriever", json!({})).input("id", "get:session_id"),
        "get",
        &RESULT,
    );
    let ran = machine
        .write("w.flow.json", flow.json().to_string())
        .run(&["--input", &format!("id={}", private["run_id"].as_str().unwrap())]);
    assert!(ran.exit == 1 && !ran.out.contains("secret"), "{ran:?}");
}
