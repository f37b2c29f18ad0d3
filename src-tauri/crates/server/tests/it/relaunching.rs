//! A saved workflow is checked and compiled once for many runs. Whatever that rested on, a change to it shows at once.

use runnel_service::Strategy;

use crate::support::*;

fn saying(words: &str) -> Flow {
    Flow::new().node("say", "text_input", json!({"defaultValue": words})).output("said", "say:text")
}

fn run(api: &Api, inputs: Value) -> Value {
    api.post("workflow/test/run", json!({"inputs": inputs, "wait": true})).data()
}

#[test]
fn a_version_that_another_process_saves_is_the_next_to_run() {
    let api = Api::having(&saying("old"));
    let other = api.second();
    assert_eq!([(); 2].map(|()| run(&api, json!({}))["outputs"]["said"].clone()), ["old", "old"]);
    other.put("workflows/test", saying("new").json()).data();
    assert_eq!(run(&api, json!({}))["outputs"]["said"], "new");
    other.delete("workflows/test");
    assert_eq!(api.post("workflow/test/run", json!({})).status, 404);
}

#[test]
fn a_change_to_a_workflow_that_is_called_reaches_its_caller() {
    let (api, called) = (Api::start(), |words| saying(words).set("id", json!("called")));
    api.save(&called("old"));
    let call = Flow::new().node("call", "flowdrop_workflow_executor_flowdrop_workflow_called", json!({}));
    api.save(&call.output("heard", "call:said"));
    assert_eq!([(); 2].map(|()| run(&api, json!({}))["outputs"]["heard"].clone()), ["old", "old"]);
    api.second().put("workflows/called", called("new").json()).data();
    assert_eq!(run(&api, json!({}))["outputs"]["heard"], "new");
    api.sql("UPDATE workflows SET deleted_at = 1 WHERE id = 'called'");
    assert!((400..500).contains(&api.post("workflow/test/run", json!({})).status));
}

#[test]
fn a_gate_that_is_tightened_stands_before_the_next_run() {
    let (api, server) = (Api::start(), MockServer::start(|_| Reply::new(200, "ok")));
    api.save(&posting(&server));
    api.grant(&server);
    assert_eq!([(); 2].map(|()| run(&api, json!({}))["status"].clone()), ["completed", "completed"]);
    api.second()
        .put("node-types/http_request", json!({"confirmation": {"author_controls": [], "policy": "ask"}}))
        .data();
    assert_eq!(run(&api, json!({}))["status"], "paused");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn an_input_replaces_a_setting_that_an_earlier_run_took_as_fixed() {
    let config = json!({"template": "as set", "ports": {"inputs": [{"id": "template", "exposed": true}]}});
    let flow = Flow::new().node("write", "prompt_template", config).input("template", "write:template");
    let (api, open) = (Api::start(), json!({"connectable": true, "configurable": true}));
    api.put("node-types/prompt_template", json!({"parameters": {"template": open}})).data();
    api.save(&flow.output("written", "write:prompt"));
    let inputs = [json!({}), json!({"template": "{{ 1 + 1 }}"}), json!({"template": "{{ 2 + 2 }}"}), json!({})];
    assert_eq!(inputs.map(|inputs| run(&api, inputs)["outputs"]["written"].clone()), ["as set", "2", "4", "as set"]);
}

#[test]
fn each_trigger_of_a_workflow_runs_its_own_branch() {
    let branch = |flow: Flow, name: &str| {
        let say = format!("say_{name}");
        flow.node(name, "on_webhook", json!({"waits": true}))
            .node(&say, "text_input", json!({"defaultValue": name}))
            .wire(&format!("{name}:trigger"), &format!("{say}:trigger"))
            .output(name, &format!("{say}:text"))
    };
    let api = Api::having(&branch(branch(Flow::new(), "a"), "b"));
    for name in ["a", "b", "a", "b"] {
        api.switch_on(name);
        assert_eq!(api.post(&format!("webhooks/test/{name}"), json!({})).data()["outputs"], json!({name: name}));
    }
}

#[test]
fn a_run_that_is_waited_for_tells_how_long_it_took_with_its_last_commit() {
    let api = Api::having(&saying("hello"));
    let told = api.post("workflow/test/run", json!({"wait": true, "strategy": Strategy::Synchronous.id()})).data();
    let before_the_commit: i64 = api.database().query_row("SELECT duration FROM runs", [], |row| row.get(0)).unwrap();
    assert!(told["duration_ms"].as_f64().unwrap() > before_the_commit as f64 / 1000.0, "{told}");
}
