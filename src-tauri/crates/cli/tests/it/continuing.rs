use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use runnel_testkit::{Flow, MockServer, Reply};
use serde_json::json;

use crate::support::{HeldServer, Machine, bodies, finish, grant, id, mirror, post_each};

/// Refuses the body `bad` until it is mended.
fn fussy() -> (MockServer, Arc<AtomicBool>) {
    let mended = Arc::new(AtomicBool::new(false));
    let is_mended = mended.clone();
    let answer = move |request: &runnel_testkit::Request| {
        Reply::new(
            if request.body == b"bad" && !is_mended.load(Ordering::SeqCst) { 400 } else { 200 },
            request.body.clone(),
        )
    };
    (MockServer::start(answer), mended)
}

#[test]
fn continuing_pays_again_only_for_what_failed_or_was_edited() {
    let server = mirror();
    let flow = |edited: &str, path: &str| {
        let post = |body| json!({"url": server.origin(), "method": "POST", "body": body});
        let flow = Flow::new().node("kept", "http_request", post("kept")).node("edited", "http_request", post(edited));
        let flow = flow.node("ask", "confirmation", json!({"message": "?"})).node(
            "last",
            "data_mapper",
            json!({"dynamicOutputs": [{"name": "y", "value": path}]}),
        );
        flow.wire("kept:trigger", "edited:trigger")
            .wire("edited:trigger", "ask:trigger")
            .wire("ask:True", "last:trigger")
    };
    let machine = Machine::with(&flow("old", "1 / 0"));
    let failed = machine.write("yes.json", "[true]").run(&["--allow", &grant(&server), "--answers", "yes.json"]).json();
    assert_eq!(failed["status"], "failed");

    let linked =
        machine.write("w.flow.json", flow("new", "1").json().to_string()).run(&["--continue", id(&failed)]).json();
    assert_eq!(
        (&linked["status"], bodies(&server)),
        (&json!("completed"), ["kept", "old", "new"].map(String::from).to_vec())
    );
    let shown = machine.show(&linked);
    assert_eq!(
        (&shown["continues"], ["kept", "edited", "ask"].map(|node| shown["nodes"][node]["reused"] == true)),
        (&failed["run_id"], [true, false, true])
    );
}

#[test]
fn a_loop_goes_on_from_the_item_that_failed_however_often_it_is_continued() {
    let (server, mended) = fussy();
    let machine = Machine::with(&post_each(&server.origin()));
    let first = machine.run(&["--input", r#"items=["a", "a", "bad", "a"]"#, "--allow", &grant(&server)]).json();
    let second = machine.run(&["--continue", id(&first)]).json();
    mended.store(true, Ordering::SeqCst);
    assert_eq!(machine.run(&["--continue", id(&second)]).json()["outputs"]["results"], json!(["a", "a", "bad", "a"]));
    assert_eq!(bodies(&server), ["a", "a", "bad", "bad", "bad", "a"]);
}

#[test]
fn a_called_workflow_is_continued_too() {
    let (server, mended) = fussy();
    let outer =
        Flow::new().node("sub", "flowdrop_workflow_executor_flowdrop_workflow_inner", json!({"items": ["a", "bad"]}));
    let machine = Machine::with(&outer);
    machine.write("inner.flow.json", post_each(&server.origin()).set("id", json!("inner")).json().to_string());
    let failed = machine.run(&["--allow", &grant(&server)]).json();
    mended.store(true, Ordering::SeqCst);
    assert_eq!(machine.run(&["--continue", id(&failed)]).exit, 0);
    assert_eq!(bodies(&server), ["a", "bad", "bad"]);
}

#[test]
fn an_effect_that_was_stopped_in_flight_is_asked_about() {
    let HeldServer { server, arrived, let_go } = HeldServer::start();
    let machine = Machine::with(&post_each(&server.origin()));
    let process = machine.start(&["run", "w.flow.json", "--json", "--input", "items=[1]", "--allow", &grant(&server)]);
    arrived.recv().unwrap();
    let running = machine.runs().remove(0);
    assert!(machine.run(&["--continue", id(&running)]).err.contains("has not ended"));
    machine.runnel(&["stop", id(&running)]);
    finish(process);
    drop(let_go);
    let linked = machine.run(&["--continue", id(&running)]).json();
    assert_eq!((&linked["waiting"][0]["type"], server.requests().len()), (&json!("in_doubt"), 1));
}
