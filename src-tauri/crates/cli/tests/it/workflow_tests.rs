//! Saving a run as a test, and replaying it.

use runnel_testkit::{Flow, MockServer, Reply, repository};
use serde_json::{Value, json};

use crate::support::{Machine, echo, fetch, finish, grant, id, mirror, post_each};

pub const TEST: &str = "w.as-it-was.test.json";

impl Machine {
    /// Gives what the file holds, which must fit the published schema.
    #[track_caller]
    pub fn save_test(&self, result: &Value) -> Value {
        let saved = self.runnel(&["runs", "save-test", id(result), "As it was"]);
        assert!(saved.exit == 0 && saved.out.trim_end().ends_with(TEST), "{saved:?} {result}");
        let read = |path| std::fs::read_to_string(path).unwrap().parse::<Value>().unwrap();
        let (test, schema) = (read(self.path(TEST)), read(repository().join("schemas/test.schema.json")));
        jsonschema::validate(&schema, &test).unwrap();
        test
    }

    #[track_caller]
    pub fn passes(&self) {
        let ran = self.runnel(&["test"]);
        assert_eq!(ran.exit, 0, "{}{}", ran.out, ran.err);
    }

    /// With the workflow replaced by this one.
    #[track_caller]
    pub fn differences(&self, flow: &Flow) -> Value {
        let ran = self.write("w.flow.json", flow.json().to_string()).runnel(&["test", "w.flow.json", "--json"]);
        assert_eq!((ran.exit, &ran.json()["status"]), (1, &json!("failed")), "{ran:?}");
        ran.json()["differences"].clone()
    }
}

fn mapper(expression: &str) -> Value {
    json!({"dynamicInputs": [{"name": "x"}], "dynamicOutputs": [{"name": "y", "value": expression}]})
}

/// The input `n` goes to the mapper `first`, and the mapper `label` gives the output.
fn framed(first: &str) -> Flow {
    let ends = Flow::new().node("in", "chat_input", json!({})).node("out", "text_output", json!({}));
    ends.wire("in:message", &format!("{first}:x"))
        .wire("label:y", "out:text")
        .input("n", "in:message")
        .output("label", "out:text")
}

/// Doubles its input, posts that once approved, and labels the response.
fn posting(server: &MockServer, double: &str, label: &str, confirmation: &str) -> Flow {
    framed("double")
        .node("double", "data_mapper", mapper(double))
        .node(
            "post",
            "http_request",
            json!({"url": server.origin(), "method": "POST", "requiresConfirmation": confirmation}),
        )
        .node("label", "data_mapper", mapper(label))
        .wire("double:y", "post:body")
        .wire("post:body", "label:x")
}

fn posted(server: &MockServer) -> Machine {
    let machine = Machine::with(&posting(server, "x * 2", "'got ' ~ x", "require"));
    machine.write("yes.json", "[true]");
    machine.save_test(&machine.run(&["--input", "n=21", "--allow", &grant(server), "--answers", "yes.json"]).json());
    machine
}

#[test]
fn a_saved_run_is_readable_and_replays_with_nothing_sent_or_stored() {
    let server = mirror();
    let machine = posted(&server);
    let test: Value = std::fs::read_to_string(machine.path(TEST)).unwrap().parse().unwrap();
    assert_eq!(
        json!([test["workflow"], test["inputs"], test["answers"][0]["answer"]]),
        json!(["w.flow.json", {"n": "21"}, true])
    );
    assert_eq!(json!([test["replies"][0]["given"]["body"], test["replies"][0]["outputs"]["body"]]), json!([42, "42"]));
    assert_eq!(test["expect"], json!({"status": "completed", "outputs": {"label": "got 42"}}));
    machine.passes();
    assert_eq!((server.requests().len(), machine.runs().len()), (1, 1));
    assert_eq!(machine.runnel(&["validate", ".", "--json"]).out.lines().count(), 1);
}

#[test]
fn a_failure_names_the_first_node_that_differs_and_shows_both_values() {
    let server = mirror();
    let machine = posted(&server);
    let found = machine.differences(&posting(&server, "x * 3", "'got ' ~ x", "require"));
    assert_eq!(
        json!([found[0]["node"], found[0]["changes"]]),
        json!(["double", [{"path": "y", "expected": "42", "actual": "63"}]])
    );
    assert_eq!(json!([found[1]["node"], found[1]["changes"][0]["path"], found[2]]), json!(["post", "body", null]));

    let found = machine.differences(&posting(&server, "x * 2", "'had ' ~ x", "require"));
    assert_eq!(json!([found[0]["node"], found[1]["changes"][0]["path"]]), json!(["label", "outputs.label"]));
    let said = machine.runnel(&["test"]).out;
    assert!(said.contains("First differs at label") && said.contains("got      \"had 42\""), "{said}");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn an_approval_that_is_gone_and_a_call_that_is_new_or_gone_each_fail() {
    let server = mirror();
    let (machine, same) = (posted(&server), || posting(&server, "x * 2", "'got ' ~ x", "require"));
    let first = |flow: &Flow| {
        let found = machine.differences(flow);
        format!("{}: {}", found[0]["node"].as_str().unwrap(), found[0]["message"].as_str().unwrap())
    };
    assert!(first(&posting(&server, "x * 2", "'got ' ~ x", "waive")).starts_with("post: It did not ask"));
    let more =
        same().node("more", "http_request", json!({"url": server.origin()})).wire("label:trigger", "more:trigger");
    assert_eq!(first(&more), "more: It reaches outside, and the test has no reply for it.");
    let asking = same().node("ask", "confirmation", json!({"message": "Sure?"})).wire("label:trigger", "ask:trigger");
    assert_eq!(first(&asking), "ask: It asks \"Sure?\", and the test has no answer.");
    let without = framed("label").node("label", "data_mapper", mapper("'got 42'"));
    assert!(first(&without).starts_with("post: It did not"), "{}", first(&without));
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_workflow_that_is_rebuilt_to_do_the_same_still_passes() {
    let server = mirror();
    let machine = posted(&server);
    let rebuilt = framed("double")
        .node("label", "data_mapper", mapper("'got ' ~ x"))
        .node(
            "post",
            "http_request",
            json!({"url": server.origin(), "method": "POST", "requiresConfirmation": "require"}),
        )
        .node("less", "data_mapper", mapper("x - 1"))
        .node("double", "data_mapper", mapper("x * 2 + 1"))
        .wire("double:y", "less:x")
        .wire("less:y", "post:body")
        .wire("post:body", "label:x");
    machine.write("w.flow.json", rebuilt.json().to_string()).passes();
}

#[test]
fn updating_keeps_the_replies_and_the_wildcards_and_invents_no_reply() {
    let server = mirror();
    let machine = posted(&server);
    let read = || std::fs::read_to_string(machine.path(TEST)).unwrap().parse::<Value>().unwrap();
    let mut test = read();
    test["replies"][0]["given"]["url"] = json!("<any>");
    let changed = posting(&mirror(), "x * 3", "'had ' ~ x", "require");
    machine.write(TEST, test.to_string()).write("w.flow.json", changed.json().to_string());
    assert_eq!(machine.runnel(&["test", "--update", "--json"]).json()["status"], "updated");
    let (test, given) = (read(), read()["replies"][0]["given"].clone());
    assert_eq!(
        json!([given["url"], given["body"], test["expect"]["outputs"]]),
        json!(["<any>", 63, {"label": "had 42"}])
    );
    machine.passes();

    machine
        .write("w.flow.json", changed.node("more", "http_request", json!({"url": server.origin()})).json().to_string());
    let refused = machine.runnel(&["test", "--update"]);
    assert!(refused.exit == 1 && refused.out.contains("At more:") && read() == test, "{refused:?}");
}

#[test]
fn each_round_and_each_called_run_has_its_own_reply() {
    let server = mirror();
    let outer = |items: Value| {
        let config =
            json!({"workflow_id": "inner", "items": items, "concurrency": 4, "input_name": "items", "rate": 50});
        Flow::new().node("batch", "run_for_each", config).output("results", "batch:results")
    };
    let machine = Machine::with(&outer(json!([["a", "b"], ["c", "d"], ["e"]])));
    machine.write("inner.flow.json", post_each(&server.origin()).set("id", json!("inner")).json().to_string());
    let test = machine.save_test(&machine.run(&["--allow", &grant(&server)]).json());
    let sent: Vec<_> = test["replies"].as_array().unwrap().iter().map(|reply| reply["given"]["body"].clone()).collect();
    assert_eq!(sent, ["a", "b", "c", "d", "e"]);
    let found = machine.differences(&outer(json!([["a", "b"], ["c", "X"], ["e"]])));
    assert_eq!(
        json!([found[0]["place"], found[1]["place"]]),
        json!(["each, round 2, in batch[1]", "post, round 2, in batch[1]"])
    );
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn the_clock_and_chance_replay_and_an_edit_to_their_node_is_not_hidden() {
    let flow = |word: &str| {
        let code = format!("return ['{word}', Date.now(), new Date().toISOString(), Math.random()];");
        Flow::new().node("js", "javascript", json!({"code": code})).output("drawn", "js:result")
    };
    let machine = Machine::with(&flow("old"));
    let result = machine.run(&[]).json();
    assert_eq!(machine.save_test(&result)["expect"]["outputs"], result["outputs"]);
    machine.passes();
    assert_eq!(machine.differences(&flow("new"))[0]["changes"][0]["actual"], "\"new\"");
    assert_eq!(machine.runnel(&["test", "--update"]).exit, 0);
    machine.passes();
}

#[test]
fn a_test_written_by_hand_waits_for_no_timer() {
    let flow = echo().node("wait", "delay", json!({"value": 1, "unit": "days"})).wire("wait:trigger", "out:trigger");
    let test = json!({"runnel_test": 1, "name": "By hand", "workflow": "w.flow.json", "inputs": {"text": "hi"}, "expect": {"status": "completed", "outputs": {"said": "hi"}}});
    Machine::with(&flow).write(TEST, test.to_string()).passes();
}

#[test]
fn no_secret_key_or_cookie_gets_into_the_file_and_none_is_needed_to_replay() {
    let [stored, pasted, issued] = ["stored marker", "ghp_a1b2c3d4e5f6a7b8c9d0", "z9y8x7w6v5u4t3s2r1"];
    let server = MockServer::start(move |request| {
        let echo = json!({"access_token": issued, "echo": [request.header("x-key"), request.header("x-pasted")]});
        Reply::json(&echo).header("set-cookie", "session=cookie-marker; Path=/")
    });
    let flow = fetch(&server.origin(), json!({"headers": {"X-Key": "${{ secrets.key }}", "X-Pasted": pasted}}))
        .node("use", "data_mapper", mapper("'Bearer ' ~ x['access_token']"))
        .node("post", "http_request", json!({"url": server.origin(), "method": "POST"}))
        .wire("get:json", "use:x")
        .wire("use:y", "post:body")
        .output("headers", "get:headers");
    let machine = Machine::with(&flow);
    let mut run =
        machine.command(&["run", "w.flow.json", "--json", "--allow", &grant(&server), "--allow", "secret:key"]);
    let result =
        finish(run.env("RUNNEL_SECRET_KEY", stored).stdout(std::process::Stdio::piped()).spawn().unwrap()).json();
    let test = machine.save_test(&result);
    assert_eq!(test["replies"][1]["given"]["body"], "Bearer <secret>");
    assert!(
        [stored, pasted, issued, "cookie-marker"].iter().all(|marker| !test.to_string().contains(marker)),
        "{test:#}"
    );
    machine.passes();
}

#[test]
fn a_file_is_neither_read_nor_written_and_the_test_holds_no_folder() {
    let flow = Flow::new()
        .node("read", "read_table", json!({}))
        .node("write", "write_table", json!({"path": "out/copy.csv"}))
        .wire("read:rows", "write:rows");
    let machine =
        Machine::with(&flow.input("file", "read:path").output("rows", "read:rows").output("to", "write:path"));
    machine.write("in.csv", "id\n7615917337495251231\n");
    let test = machine.save_test(&machine.run(&["--input", "file=in.csv", "--allow", "write:out"]).json());
    assert!(
        test["inputs"]["file"] == "in.csv" && !test.to_string().contains(machine.path("").to_str().unwrap()),
        "{test:#}"
    );
    std::fs::remove_file(machine.path("in.csv")).and_then(|()| std::fs::remove_dir_all(machine.path("out"))).unwrap();
    machine.passes();
    assert!(!machine.path("out").exists());
}

#[test]
fn a_failed_run_and_one_that_continues_it_can_each_be_saved() {
    let server = mirror();
    let flow = |last: &str| {
        let flow = posting(&server, "x * 2", last, "require");
        flow.node("ask", "confirmation", json!({"message": "?"})).wire("ask:True", "double:trigger")
    };
    let machine = Machine::with(&flow("1 / 0"));
    machine.write("yes.json", "[true, true]");
    let failed = machine.run(&["--input", "n=1", "--allow", &grant(&server), "--answers", "yes.json"]).json();
    assert_eq!(machine.save_test(&failed)["expect"]["error"]["node"], "label");
    assert_eq!(machine.differences(&flow("x"))[0]["node"], "label");

    let continued = machine.run(&["--continue", id(&failed)]).json();
    let again = machine.runnel(&["runs", "save-test", id(&continued), "as it was!"]);
    assert!(again.exit == 2 && again.err.contains("of that name already"), "{again:?}");
    std::fs::remove_file(machine.path(TEST)).unwrap();
    assert_eq!(machine.save_test(&continued)["expect"]["outputs"], json!({"label": "2"}));
    machine.passes();
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_workflow_with_no_declared_output_is_held_to_its_last_nodes() {
    let flow = |expression| Flow::new().node("sum", "data_mapper", mapper(expression));
    let machine = Machine::with(&flow("1 + 1"));
    assert_eq!(machine.save_test(&machine.run(&[]).json())["expect"]["outputs"]["sum.y"], 2);
    assert_eq!(machine.differences(&flow("1 + 2"))[0]["node"], "sum");
}

#[test]
fn a_faulty_test_is_an_error_that_names_its_cause_and_junit_holds_text_as_text() {
    let machine = Machine::with(&echo());
    let test = |name: &str, expect: Value| json!({"runnel_test": 1, "name": name, "workflow": "w.flow.json", "inputs": {"text": "]]><&\u{1}"}, "expect": expect});
    machine.write("a.test.json", format!("\u{feff}{}", test("<good> & \"fine\"", json!({"status": "completed"}))));
    machine.write("b.test.json", test("Wrong", json!({"status": "completed", "outputs": {"said": 1}})).to_string());
    machine.write("c.test.json", test("Mistyped", json!({"status": "completed", "output": {}})).to_string());
    machine
        .write("d.test.json", r#"{"runnel_test": 2, "steps": []}"#)
        .write("e.test.json", "{\"runnel_test\": 1,\n oops");
    let ran = machine.write("another-tools.test.json", "{}").runnel(&["test", "--junit", "report.xml"]);
    for cause in ["unknown field `output`", "another version", "line 2", "1 of 5 tests passed"] {
        assert!(ran.exit == 1 && ran.out.contains(cause), "{cause}: {ran:?}");
    }
    let xml = std::fs::read_to_string(machine.path("report.xml")).unwrap();
    let report = roxmltree::Document::parse(&xml).unwrap();
    let named = |tag| report.descendants().find(|node| node.has_tag_name(tag)).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|count| named("testsuite").attribute(count).unwrap()),
        ["5", "1", "3"]
    );
    assert_eq!(named("testcase").attribute("name"), Some("<good> & \"fine\""));
    assert!(named("failure").text().unwrap().contains("]]><&"));
    assert_eq!(Machine::with(&echo()).runnel(&["test"]).exit, 2);
}

#[test]
fn a_run_that_has_not_ended_is_not_saved() {
    let machine = Machine::with(&Flow::new().node("ask", "confirmation", json!({"message": "?"})));
    let ran = machine.runnel(&["runs", "save-test", id(&machine.run(&[]).json()), "Early"]);
    assert!(ran.exit == 2 && ran.err.contains("neither completed nor failed"), "{ran:?}");
}

#[test]
fn every_bundled_example_has_a_test_that_passes() {
    let (machine, examples) = (Machine::new(), repository().join("examples"));
    let checked = machine.runnel(&["validate", examples.to_str().unwrap(), "--json"]).out;
    assert!(checked.lines().count() >= 13);
    for line in checked.lines() {
        let ran = machine.runnel(&["test", line.parse::<Value>().unwrap()["file"].as_str().unwrap()]);
        assert_eq!(ran.exit, 0, "{}{}", ran.out, ran.err);
    }
}

#[test]
fn a_workflow_started_in_the_background_is_replaced_whole() {
    let server = mirror();
    let start = json!({"workflow_id": "inner", "execution_mode": "job_async", "input_data": {"items": ["a"]}});
    let flow =
        Flow::new().node("start", "workflow_executor", start).node("get", "workflow_results_retriever", json!({}));
    let machine = Machine::with(&flow.wire("start:session_id", "get:session_id").output("got", "get:outputs"));
    machine.write("inner.flow.json", post_each(&server.origin()).set("id", json!("inner")).json().to_string());
    let test = machine.save_test(&machine.run(&["--allow", &grant(&server)]).json());
    assert_eq!(json!([test["replies"][0]["node"], test["replies"][1]["node"]]), json!(["start", "get"]));
    assert_eq!(test["expect"]["outputs"], json!({"got": {"results": ["a"]}}));
    machine.passes();
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_seeded_node_becomes_a_reply() {
    let flow = |value: &str| {
        let flow = Flow::new().node("label", "data_mapper", mapper(value)).node(
            "ask",
            "confirmation",
            json!({"message": "?"}),
        );
        let flow = flow.node("out", "text_output", json!({})).wire("label:trigger", "ask:trigger");
        flow.wire("label:y", "out:text").output("label", "out:text")
    };
    let machine = Machine::with(&flow("'seeded'"));
    let snapshot = machine.runnel(&["runs", "snapshot", id(&machine.run(&[]).json())]).out;
    machine
        .write("w.flow.json", flow("'own'").json().to_string())
        .write("s.json", snapshot)
        .write("yes.json", "[true]");
    let test = machine.save_test(&machine.run(&["--snapshot", "s.json", "--answers", "yes.json"]).json());
    assert_eq!(json!([test["replies"][0]["node"], test["expect"]["outputs"]]), json!(["label", {"label": "seeded"}]));
    machine.passes();
}
