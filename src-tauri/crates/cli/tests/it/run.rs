use std::sync::Barrier;

use runnel_testkit::{Flow, MockServer, Reply};
use serde_json::json;

use crate::support::{Machine, echo, fetch, grant, mirror};

const STRATEGIES: [&str; 4] = ["synchronous", "synchronous_pipeline", "asynchronous", "stategraph"];

fn mapper(outputs: serde_json::Value) -> serde_json::Value {
    json!({"dynamicInputs": [{"name": "x"}], "dynamicOutputs": outputs})
}

#[test]
fn a_run_prints_its_result_and_can_be_read_back_by_another_process() {
    let machine = Machine::with(&echo());
    let ran = machine.run(&["--input", "text=a=b"]);
    let result = ran.json();
    assert_eq!((ran.exit, ran.err.as_str()), (0, ""));
    assert_eq!(
        json!([result["status"], result["outputs"], result["error"], result["waiting"]]),
        json!(["completed", {"said": "a=b"}, null, []])
    );
    assert_eq!(
        json!([result["nodes"]["out"]["status"], result["nodes"]["out"]["executions"]]),
        json!(["completed", 1])
    );

    assert_eq!(machine.runnel(&["run", "w.flow.json", "--message", "second"]).out, "second\n");
    let runs = machine.runs();
    assert_eq!((runs.len(), &runs[1]["run_id"]), (2, &result["run_id"]));
    let out = &machine.show(&result)["nodes"]["out"];
    assert_eq!(
        [&out["inputs"]["message"], &out["inputs"]["format"], &out["outputs"]["message"]],
        ["a=b", "text", "a=b"]
    );
    assert_eq!(machine.runnel(&["runs", "show", "nope"]).exit, 2);
}

#[test]
fn an_input_is_read_as_its_declared_type_and_stays_exact() {
    let flow = Flow::new().node("in", "chat_input", json!({})).input("id", "in:messageId").input("text", "in:message");
    let machine = Machine::with(
        &flow
            .input("list", "in:history")
            .output("id", "in:messageId")
            .output("text", "in:message")
            .output("list", "in:history"),
    );
    machine.write("in.json", r#"{"text": "replaced", "list": [1]}"#);
    let ran = machine.run(&["--inputs", "in.json", "--input", "id=7615917337495251231", "--input", "text=007"]);
    assert!(ran.out.contains(r#""outputs":{"id":7615917337495251231,"text":"007","list":[1]}"#), "{ran:?}");
}

#[test]
fn bad_inputs_are_refused_before_anything_is_stored() {
    let machine = Machine::with(&echo().input("id", "in:messageId"));
    let cases = [
        (&["--input", "txet=a"][..], "did you mean \"text\""),
        (&[], "\"text\" is missing"),
        (&["--input", "text=a", "--input", "id=five"], "must be a number"),
        (&["--input", "text"], "NAME=VALUE"),
        (&["--allow", "net:localhost"], "a host and a port"),
        (&["--strategy", "fast"], "not a strategy"),
        (&["--inputs", "none.json"], "no such file"),
    ];
    for (options, cause) in cases {
        let ran = machine.run(options);
        assert!(ran.exit == 2 && ran.err.contains(cause), "{ran:?}");
    }
    assert_eq!(machine.runs().len(), 0);
}

#[test]
fn rule_val_launch_every_error_is_listed_and_nothing_starts() {
    let server = MockServer::start(|_| Reply::new(200, ""));
    let machine =
        Machine::with(&fetch(&server.origin(), json!({})).node("x", "nope", json!({})).wire("get:body", "gone:in"));
    let ran = machine.run(&["--allow", &grant(&server)]);
    let codes: Vec<_> =
        ran.json()["diagnostics"].as_array().unwrap().iter().map(|found| found["code"].clone()).collect();
    assert_eq!((ran.exit, json!(codes)), (1, json!(["R9_NODE_TYPE_UNKNOWN", "R8_EDGE_TARGET_MISSING"])));
    assert_eq!((server.requests().len(), machine.runs().len()), (0, 0));
}

#[test]
fn rule_man_17_a_produced_null_is_returned_and_an_absent_output_is_not() {
    let flow = Flow::new()
        .node("gate", "boolean_gateway", json!({}))
        .node("find", "data_extractor", json!({"path": "$.x"}))
        .node("unreached", "text_input", json!({}))
        .wire("gate:True", "unreached:trigger");
    let result = Machine::with(&flow.output("found", "find:data").output("other", "unreached:text")).run(&[]).json();
    assert_eq!((&result["outputs"], &result["missing_outputs"]), (&json!({"found": null}), &json!(["other"])));
}

#[test]
fn rule_man_19_a_workflow_declared_asynchronous_cannot_be_waited_for() {
    let machine = Machine::with(&echo().set("metadata", json!({"runnel": {"settings": {"strategy": "asynchronous"}}})));
    let ran = machine.run(&["--input", "text=a"]);
    assert!(ran.exit == 2 && ran.err.contains("cannot be waited for") && machine.runs().is_empty(), "{ran:?}");
    assert_eq!(machine.run(&["--input", "text=a", "--strategy", "stategraph"]).exit, 0);
}

#[test]
fn rule_br_7_an_unreached_node_is_skipped_and_says_why() {
    let flow = Flow::new().node("gate", "boolean_gateway", json!({})).node("a", "text_input", json!({})).node(
        "b",
        "text_output",
        json!({}),
    );
    let machine = Machine::with(&flow.wire("gate:True", "a:trigger").wire("a:text", "b:text"));
    let result = machine.run(&[]).json();
    assert_eq!(
        json!([result["status"], result["skipped_node_ids"], result["nodes_skipped"]]),
        json!(["completed", ["a", "b"], 2])
    );
    let b = &machine.show(&result)["nodes"]["b"];
    assert_eq!(json!([b["status"], b["executions"], b["skip_reason"]]), json!(["skipped", 0, "branch_not_active"]));
    let why = r#"It waits for "a", which did not run. That is because "a" waits for the branch "True" of "gate", which chose "False"."#;
    assert_eq!(b["why_not_run"], why);
}

#[test]
fn rule_err_13_every_strategy_hands_the_handler_the_same_envelope() {
    let mut failing = mapper(json!([{"name": "y", "value": "1 / 0"}]));
    let unrouted = Machine::with(&Flow::new().node("boom", "data_mapper", failing.clone()));
    failing["ports"] = json!({"outputs": [{"id": "error", "exposed": true}]});
    let flow = Flow::new().node("boom", "data_mapper", failing).node("handler", "data_extractor", json!({"path": ""}));
    let routed = Machine::with(&flow.wire("boom:error", "handler:data").output("got", "handler:data"));
    for strategy in STRATEGIES {
        let failed = unrouted.run(&["--strategy", strategy]);
        let error = failed.json()["error"].clone();
        assert_eq!((failed.exit, &failed.json()["status"], &error["node_id"]), (1, &json!("failed"), &json!("boom")));
        let handled = routed.run(&["--strategy", strategy]);
        let mut got = handled.json()["outputs"]["got"].clone();
        got.as_object_mut().unwrap().remove("details");
        assert_eq!(
            (handled.exit, got),
            (0, json!({"message": error["message"], "code": error["code"], "node_id": "boom", "retryable": false}))
        );
    }
}

#[test]
fn a_private_address_needs_a_grant() {
    let server = MockServer::start(|_| Reply::new(200, "hello"));
    let machine = Machine::with(&fetch(&server.origin(), json!({})));
    for options in [&[][..], &["--allow", "net:127.0.0.1:1"]] {
        let ran = machine.runnel(&[&["run", "w.flow.json"], options].concat());
        assert!(ran.exit == 1 && ran.err.contains(&format!("--allow {}", grant(&server))), "{ran:?}");
    }
    assert_eq!(server.requests().len(), 0);
    assert_eq!(machine.run(&["--allow", &grant(&server)]).json()["outputs"]["body"], "hello");
}

#[test]
fn the_requests_of_one_pass_wait_together() {
    let both = Barrier::new(2);
    let server = MockServer::start(move |_| {
        both.wait();
        Reply::new(200, "")
    });
    let flow = fetch(&server.origin(), json!({"timeout": 20})).node(
        "other",
        "http_request",
        json!({"url": server.origin(), "timeout": 20}),
    );
    assert_eq!(Machine::with(&flow).run(&["--allow", &grant(&server)]).json()["status"], "completed");
}

#[test]
fn a_value_that_is_passed_on_is_stored_once() {
    let flow = (0..40).fold(echo(), |flow, n| {
        let from = if n == 0 { "out:message".to_owned() } else { format!("n{}:message", n - 1) };
        flow.node(&format!("n{n}"), "chat_output", json!({})).wire(&from, &format!("n{n}:message"))
    });
    let machine = Machine::with(&flow.output("last", "n39:message"));
    let text = "é".repeat(500_000);
    machine.write("in.json", json!({"text": text}).to_string());
    assert!(machine.run(&["--inputs", "in.json"]).json()["outputs"]["last"] == text);
    let stored: u64 =
        machine.path("home").read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(stored < 3 * text.len() as u64, "{stored}");
}

#[test]
fn processes_that_start_together_share_one_new_database() {
    let machine = Machine::with(&echo());
    let start = |_| {
        machine
            .command(&["run", "w.flow.json", "--input", "text="])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    let processes: Vec<_> = (0..8).map(start).collect();
    assert!(processes.into_iter().all(|mut process| process.wait().unwrap().success()));
    assert_eq!(machine.runs().len(), 8);
}

#[test]
fn rule_err_6_a_number_that_json_cannot_hold_fails_its_node_and_names_the_leaf() {
    let mapper = json!({"dynamicOutputs": [{"name": "y", "value": "{a: [1, 10.0 ** 400]}"}]});
    let shaper = json!({"data": {}, "engine": "expression_language", "mapping": {"b": ["1", "[0 * 10.0 ** 400]"]}});
    for (node_type, mut config, path) in [("data_mapper", mapper, "y.a.1"), ("data_shaper", shaper, "data.b.1.0")] {
        config["ports"] = json!({"outputs": [{"id": "error", "exposed": true}]});
        let flow = Flow::new().node("sum", node_type, config);
        let error = &Machine::with(&flow).run(&[]).json()["error"];
        let message = error["message"].as_str().unwrap();
        assert!(["\"sum\"", node_type, path, "float"].iter().all(|part| message.contains(part)), "{error}");

        let routed = flow.node("caught", "text_output", json!({})).wire("sum:error", "caught:text");
        let envelope = Machine::with(&routed.output("error", "sum:error")).run(&[]).json();
        assert_eq!(envelope["outputs"]["error"]["retryable"], false, "{envelope}");
    }
}

#[test]
fn a_null_row_sends_no_request_to_an_unfilled_address() {
    let server = mirror();
    let flow = Flow::new()
        .node("each", "foreach", json!({}))
        .node("delete", "http_request", json!({"url": server.url("/customers/{id}"), "method": "DELETE"}))
        .wire("each:current_item", "delete:values")
        .wire("delete:body", "each:loop_back")
        .input("rows", "each:items");
    let result = Machine::with(&flow).run(&["--allow", &grant(&server), "--input", r#"rows=[{"id": 7}, null]"#]).json();
    assert_eq!(result["error"]["code"], "INVALID_REQUEST", "{result}");
    assert_eq!(server.requests().into_iter().map(|request| request.target).collect::<Vec<_>>(), ["/customers/7"]);
}
