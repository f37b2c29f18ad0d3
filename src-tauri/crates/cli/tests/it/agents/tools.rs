use super::*;
use crate::support::{bodies, mirror};

fn script(code: &str, inputs: Value) -> Value {
    json!({"code": code, "dynamicInputs": inputs})
}

fn posting(flow: Flow, id: &str, server: &MockServer, mut config: Value) -> Flow {
    (config["url"], config["method"]) = (json!(server.origin()), json!("POST"));
    with_tool(flow, "invoke", id, "http_request", config)
}

fn post(id: &str, tool: &str) -> Value {
    call(id, tool, json!({"body": id}))
}

/// The schema of each tool that the agent's model is offered, by name.
fn offered(flow: &Flow) -> Value {
    let model = ModelServer::saying([Says::text("Hello")]);
    let ran = Machine::with(flow).connected_to(&model).run(&["--message", "Hi"]);
    assert_eq!(ran.exit, 0, "{ran:?}");
    let tools = model.bodies()[0]["tools"].as_array().unwrap().clone();
    tools
        .iter()
        .map(|tool| (tool["function"]["name"].as_str().unwrap(), tool["function"]["parameters"].clone()))
        .collect()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn rule_data_10_a_tool_edge_binds_tools_through_any_toolboxes_and_moves_no_value() {
    let flow = agent(json!({})).node("inner", "flowdrop_node_processor_toolbox", json!({})).node(
        "outer",
        "flowdrop_node_processor_toolbox",
        json!({}),
    );
    let flow = with_tool(
        with_tool(flow, "inner", "sum", "calculator", json!({})),
        "agent",
        "now",
        "date_time",
        json!({"instanceTitle": "Größe & Zeit"}),
    );
    let flow = flow.wire("inner:tool", "outer:tool").wire("outer:tool", "agent:tool");
    assert_eq!(keys(&offered(&flow)), ["sum", "gr_e_zeit"]);
    let result =
        invoke(&Machine::with(&with_tool(invoking(), "invoke", "sum", "calculator", json!({}))), json!([]), &[]);
    assert_eq!(keys(&result["nodes"]), ["invoke"]);
    let circle = Machine::with(&flow.wire("outer:tool", "inner:tool")).runnel(&["validate", "w.flow.json"]);
    assert!(circle.exit == 1 && circle.out.contains("circle"), "{circle:?}");
}

#[test]
fn rule_data_11_a_pinned_or_wired_parameter_is_left_out_of_the_schema_and_the_required() {
    let fetching = |config| with_tool(agent(json!({})), "agent", "get", "http_request", config);
    let open = &offered(&fetching(json!({"url": ""})))["get"];
    assert_eq!((keys(&open["properties"]), &open["required"]), (vec!["url", "headers"], &json!(["url"])));
    for fixed in
        [fetching(json!({"url": "http://demo.runnel.test/"})), fetching(json!({})).wire("in:message", "get:url")]
    {
        let schema = &offered(&fixed)["get"];
        assert_eq!((keys(&schema["properties"]), &schema["required"]), (vec!["headers"], &json!([])));
    }
}

#[test]
fn rule_expo_15_a_model_can_set_only_what_is_connectable_exposed_and_not_wired() {
    let (server, elsewhere) = (mirror(), mirror());
    let config = json!({"method": "POST", "ports": {"inputs": [{"id": "headers", "exposed": false}]}});
    let flow = with_tool(invoking(), "invoke", "send", "http_request", config).node(
        "address",
        "text_input",
        json!({"defaultValue": server.origin()}),
    );
    let machine = Machine::with(&flow.wire("address:text", "send:url").wire("address:trigger", "invoke:trigger"));
    let args = json!({"body": "mine", "url": elsewhere.origin(), "headers": {"X-Sneaked": "1"}, "method": "DELETE", "__state__": 1});
    let result = invoke(
        &machine,
        json!([call("a", "send", args)]),
        &["--allow", &grant(&server), "--allow", &grant(&elsewhere)],
    );
    assert_eq!(result["outputs"]["ok"], true, "{result}");
    let sent = &server.requests()[0];
    assert_eq!(
        (sent.method.as_str(), sent.header("x-sneaked"), &sent.body[..], elsewhere.requests().len()),
        ("POST", None, &b"mine"[..], 0)
    );
}

#[test]
fn rule_data_12_a_consumer_in_a_loop_has_its_tools_in_every_round_and_other_nodes_take_none() {
    let flow = Flow::new().node("each", "foreach", json!({})).node("invoke", "tool_invoke", json!({}));
    let flow = with_tool(flow, "invoke", "echo", "javascript", json!({}))
        .input("calls", "each:items")
        .output("all", "each:collected_results");
    let flow = flow.wire("each:current_item", "invoke:tool_calls").wire("invoke:tool_messages", "each:loop_back");
    let rounds: Value = ["a", "b", "c"].iter().map(|id| json!([call(id, "echo", json!({"input": id}))])).collect();
    assert_eq!(
        each(&invoke(&Machine::with(&flow), rounds, &[])["outputs"]["all"], "/0/content"),
        json!(["a", "b", "c"])
    );
    let refused = Machine::with(&flow.wire("echo:tool", "each:tool")).runnel(&["validate", "w.flow.json", "--json"]);
    assert_eq!(refused.json()["diagnostics"][0]["code"], "EDGE_TOOL_NOT_ACCEPTED");
}

#[test]
fn rule_rt_tool_8_json_in_a_string_and_html_references_are_repaired() {
    let lanes = [("list", "array"), ("map", "json"), ("text", "string"), ("wrong", "array"), ("deep", "mixed")];
    let inputs = lanes.iter().map(|(name, lane)| json!({"name": name, "dataType": lane})).collect();
    let machine = Machine::with(&with_tool(
        invoking(),
        "invoke",
        "echo",
        "javascript",
        script("return {list, map, text, wrong, deep};", inputs),
    ));
    let deep = json!({"&lt;": ["&amp;amp;lt;b&gt;", "?a=1&copy=2 &nope; &#233;&#xE9;&#150; &NotEqualTilde; &#0; &"]});
    let args =
        json!({"list": "[\"&eacute;\"]", "map": "{\"a\": 1}", "text": "[1]", "wrong": "{\"a\": 1}", "deep": deep});
    let repaired = json!({"list": ["é"], "map": {"a": 1}, "text": "[1]", "wrong": "{\"a\": 1}", "deep": {"&lt;": ["<b>", "?a=1&copy=2 &nope; éé– ≂̸ &#0; &"]}});
    assert_eq!(
        invoke(&machine, json!([call("a", "echo", args)]), &[])["outputs"]["tool_results"][0]["result"]["data"]["result"],
        repaired
    );
}

#[test]
fn rule_rt_tool_9_a_call_runs_once_and_is_answered_again_after_an_approval() {
    let server = mirror();
    let flow = posting(
        posting(invoking(), "free", &server, json!({})),
        "gated",
        &server,
        json!({"requiresConfirmation": "require"}),
    );
    let machine = Machine::with(&flow);
    let paused =
        invoke(&machine, json!([post("call_a", "free"), post("call_gate", "gated")]), &["--allow", &grant(&server)]);
    assert_eq!(bodies(&server), ["call_a"]);
    let outputs = &machine.resume(id(&paused), json!([true])).json()["outputs"];
    assert_eq!([&outputs["skipped"], &outputs["executed"]], [&json!(["call_a"]), &json!(["call_gate"])]);
    assert_eq!(each(&outputs["tool_messages"], "/tool_call_id"), json!(["call_a", "call_gate"]));
    assert_eq!(bodies(&server), ["call_a", "call_gate"]);
}

#[test]
fn rule_rt_tool_10_executed_any_tells_new_calls_from_repeats_and_malformed_ones() {
    let server = mirror();
    let flow = posting(invoking(), "post", &server, json!({}))
        .node("again", "tool_invoke", json!({}))
        .wire("post:tool", "again:tool");
    let flow = flow.wire("invoke:trigger", "again:trigger").input("same", "again:tool_calls");
    let machine = Machine::with(
        &["executed_any", "ok", "tool_messages"]
            .iter()
            .fold(flow, |flow, port| flow.output(&format!("again_{port}"), &format!("again:{port}"))),
    );
    let run = |calls: Value, same: Value| {
        machine.write("inputs.json", json!({"calls": calls, "same": same}).to_string());
        machine.run(&["--inputs", "inputs.json", "--allow", &grant(&server)]).json()["outputs"].take()
    };
    let unnamed = json!({"name": "post", "args": []});
    let outputs = run(
        json!([post("a", "post"), post("a", "post"), post("b", "missing"), unnamed, unnamed]),
        json!([post("a", "post")]),
    );
    assert_eq!(
        [&outputs["executed"], &outputs["skipped"], &outputs["ok"]],
        [&json!(["a", "b"]), &json!(["a"]), &json!(false)]
    );
    assert_eq!([&outputs["executed_any"], &outputs["again_executed_any"], &outputs["again_ok"]], [true, false, true]);
    assert_eq!(
        (&outputs["again_tool_messages"][0], bodies(&server)),
        (&outputs["tool_messages"][0], vec!["a".into(), String::new(), String::new()])
    );

    let outputs = run(json!(["text", {"name": " "}, {"name": ["post"]}]), json!([unnamed]));
    assert_eq!(
        [&outputs["executed_any"], &outputs["tool_messages"], &outputs["again_executed_any"]],
        [&json!(false), &json!([]), &json!(true)]
    );
}

#[test]
fn rule_rt_gate_5_a_declined_tool_is_a_result_and_an_approved_one_runs_without_asking_the_model_again() {
    for approves in [false, true] {
        let (server, model) =
            (mirror(), ModelServer::saying([Says::call("a", "pay", json!({"body": "12.50"})), Says::text("Done")]));
        let config = json!({"url": server.origin(), "method": "POST", "requiresConfirmation": "require"});
        let machine =
            Machine::with(&with_tool(agent(json!({})), "agent", "pay", "http_request", config)).connected_to(&model);
        let paused = machine.say("Pay", &["--allow", &grant(&server)]);
        assert_eq!(
            [&paused["waiting"][0]["gate"], &paused["waiting"][0]["action"]["body"]],
            [&json!(true), &json!("12.50")]
        );
        assert_eq!(machine.resume(id(&paused), json!([approves])).json()["outputs"]["reply"], "Done");
        let told = model.bodies()[1]["messages"][2]["content"].to_string();
        assert_eq!(
            (model.requests().len(), server.requests().len(), told.contains("confirmation_declined")),
            (2, approves.into(), !approves)
        );
    }
}

#[test]
fn rule_rt_gate_6_a_pause_asks_once_and_no_attempt_is_left_open_or_fails_the_run() {
    let server = MockServer::start(|_| Reply::new(500, ""));
    let machine = Machine::with(&posting(invoking(), "gated", &server, json!({"requiresConfirmation": "require"})));
    let paused = invoke(&machine, json!([post("a", "gated")]), &["--allow", &grant(&server)]);
    let again = machine.resume(id(&paused), json!([])).json();
    assert_eq!(each(&again["waiting"], "/id"), json!([paused["waiting"][0]["id"]]));
    assert_eq!(
        (&again["nodes"]["invoke"]["status"], each(&machine.show(&paused)["called_runs"], "/status")),
        (&json!("interrupted"), json!(["paused"]))
    );
    let ended = machine.resume(id(&paused), json!([true])).json();
    assert_eq!(
        [&ended["status"], &ended["error"], &ended["outputs"]["ok"]],
        [&json!("completed"), &Value::Null, &json!(false)]
    );
    assert_eq!(each(&machine.show(&ended)["called_runs"], "/status"), json!(["failed"]));
}

#[test]
fn a_workflow_and_another_agent_are_tools_and_their_calls_form_a_tree() {
    let model = ModelServer::saying([
        Says::call("a", "expert", json!({"message": "Echo it"})),
        Says::call("b", "echo", json!({"text": "deep"})),
        Says::text("It said deep"),
        Says::text("All done"),
    ]);
    let flow = with_tool(agent(json!({})), "agent", "expert", "agent", json!({}));
    let flow = with_tool(flow, "expert", "echo", "flowdrop_workflow_executor_flowdrop_workflow_echo", json!({}));
    let machine = Machine::with(&flow).connected_to(&model);
    let result = machine
        .write("echo.flow.json", crate::support::echo().set("id", json!("echo")).json().to_string())
        .say("Go", &[]);
    assert_eq!(each(&result["replies"], "/content"), json!(["All done"]), "{result}");
    assert_eq!(each(&model.bodies()[2]["messages"], "/content"), json!(["Echo it", "", "{\"said\":\"deep\"}"]));
    let calls = &machine.calls(&result)["calls"];
    assert_eq!(each(calls, "/name"), json!(["test-model", "expert", "test-model", "echo", "test-model", "test-model"]));
    assert_eq!((each(calls, "/depth"), &result["usage"]["output_tokens"]), (json!([0, 0, 1, 1, 1, 0]), &json!(80)));
}
