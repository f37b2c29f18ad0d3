use runnel_testkit::Flow;
use serde_json::json;

use crate::support::{Background, Machine, bodies, eventually, grant, mirror};

#[test]
fn two_watching_processes_start_one_run_for_each_file() {
    let server = mirror();
    let flow = Flow::new().node("on", "on_file", json!({"folder": "in", "quiet_seconds": 1}));
    let flow = flow.node("post", "http_request", json!({"url": server.origin(), "method": "POST"}));
    let machine = Machine::with(&flow.wire("on:name", "post:body"));
    machine.write("in/old", "");
    assert_eq!(machine.runnel(&["grants", "add", "w.flow.json", &grant(&server)]).exit, 0);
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
