use runnel_testkit::{Flow, HeldServer, MockServer};
use serde_json::json;

use crate::support::{Background, Machine, bodies, eventually, grant, mirror};

fn posting_each_file(server: &MockServer) -> Machine {
    let flow = Flow::new().node("on", "on_file", json!({"folder": "in", "quiet_seconds": 1}));
    let flow = flow.node("post", "http_request", json!({"url": server.origin(), "method": "POST"}));
    let machine = Machine::with(&flow.wire("on:name", "post:body"));
    machine.write("in/old", "");
    assert_eq!(machine.runnel(&["grants", "add", "w.flow.json", &grant(server)]).exit, 0);
    machine
}

#[test]
fn two_watching_processes_start_one_run_for_each_file() {
    let server = mirror();
    let machine = posting_each_file(&server);
    assert_eq!(machine.runnel(&["triggers", "--json"]).json()[0]["on"], false);
    assert_eq!(machine.runnel(&["triggers", "on", "w.flow.json", "--json"]).json()[0]["on"], true);

    let _watching = [(); 2].map(|()| Background(machine.start(&["triggers", "watch"])));
    let names = ["a", "b", "c", "d", "e", "f"];
    names.iter().for_each(|name| _ = machine.write(&format!("in/{name}"), ""));
    eventually(|| server.requests().len() >= names.len());
    // By the time that a later file has fired, a repeat of the others would have.
    machine.write("in/z", "");
    eventually(|| bodies(&server).contains(&"z".to_owned()));
    let mut sent = bodies(&server);
    sent.sort();
    assert_eq!(sent, [&names[..], &["z"]].concat());
}

#[test]
fn switching_what_is_not_there_is_refused() {
    let machine = Machine::with(&crate::support::echo());
    for args in [["triggers", "on", "w.flow.json"], ["triggers", "off", "nothing"]] {
        let ran = machine.runnel(&args);
        assert!(ran.exit == 2 && ran.err.contains("There is no"), "{ran:?}");
    }
}

#[cfg(unix)]
#[test]
fn on_sigterm_a_watcher_lets_the_effect_in_flight_finish() {
    let held = HeldServer::start();
    let machine = posting_each_file(&held.server);
    assert_eq!(machine.runnel(&["triggers", "on", "w.flow.json"]).exit, 0);
    let mut watcher = Background(machine.start(&["triggers", "watch"]));
    machine.write("in/a", "");
    held.arrived.recv().unwrap();
    assert!(std::process::Command::new("kill").arg(watcher.0.id().to_string()).status().unwrap().success());
    held.let_go.send(()).unwrap();
    assert!(watcher.0.wait().unwrap().success());
    assert_eq!(machine.show(&machine.runs()[0])["nodes"]["post"]["status"], "completed");
}
