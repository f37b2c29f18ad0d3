//! Questions, approvals and grants. Each command is a process of its own, so every wait here outlives a restart.

use runnel_testkit::{Flow, MockServer};
use serde_json::{Value, json};

use crate::support::{Machine, bodies, echo, fetch, grant, id, mirror, post_each};

fn asking() -> Flow {
    let flow = Flow::new().node("before", "text_input", json!({"defaultValue": "Go on?"})).node(
        "ask",
        "confirmation",
        json!({}),
    );
    let flow = flow.node("yes", "text_input", json!({"defaultValue": "went"})).node("no", "text_input", json!({}));
    flow.wire("before:text", "ask:message")
        .wire("ask:True", "yes:trigger")
        .wire("ask:False", "no:trigger")
        .output("result", "yes:text")
}

/// `post_each`, where the POST's node type has this governance and the node this choice.
fn governed(server: &MockServer, confirmation: Value, choice: &str) -> Flow {
    let open = json!({"connectable": true, "configurable": true});
    let parameters = json!({"url": open, "method": open, "body": open, "headers": open});
    let node_type = json!({"id": "http_request", "executor_plugin": "flowdrop_node_processor:http_request", "parameters": parameters, "confirmation": confirmation});
    let mut flow = post_each(&server.origin()).json();
    let config = &mut flow["nodes"][1]["data"]["config"];
    (config["requiresConfirmation"], config["headers"]) = (json!(choice), json!({"X-Key": "from-the-settings"}));
    config["ports"] = json!({"inputs": [{"id": "require_confirmation", "exposed": true}], "outputs": [{"id": "error", "exposed": true}]});
    post_each("").set("nodes", flow["nodes"].take()).set("metadata", json!({"runnel": {"nodeTypes": [node_type]}}))
}

fn start(flow: &Flow, server: &MockServer, items: &str) -> (Machine, Value) {
    let machine = Machine::with(flow);
    let result = machine.run(&["--input", &format!("items={items}"), "--allow", &grant(server)]).json();
    (machine, result)
}

#[test]
fn rule_int_1_a_question_pauses_the_run_with_what_has_finished() {
    let ran = Machine::with(&asking()).run(&[]);
    let (result, nodes) = (ran.json(), ran.json()["nodes"].clone());
    assert_eq!((ran.exit, json!([result["status"], result["outputs"]])), (3, json!(["paused", {}])));
    assert_eq!(
        [&nodes["before"]["status"], &nodes["ask"]["status"], &nodes["yes"]["status"]],
        ["completed", "interrupted", "waiting"]
    );
    let question = &result["waiting"][0];
    assert_eq!([&question["type"], &question["node_id"], &question["message"]], ["confirmation", "ask", "Go on?"]);
}

#[test]
fn rule_int_2_the_question_that_is_reported_is_the_stored_one() {
    let machine = Machine::with(&asking());
    let result = machine.run(&[]).json();
    let stored: (String, String) =
        machine.database().query_row("SELECT id, status FROM questions", [], |row| row.try_into()).unwrap();
    assert_eq!(json!(stored), json!([result["waiting"][0]["id"], "pending"]));
    assert_eq!(machine.resume(id(&result), json!([])).json()["waiting"], result["waiting"]);
}

#[test]
fn rule_int_3_an_answer_resumes_the_run_and_a_refused_one_leaves_it_waiting() {
    let machine = Machine::with(&asking());
    let paused = machine.run(&[]).json();
    let refused = machine.resume(id(&paused), json!(["maybe"]));
    assert!(refused.exit == 3 && refused.err.contains("must be true or false"), "{refused:?}");
    let result = machine.resume(id(&paused), json!([true])).json();
    assert_eq!(
        json!([result["status"], result["outputs"], result["nodes"]["before"]["executions"]]),
        json!(["completed", {"result": "went"}, 1])
    );
}

#[test]
fn rule_sg_13_a_run_goes_on_with_the_version_and_terms_it_started_with() {
    let machine = Machine::with(&asking().set("metadata", json!({"runnel": {"settings": {"max_iterations": 7}}})));
    let paused = machine.run(&[]).json();
    machine.write("w.flow.json", echo().json().to_string());
    assert_eq!(machine.resume(id(&paused), json!([true])).json()["outputs"]["result"], "went");
    let limit: i64 = machine
        .database()
        .query_row("SELECT settings ->> 'max_iterations' FROM run_launches", [], |row| row.get(0))
        .unwrap();
    assert_eq!(limit, 7);
}

#[test]
fn rule_orc_13_a_run_is_resumed_under_its_own_strategy_or_not_at_all() {
    let machine = Machine::with(&asking());
    let paused = machine.run(&["--strategy", "synchronous_pipeline"]).json();
    let rename = "UPDATE run_launches SET settings = replace(settings, 'synchronous_pipeline', 'gone')";
    machine.database().execute(rename, []).unwrap();
    let refused = machine.resume(id(&paused), json!([true]));
    assert!(refused.exit == 2 && refused.err.contains("strategy is not known"), "{refused:?}");
}

#[test]
fn rule_int_11_an_ended_run_refuses_re_entry() {
    let machine = Machine::with(&asking());
    let result = machine.write("a.json", "[false]").run(&["--answers", "a.json"]).json();
    let before = machine.show(&result);
    let refused = machine.resume(id(&result), json!([true]));
    assert!(refused.exit == 2 && refused.err.contains("has ended as completed"), "{refused:?}");
    assert_eq!(machine.show(&result), before);
}

#[test]
fn pausing_in_round_2_and_answering_twice_takes_one_branch_once() {
    let server = mirror();
    let post = |body| json!({"url": server.origin(), "method": "POST", "body": body});
    let flow =
        Flow::new().node("each", "foreach", json!({"items": ["a", "b", "c"]})).node("ask", "confirmation", json!({}));
    let flow = flow
        .node("yes", "http_request", post("yes"))
        .node("no", "http_request", post("no"))
        .wire("each:current_item", "ask:message");
    let flow = flow
        .wire("ask:True", "yes:trigger")
        .wire("ask:False", "no:trigger")
        .wire("yes:body", "each:loop_back")
        .wire("no:body", "each:loop_back");
    let machine = Machine::with(&flow);
    let paused =
        machine.write("a.json", "[true, true]").run(&["--answers", "a.json", "--allow", &grant(&server)]).json();
    assert_eq!(paused["waiting"][0]["message"], "c");
    assert_eq!(
        [machine.resume(id(&paused), json!([false])).exit, machine.resume(id(&paused), json!([true])).exit],
        [0, 2]
    );
    assert_eq!(bodies(&server), ["yes", "yes", "no"]);
}

#[test]
fn a_setting_that_came_in_a_file_asks_for_its_grant_once() {
    let server = mirror();
    let config = json!({"url": server.origin(), "allow_internal_requests": true});
    let machine = Machine::with(
        &fetch(&server.origin(), config.clone())
            .node("next", "http_request", config)
            .wire("get:trigger", "next:trigger"),
    );
    let (refused, allowed) = (machine.run(&[]).json(), machine.run(&[]).json());
    assert_eq!((&refused["waiting"][0]["type"], server.requests().len()), (&json!("grant"), 0));
    assert_eq!((machine.resume(id(&refused), json!([false])).exit, server.requests().len()), (1, 0));
    assert_eq!((machine.resume(id(&allowed), json!([true])).exit, server.requests().len()), (0, 2));
}

#[test]
fn resuming_with_the_grant_that_was_asked_for_answers_the_question() {
    let server = mirror();
    let machine = Machine::with(&fetch(&server.origin(), json!({"allow_internal_requests": true})));
    let paused = machine.run(&[]).json();
    assert_eq!(machine.runnel(&["resume", id(&paused), "--allow", "net:127.0.0.1:1"]).exit, 3);
    assert_eq!(
        (machine.runnel(&["resume", id(&paused), "--allow", &grant(&server)]).exit, server.requests().len()),
        (0, 1)
    );
}

#[test]
fn rule_rt_gate_1_a_gated_node_waits_and_its_stored_question_holds_no_settings() {
    let server = mirror();
    let (machine, paused) = start(&governed(&server, json!({"policy": "ask"}), ""), &server, "[\"sent\"]");
    let question = &paused["waiting"][0];
    assert_eq!(
        (json!([question["type"], question["gate"]]), server.requests().len()),
        (json!(["confirmation", true]), 0)
    );
    assert_eq!(
        (&question["details"]["arguments"], &question["action"]["headers"]["X-Key"]),
        (&json!({"body": "sent"}), &json!("from-the-settings"))
    );
    assert_eq!((machine.resume(id(&paused), json!([true])).exit, bodies(&server)), (0, vec!["sent".to_owned()]));
}

#[test]
fn rule_rt_gate_2_one_approval_is_one_execution() {
    let server = mirror();
    let (machine, paused) = start(&governed(&server, json!({"policy": "ask"}), ""), &server, "[1, 1]");
    let again = machine.resume(id(&paused), json!([true])).json();
    assert!(
        again["status"] == "paused"
            && again["waiting"][0]["id"] != paused["waiting"][0]["id"]
            && bodies(&server) == ["1"]
    );
}

#[test]
fn rule_rt_gate_3_a_consent_covers_the_arguments_that_were_shown_and_is_asked_for_once() {
    let server = mirror();
    let (machine, paused) = start(&governed(&server, json!({"policy": "ask"}), ""), &server, "[1, 2]");
    assert_eq!(machine.resume(id(&paused), json!([])).json()["waiting"], paused["waiting"]);
    let second = machine.resume(id(&paused), json!([true])).json();
    assert_eq!((&second["waiting"][0]["action"]["body"], bodies(&server)), (&json!(2), vec!["1".to_owned()]));
}

#[test]
fn rule_rt_gate_4_a_declined_node_is_not_executed_and_takes_its_error_edge() {
    let server = mirror();
    let flow = governed(&server, json!({"policy": "ask"}), "");
    let (machine, paused) = start(&flow, &server, "[1]");
    assert_eq!(machine.resume(id(&paused), json!([false])).json()["error"]["code"], "confirmation_declined");

    let (machine, paused) = start(&flow.wire("post:error", "each:loop_back"), &server, "[1]");
    let details = machine.resume(id(&paused), json!([false])).json()["outputs"]["results"][0]["details"].clone();
    assert_eq!(
        (json!([details["reason"], details["interrupt_id"]]), server.requests().len()),
        (json!(["declined", paused["waiting"][0]["id"]]), 0)
    );
}

#[test]
fn rule_rt_gate_7_the_authors_choice_then_the_policy_then_the_effect_decides() {
    let server = mirror();
    let asks =
        |confirmation, choice| start(&governed(&server, confirmation, choice), &server, "[1]").1["status"] == "paused";
    let (ask, skip) = (json!({"policy": "ask"}), json!({"policy": "skip"}));
    assert_eq!(
        [asks(skip.clone(), "require"), asks(ask.clone(), "waive"), asks(ask, ""), asks(skip, ""), asks(json!({}), "")],
        [true, false, true, false, true]
    );
}

#[test]
fn rule_rt_gate_8_a_choice_that_is_not_granted_is_ignored() {
    let server = mirror();
    let flow = governed(&server, json!({"policy": "ask", "author_controls": ["require"]}), "waive");
    assert_eq!(start(&flow, &server, "[1]").1["status"], "paused");
}

#[test]
fn rule_rt_gate_9_a_true_value_on_the_granted_port_asks_and_a_false_one_never_waives() {
    let server = mirror();
    let asked_about = |confirmation, items| {
        let flow = governed(&server, confirmation, "").wire("each:current_item", "post:require_confirmation");
        start(&flow, &server, items).1["waiting"][0]["action"]["body"].clone()
    };
    assert_eq!(
        asked_about(json!({"policy": "skip", "dynamic_controls": ["escalate"]}), r#"[false, 0, "no", "perhaps"]"#),
        "perhaps"
    );
    assert_eq!(asked_about(json!({"policy": "ask", "dynamic_controls": ["escalate"]}), "[false]"), false);
    assert_eq!(asked_about(json!({"policy": "skip"}), "[true]"), Value::Null);
}

#[test]
fn a_stop_node_ends_the_run_with_its_value() {
    let flow = Flow::new()
        .node("end", "stop", json!({"value": 7}))
        .node("ask", "confirmation", json!({"message": "?"}))
        .output("value", "end:value");
    let result = Machine::with(&flow).run(&[]).json();
    assert_eq!(
        json!([result["status"], result["outputs"], result["nodes_skipped"]]),
        json!(["completed", {"value": 7}, 0])
    );
}
