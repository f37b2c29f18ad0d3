use super::*;

/// The tool `give` gives back its arguments as the outputs `artifacts` and `note`. `ask` waits for an approval.
fn giving(flow: Flow) -> Flow {
    let config = json!({
        "code": "if (said === 'fail') throw new Error('no'); return {artifacts: given, note: said};",
        "dynamicInputs": [{"name": "given"}, {"name": "said"}],
        "dynamicOutputs": [{"name": "artifacts"}, {"name": "note"}],
        "ports": {"outputs": [{"id": "tool", "exposed": true}, {"id": "result", "exposed": false}]},
    });
    let flow = flow.node("give", "javascript", config);
    with_tool(flow.wire("give:tool", "invoke:tool"), "invoke", "ask", "confirmation", json!({"message": "Go on?"}))
}

fn chart(name: &str) -> Value {
    json!({"type": name, "payload": {"points": [1]}})
}

fn give(id: &str, artifacts: Value) -> Value {
    call(id, "give", json!({"given": artifacts, "said": "made"}))
}

/// A turn that runs the calls with their outputs hidden, and then gives these replies.
fn turn(replies: &[&str]) -> Machine {
    let flow = giving(Flow::new().node("invoke", "tool_invoke", json!({})).input("calls", "invoke:tool_calls"));
    let reply = |flow: Flow, id: &&str| {
        flow.node(id, "chat_output", json!({"message": id})).wire("invoke:trigger", &format!("{id}:trigger"))
    };
    Machine::with(&replies.iter().fold(flow, reply))
}

#[test]
fn rule_rt_tool_1_a_result_has_artifacts_only_when_there_are_some_and_apart_from_its_data() {
    let outputs = &invoke(
        &Machine::with(&giving(invoking())),
        json!([give("a", json!([])), give("b", json!([chart("x")]))]),
        &[],
    )["outputs"];
    let plain = json!({"success": true, "data": {"note": "made"}, "error": null});
    let attached = json!({"success": true, "data": {"note": "made"}, "error": null, "artifacts": [chart("x")]});
    assert_eq!(each(&outputs["tool_results"], "/result"), json!([plain, attached]));
}

#[test]
fn rule_rt_tool_2_only_whole_artifacts_of_a_successful_call_are_kept_and_the_key_never_stays() {
    let mixed = json!([chart("x"), {"type": 1, "payload": {}}, {"type": "y", "payload": [1]}, {"type": "", "payload": {}}, "z"]);
    let failing = call("c", "give", json!({"given": [chart("x")], "said": "fail"}));
    let outputs = &invoke(
        &Machine::with(&giving(invoking())),
        json!([give("a", mixed), give("b", json!("no list")), failing]),
        &[],
    )["outputs"];
    assert_eq!(each(&outputs["tool_results"], "/result/artifacts"), json!([[chart("x")], null, null]));
    assert_eq!(each(&outputs["tool_results"], "/result/data"), json!([{"note": "made"}, {"note": "made"}, {}]));
}

#[test]
fn rule_rt_tool_3_the_port_lists_exactly_three_fields_and_the_model_reads_none_of_it() {
    let forged = json!([{"type": "x", "payload": {"points": [1]}, "tool_call_id": "other", "extra": 1}]);
    let outputs = &invoke(&Machine::with(&giving(invoking())), json!([give("a", forged)]), &[])["outputs"];
    assert_eq!(outputs["tool_artifacts"], json!([{"type": "x", "payload": {"points": [1]}, "tool_call_id": "a"}]));
    assert_eq!(outputs["tool_messages"][0]["content"], "{\"note\":\"made\"}");
}

#[test]
fn rule_rt_tool_4_a_runs_artifacts_go_on_its_last_reply_or_are_dropped_with_a_warning() {
    let calls = json!([give("a", json!([chart("x")])), give("b", json!([chart("y")]))]);
    let machine = turn(&["first", "last"]);
    let replies = &machine.show(&invoke(&machine, calls.clone(), &["--session", "s"]))["replies"];
    assert_eq!((&replies[0]["artifacts"], each(&replies[1]["artifacts"], "/type")), (&json!([]), json!(["x", "y"])));
    assert!(invoke(&turn(&[]), calls, &["--session", "s"])["warnings"][0].as_str().unwrap().contains("2 were dropped"));
}

#[test]
fn rule_rt_tool_5_each_run_collects_its_own_and_nothing_is_left_once_it_has_ended() {
    let machine = turn(&["reply"]);
    for name in ["x", "y"] {
        let result = invoke(&machine, json!([give("a", json!([chart(name)]))]), &["--session", "s"]);
        assert_eq!(each(&result["replies"][0]["artifacts"], "/type"), json!([name]));
    }
    assert_eq!(machine.database().query_row("SELECT count(*) FROM artifacts", [], |row| row.get(0)), Ok(0));
}

#[test]
fn rule_rt_tool_6_each_artifact_is_judged_alone_against_the_three_bounds() {
    let sized = |name: &str, bytes: usize| json!({"type": name, "payload": {"p": "x".repeat(bytes - 8)}});
    let machine = turn(&["reply"]);
    let large = json!([
        sized("over", 524_289),
        sized("a", 524_288),
        sized("b", 524_288),
        sized("c", 524_288),
        sized("d", 524_000),
        sized("sum", 300),
        sized("fits", 288)
    ]);
    let result = invoke(&machine, json!([give("big", large)]), &["--session", "s"]);
    assert_eq!(each(&result["replies"][0]["artifacts"], "/type"), json!(["a", "b", "c", "d", "fits"]));
    let warning = result["warnings"][0].as_str().unwrap();
    assert!(["\"over\"", "big", "give", id(&result)].iter().all(|named| warning.contains(named)), "{warning}");

    let result = invoke(&machine, json!([give("many", json!(vec![chart("x"); 51]))]), &["--session", "s"]);
    assert_eq!(
        (&result["status"], result["replies"][0]["artifacts"].as_array().unwrap().len()),
        (&json!("completed"), 50)
    );
}

#[test]
fn rule_rt_tool_7_artifacts_are_held_unseen_across_pauses_and_delivered_once() {
    let ask = |id| call(id, "ask", json!({}));
    let (machine, calls) =
        (turn(&["reply"]), json!([give("a", json!([chart("x")])), ask("b"), give("c", json!([chart("y")])), ask("d")]));
    let paused = invoke(&machine, calls, &["--session", "s"]);
    let again = machine.resume(id(&paused), json!([true]));
    assert!(again.exit == 3 && !format!("{paused}{}", again.out).contains("points"));
    assert_eq!(
        each(&machine.resume(id(&paused), json!([true])).json()["replies"][0]["artifacts"], "/type"),
        json!(["x", "y"])
    );
}
