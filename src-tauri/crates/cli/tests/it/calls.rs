use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use runnel_testkit::{Flow, MockServer, Reply};
use serde_json::{Value, json};

use crate::support::{HeldServer, Machine, bodies, grant, id, mirror};

const INNER: &str = "flowdrop_workflow_executor_flowdrop_workflow_inner";

/// Posts its input `item`, and gives the response as `reply`.
fn poster(server: &MockServer) -> Flow {
    let flow = Flow::new().set("id", json!("inner")).node(
        "post",
        "http_request",
        json!({"url": server.origin(), "method": "POST"}),
    );
    flow.input("item", "post:body").output("reply", "post:body")
}

fn for_each(items: Value, concurrency: u32) -> Flow {
    let config = json!({"workflow_id": "inner", "items": items, "concurrency": concurrency});
    Flow::new().node("all", "run_for_each", config).output("results", "all:results").output("failed", "all:failed")
}

fn machine(outer: &Flow, inner: &Flow) -> Machine {
    let machine = Machine::with(outer);
    machine.write("inner.flow.json", inner.json().to_string());
    machine
}

#[test]
fn a_workflow_is_a_node_with_its_declared_ports_and_is_listed_under_its_caller() {
    let server = mirror();
    let machine =
        machine(&Flow::new().node("sub", INNER, json!({"item": "hi"})).output("got", "sub:reply"), &poster(&server));
    let result = machine.run(&["--allow", &grant(&server)]).json();
    assert_eq!((&result["outputs"], machine.runs().len()), (&json!({"got": "hi"}), 1));
    let called = machine.show(&machine.show(&result)["called_runs"][0]);
    assert_eq!([&called["parent_id"], &called["nodes"]["post"]["inputs"]["body"]], [&result["run_id"], &json!("hi")]);

    let failed = machine.run(&[]).json();
    assert_eq!(json!([failed["error"]["node_id"], failed["error"]["grant"]]), json!(["sub", grant(&server)]));
}

#[test]
fn a_call_that_is_missing_broken_or_endless_is_refused_before_the_run() {
    let outer = for_each(json!([1]), 1);
    let refusal = |machine: Machine| machine.run(&[]).json()["diagnostics"][0]["message"].as_str().unwrap().to_owned();
    assert!(refusal(Machine::with(&outer)).contains("neither beside this file nor saved"));
    let inner = Flow::new().set("id", json!("inner"));
    assert!(refusal(machine(&outer, &inner.clone().node("x", "nope", json!({})))).contains("which has errors"));
    let back = inner.node("back", "workflow_executor", json!({"workflow_id": "test"}));
    assert!(refusal(machine(&outer, &back)).contains("test → inner → test"));
}

#[test]
fn run_for_each_keeps_the_order_the_limit_and_the_failures_apart() {
    let (busy, most, three) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)), Barrier::new(3));
    let seen = most.clone();
    let server = MockServer::start(move |request| {
        seen.fetch_max(busy.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        three.wait();
        busy.fetch_sub(1, Ordering::SeqCst);
        Reply::new(if request.body == b"bad" { 400 } else { 200 }, request.body.clone())
    });
    let machine = machine(&for_each(json!(["a", "b", "bad", "c", "d", "e"]), 3), &poster(&server));
    let outputs = machine.run(&["--allow", &grant(&server)]).json()["outputs"].clone();
    assert_eq!(
        outputs["results"],
        ["a", "b", "c", "d", "e"].map(|reply| json!({"reply": reply})).into_iter().collect::<Value>()
    );
    assert_eq!(
        (json!([outputs["failed"][0]["index"], outputs["failed"][0]["item"]]), most.load(Ordering::SeqCst)),
        (json!([2, "bad"]), 3)
    );
    let plans: i64 = machine.database().query_row("SELECT count(*) FROM plans", [], |row| row.get(0)).unwrap();
    assert_eq!((plans, machine.runs().len()), (2, 1));
}

#[test]
fn a_called_workflows_questions_pause_its_caller_and_repeat_nothing() {
    let server = mirror();
    let inner = poster(&server)
        .node("ask", "confirmation", json!({}))
        .wire("post:body", "ask:message")
        .output("agreed", "ask:confirmed");
    let machine = machine(&for_each(json!(["a", "b"]), 1), &inner);
    let paused = machine.run(&["--allow", &grant(&server)]);
    assert_eq!((paused.exit, paused.json()["waiting"].as_array().unwrap().len()), (3, 2));
    assert_eq!(machine.resume(id(&paused.json()), json!([true])).json()["waiting"][0]["message"], "b");
    let results = machine.resume(id(&paused.json()), json!([false])).json()["outputs"]["results"].clone();
    assert_eq!(
        (results, bodies(&server).len()),
        (json!([{"reply": "a", "agreed": true}, {"reply": "b", "agreed": false}]), 2)
    );
}

#[test]
fn after_a_crash_only_the_call_in_flight_is_in_doubt() {
    let HeldServer { server, arrived, let_go } = HeldServer::start();
    let machine = machine(&for_each(json!(["a", "b", "c"]), 1), &poster(&server));
    let mut process = machine.start(&["run", "w.flow.json", "--allow", &grant(&server)]);
    let_go.send(()).unwrap();
    arrived.iter().take(2).for_each(drop);
    process.kill().unwrap();
    process.wait().unwrap();
    drop(let_go);
    let paused = machine.resume(id(&machine.runs()[0]), json!([])).json();
    assert_eq!(
        json!([paused["waiting"][0]["type"], paused["waiting"][0]["action"]["body"], paused["waiting"][1]]),
        json!(["in_doubt", "b", null])
    );
    assert_eq!(machine.resume(id(&paused), json!(["skip"])).exit, 0);
    assert_eq!(bodies(&server), ["a", "b", "c"]);
}

#[test]
fn stopping_a_run_cancels_the_runs_that_it_called() {
    let inner = Flow::new().set("id", json!("inner")).node("ask", "confirmation", json!({"message": "?"}));
    let machine = machine(&Flow::new().node("sub", INNER, json!({})), &inner);
    let paused = machine.run(&[]).json();
    machine.runnel(&["stop", id(&paused)]);
    let shown = machine.show(&paused);
    assert_eq!(
        json!([shown["status"], shown["called_runs"][0]["status"], shown["waiting"]]),
        json!(["cancelled", "cancelled", []])
    );
}
