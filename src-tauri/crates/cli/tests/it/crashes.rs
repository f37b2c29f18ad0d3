use std::collections::HashMap;
use std::sync::mpsc;
use std::time::Duration;

use runnel_testkit::{MockServer, Reply};
use serde_json::{Value, json};

use crate::support::{HeldServer, Machine, bodies, fetch, finish, grant, id, mirror, post_each};

/// Kills a run while its one request is under way.
fn killed_in_flight(method: &str) -> (Machine, MockServer, String) {
    let HeldServer { server, arrived, let_go } = HeldServer::start();
    let machine = Machine::with(&fetch(&server.origin(), json!({"method": method, "body": "x"})));
    let mut process = machine.start(&["run", "w.flow.json", "--allow", &grant(&server)]);
    arrived.recv().unwrap();
    let live = machine.show(&machine.runs()[0]);
    process.kill().unwrap();
    process.wait().unwrap();
    drop(let_go);
    assert_eq!(
        [&live["status"], &live["nodes"]["get"]["status"], &machine.runs()[0]["status"]],
        ["running", "running", "interrupted"]
    );
    (machine, server, id(&live).to_owned())
}

#[test]
fn an_effect_in_doubt_is_asked_about_and_the_answer_is_followed() {
    for (answer, exit, requests) in [("again", 0, 2), ("skip", 0, 1), ("fail", 1, 1)] {
        let (machine, server, run_id) = killed_in_flight("POST");
        let paused = machine.resume(&run_id, json!([]));
        let question = &paused.json()["waiting"][0];
        assert_eq!(
            (paused.exit, json!([question["type"], question["node_id"], question["action"]["method"]])),
            (3, json!(["in_doubt", "get", "POST"]))
        );
        assert_eq!(
            (machine.resume(&run_id, json!([answer])).exit, server.requests().len()),
            (exit, requests),
            "{answer}"
        );
    }
}

#[test]
fn a_get_is_done_again_without_asking() {
    let (machine, server, run_id) = killed_in_flight("GET");
    assert_eq!((machine.resume(&run_id, json!([])).exit, server.requests().len()), (0, 2));
}

#[test]
fn fifty_kills_in_a_loop_of_100_posts_lose_none_and_repeat_only_what_was_asked_for() {
    let (tell, arrived) = mpsc::channel();
    let server = MockServer::start(move |request| {
        let _ = tell.send(());
        // So that a kill falls before, during and after a request alike.
        std::thread::sleep(Duration::from_millis(3));
        Reply::new(200, request.body.clone())
    });
    let machine = Machine::with(&post_each(&server.origin()));
    let items: Vec<_> = (0..100).map(|item| format!("item {item}")).collect();
    machine
        .write("in.json", json!({"items": items}).to_string())
        .write("again.json", r#"["again"]"#)
        .write("skip.json", r#"["skip"]"#);

    let mut rng = fastrand::Rng::with_seed(4);
    let mut process = machine.start(&["run", "w.flow.json", "--inputs", "in.json", "--allow", &grant(&server)]);
    let (mut repeats, mut doubts) = (HashMap::<String, usize>::new(), 0);
    for kill in 1..=50 {
        // Some kills fall during start-up and recovery, before any request.
        let after_request = kill == 1 || rng.u8(..4) > 0;
        if after_request {
            arrived.recv_timeout(Duration::from_secs(60)).unwrap();
        }
        std::thread::sleep(Duration::from_micros(rng.u64(..if after_request { 5_000 } else { 25_000 })));
        process.kill().unwrap();
        process.wait().unwrap();
        while arrived.try_recv().is_ok() {}

        let run = machine.show(&machine.runs()[0]);
        assert!(run["status"] != "completed" && run["waiting"].as_array().unwrap().len() <= 1, "kill {kill}: {run}");
        // At most the one request in flight is in doubt. Like a user, look whether it arrived, and sometimes not.
        let post = &run["nodes"]["post"];
        let doubted = post["inputs"]["body"]
            .as_str()
            .filter(|_| post["status"] == "cancelled" || post["status"] == "interrupted");
        let mut args = vec!["resume", id(&run), "--json"];
        if let Some(body) = doubted {
            doubts += 1;
            let again = rng.bool() || !bodies(&server).iter().any(|sent| sent == body);
            *repeats.entry(body.to_owned()).or_default() += usize::from(again);
            args.extend(["--answers", if again { "again.json" } else { "skip.json" }]);
        }
        process = machine.start(&args);
    }

    let ended = finish(process);
    assert_eq!((ended.exit, ended.json()["outputs"]["results"].as_array().map(Vec::len)), (0, Some(100)), "{ended:?}");
    let sent = bodies(&server);
    for item in &items {
        let times = sent.iter().filter(|body| *body == item).count();
        assert!((1..=1 + repeats.get(item).unwrap_or(&0)).contains(&times), "{item} was sent {times} times");
    }
    assert!(doubts > 0, "no kill fell on a request");
}

#[test]
fn rule_orc_14_processes_that_resume_one_run_together_do_its_work_once() {
    let server = mirror();
    let flow = post_each(&server.origin())
        .node("ask", "confirmation", json!({"message": "Go?"}))
        .wire("ask:True", "each:trigger");
    let machine = Machine::with(&flow);
    let paused = machine.run(&["--input", "items=[1, 2, 3, 4, 5, 6, 7, 8]", "--allow", &grant(&server)]).json();
    machine.write("yes.json", "[true]");
    let processes: Vec<_> =
        (0..4).map(|_| machine.start(&["resume", id(&paused), "--answers", "yes.json", "--json"])).collect();
    // One that comes after the end is refused.
    let exits: Vec<_> = processes.into_iter().map(|process| finish(process).exit).collect();
    assert!(exits.contains(&0) && exits.iter().all(|exit| [0, 2].contains(exit)), "{exits:?}");
    assert_eq!(json!(bodies(&server)), (1..=8).map(|item| item.to_string()).collect::<Value>());
}

#[test]
fn a_run_that_this_version_cannot_resume_is_left_whole_and_can_be_stopped() {
    let (machine, server, run_id) = killed_in_flight("POST");
    machine.database().execute("UPDATE runs SET journal_version = 99", []).unwrap();
    let refused = machine.resume(&run_id, json!(["again"]));
    assert!(refused.exit == 2 && refused.err.contains("left as it is") && server.requests().len() == 1, "{refused:?}");
    assert_eq!((machine.runnel(&["stop", &run_id]).exit, &machine.runs()[0]["status"]), (0, &json!("cancelled")));
}

#[test]
fn a_value_that_changed_on_the_disk_is_never_sent() {
    let server = crate::support::mirror();
    let sum = json!({"dynamicOutputs": [{"name": "y", "value": "'pay ' ~ 100"}]});
    let post = json!({"url": server.origin(), "method": "POST", "requiresConfirmation": "require"});
    let flow = runnel_testkit::Flow::new().node("sum", "data_mapper", sum).node("post", "http_request", post);
    let flow = flow.wire("sum:y", "post:body");
    for change in [
        "UPDATE journal_chunks SET records = unhex(replace(hex(records), hex('pay 100'), hex('pay 900')))",
        "UPDATE plans SET plan = replace(plan, 'POST', 'PUT')",
    ] {
        let machine = Machine::with(&flow);
        let paused = machine.run(&["--allow", &grant(&server)]).json();
        machine.database().execute(change, []).unwrap();
        let ran = machine.resume(id(&paused), json!([true]));
        assert!(ran.exit != 0 && ran.err.contains("has changed on the disk"), "{ran:?}");
    }
    assert!(server.requests().is_empty());
}
