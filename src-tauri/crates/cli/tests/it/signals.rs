use runnel_testkit::Flow;
use serde_json::json;

use crate::support::{HeldServer, Machine, bodies, eventually, finish, grant, id, post_each};

/// A run of three POSTs, held in its first.
fn held() -> (Machine, HeldServer, std::process::Child, String) {
    let held = HeldServer::start();
    let machine = Machine::with(&post_each(&held.server.origin()));
    let process =
        machine.start(&["run", "w.flow.json", "--json", "--input", "items=[1, 2, 3]", "--allow", &grant(&held.server)]);
    held.arrived.recv().unwrap();
    let run_id = id(&machine.runs()[0]).to_owned();
    (machine, held, process, run_id)
}

/// Lets requests go one by one, slowly enough for a signal from another process to be seen before the last.
fn let_go_after_the_signal(held: &HeldServer) {
    std::thread::sleep(std::time::Duration::from_secs(1));
    held.let_go.send(()).unwrap();
}

#[test]
fn stop_ends_a_request_that_hangs() {
    let (machine, _held, process, run_id) = held();
    assert_eq!(machine.runnel(&["stop", &run_id]).exit, 0);
    let ran = finish(process);
    assert_eq!(
        (ran.exit, json!([ran.json()["status"], ran.json()["nodes"]["post"]["status"]])),
        (1, json!(["cancelled", "cancelled"]))
    );
}

#[test]
fn stop_ends_a_loop_that_never_waits() {
    let back = json!({"ports": {"inputs": [{"id": "loop_back", "exposed": true}]}});
    let flow = Flow::new()
        .node("a", "text_input", back)
        .node("b", "text_output", json!({}))
        .wire("a:text", "b:text")
        .wire("b:trigger", "a:loop_back");
    let machine =
        Machine::with(&flow.set("metadata", json!({"runnel": {"settings": {"max_iterations": 4_000_000_000_u32}}})));
    let process = machine.start(&["run", "w.flow.json", "--json"]);
    eventually(|| !machine.runs().is_empty());
    machine.runnel(&["stop", id(&machine.runs()[0])]);
    assert_eq!(finish(process).json()["status"], "cancelled");
}

#[test]
fn rule_int_5_cancel_and_pause_let_the_running_job_finish_and_start_no_other() {
    let (machine, server, process, run_id) = held();
    machine.runnel(&["stop", "--gently", &run_id]);
    let_go_after_the_signal(&server);
    let result = finish(process).json();
    assert_eq!(
        (json!([result["status"], result["nodes"]["post"]["status"]]), bodies(&server.server).len()),
        (json!(["cancelled", "completed"]), 1)
    );

    let (machine, server, process, run_id) = held();
    machine.runnel(&["pause", &run_id]);
    let_go_after_the_signal(&server);
    assert_eq!((finish(process).exit, bodies(&server.server).len()), (3, 1));
    drop(server.let_go);
    assert_eq!(machine.resume(&run_id, json!([])).json()["outputs"]["results"], json!(["1", "2", "3"]));
}

#[test]
fn rule_int_17_an_ended_run_has_no_signal_and_no_open_question() {
    let machine = Machine::with(&Flow::new().node("ask", "confirmation", json!({"message": "?"})));
    let paused = machine.run(&[]).json();
    let signal =
        || machine.database().query_row("SELECT signal FROM runs", [], |row| row.get::<_, Option<String>>(0)).unwrap();
    machine.runnel(&["pause", id(&paused)]);
    assert_eq!(signal().as_deref(), Some("pause"));
    machine.runnel(&["stop", id(&paused)]);
    let shown = machine.show(&paused);
    assert_eq!((json!([shown["status"], shown["waiting"]]), signal()), (json!(["cancelled", []]), None));
}
