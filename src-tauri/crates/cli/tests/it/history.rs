use runnel_testkit::Flow;
use serde_json::json;

use crate::support::{Machine, echo, id};

fn on_disk(machine: &Machine) -> u64 {
    machine.path("home").read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum()
}

#[test]
fn a_size_limit_removes_the_oldest_runs_and_gives_the_space_back() {
    let machine = Machine::with(&echo());
    machine.write("in.json", json!({"text": "x".repeat(1_000_000)}).to_string());
    let runs: Vec<_> = (0..6).map(|_| machine.run(&["--inputs", "in.json"]).json()).collect();
    assert!(on_disk(&machine) > 6_000_000);
    assert!(machine.runnel(&["history", "--megabytes", "3"]).out.contains("Removed 4 runs"));
    assert!(on_disk(&machine) < 3_000_000);
    assert_eq!(machine.runs().iter().map(id).collect::<Vec<_>>(), [id(&runs[5]), id(&runs[4])]);
    // From now on each run makes its own room.
    machine.run(&["--inputs", "in.json"]);
    assert_eq!(machine.runs().len(), 2);
}

#[test]
fn an_age_limit_spares_a_waiting_run_and_the_run_that_it_continues() {
    let flow = |value: &str| {
        let flow = Flow::new().node("map", "data_mapper", json!({"dynamicOutputs": [{"name": "y", "value": value}]}));
        flow.node("ask", "confirmation", json!({"message": "?"})).wire("map:trigger", "ask:trigger")
    };
    let machine = Machine::with(&flow("1 / 0"));
    let (_unrelated, failed) = (machine.run(&[]), machine.run(&[]).json());
    let waiting = machine.write("w.flow.json", flow("1").json().to_string()).run(&["--continue", id(&failed)]).json();
    machine.database().execute("UPDATE runs SET started_at = started_at - 10 * 86400000", []).unwrap();

    machine.runnel(&["history", "--days", "7"]);
    assert_eq!(machine.runs().iter().map(id).collect::<Vec<_>>(), [id(&waiting), id(&failed)]);
    assert_eq!(machine.resume(id(&waiting), json!([true])).exit, 0);
    machine.runnel(&["history"]);
    let left: i64 = machine
        .database()
        .query_row("SELECT (SELECT count(*) FROM plans) + (SELECT count(*) FROM journal_chunks)", [], |row| row.get(0))
        .unwrap();
    assert_eq!((machine.runs().len(), left), (0, 0));
}
