use serde_json::{Value, json};

use super::{Told, example, holding};
use crate::support::{Machine, id};

fn records() -> Value {
    example("samples/translation-records.json").parse().unwrap()
}

/// The example's run with one thing changed in its records.
fn run(pointer: &str, value: Value, answers: Value) -> Told {
    let (machine, mut records) = (holding(&example("formats/translation-fee.ixo.json").parse().unwrap()), records());
    *records.pointer_mut(pointer).unwrap() = value;
    machine.write("records.json", records.to_string()).answering(&["--inputs", "records.json"], answers)
}

#[test]
fn records_that_agree_are_settled_and_any_that_do_not_are_named() {
    let told = run("/claim-record/claimId", json!("another"), json!([]));
    assert_eq!([&told.outputs()["settled"], &told.outputs()["matched"]["amount"]], [&json!(true), &json!("860.00")]);
    for (pointer, cause) in [
        ("/settlement-receipt/amount", r#"amount is "x" in settlement-receipt"#),
        ("/settlement-receipt/recipient", r#"recipient is "x""#),
        ("/payment-terms/asset", r#"asset is "x" in payment-terms"#),
        ("/approval-decision/0/decision", r#"Blocked: the gate "signed-off" failed"#),
        ("/settlement-receipt/status", r#"Incident: the gate "paid" failed"#),
    ] {
        let told = run(pointer, json!("x"), json!([]));
        assert!(told.failure().contains(cause), "{}", told.run);
    }
}

#[test]
fn a_reviewer_can_add_records_or_reject_but_cannot_waive_a_gate() {
    let (flawed, mended) =
        (json!({"records": {"evaluation-assertion": {"verdict": "fine by me"}}}), &records()["evaluation-assertion"]);
    let told = run(
        "/evaluation-assertion/verdict",
        json!("typos"),
        json!([flawed, {"records": {"evaluation-assertion": mended}}]),
    );
    assert_eq!((told.asked.len(), &told.outputs()["settled"]), (2, &json!(true)));
    assert!(
        run("/evaluation-assertion/verdict", json!("typos"), json!(["Too many."]))
            .failure()
            .contains("Rejected (Too many.)")
    );
}

#[test]
fn revised_records_go_through_every_gate_again() {
    let revised =
        json!({"records": {"delivery-packet": records()["delivery-packet"], "payment-terms": {"asset": "EUR"}}});
    let told = run("/delivery-packet/files", json!([]), json!([revised]));
    assert!(
        told.asked[0].contains("returned for changes") && told.failure().contains("\"fee-agreed\" failed"),
        "{}",
        told.run
    );
}

#[test]
fn a_long_amount_is_not_rounded_on_its_way_in() {
    let machine = holding(&example("formats/translation-fee.ixo.json").parse().unwrap());
    let same = records().to_string().replace("\"860.00\"", "1000000000000000000001");
    assert_eq!(machine.write("r.json", &same).answering(&["--inputs", "r.json"], json!([])).outputs()["settled"], true);
    let told =
        machine.write("r.json", same.replacen("00000001", "00000002", 1)).answering(&["--inputs", "r.json"], json!([]));
    assert!(told.failure().contains("Nothing is settled"));
}

/// The example as `w.flow.json`, without the nodes and wires that `is_removed` picks, and the records with one flaw.
fn converted(pointer: &str, is_removed: impl Fn(&Value) -> bool) -> Machine {
    let (machine, mut records) = (holding(&example("formats/translation-fee.ixo.json").parse().unwrap()), records());
    assert_eq!(machine.runnel(&["convert", "w.json", "--to", "flowdrop", "-o", "w.flow.json"]).exit, 0);
    let mut flow: Value = std::fs::read_to_string(machine.path("w.flow.json")).unwrap().parse().unwrap();
    for list in ["nodes", "edges"] {
        flow[list].as_array_mut().unwrap().retain(|part| !is_removed(part));
    }
    *records.pointer_mut(pointer).unwrap() = json!("x");
    machine.write("w.flow.json", flow.to_string()).write("records.json", records.to_string());
    machine
}

const FLAWS: [&str; 4] = [
    "/approval-decision/0/decision",
    "/settlement-receipt/status",
    "/evaluation-assertion/verdict",
    "/delivery-packet/files",
];

#[test]
fn a_converted_template_fails_as_the_original_does() {
    for pointer in FLAWS {
        let machine = converted(pointer, |_| false);
        let [own, ours] = ["w.json", "w.flow.json"]
            .map(|file| machine.converse(&["run", file, "--inputs", "records.json"], |_| Some(json!("No."))));
        assert_eq!((own.failure(), &own.asked), (ours.failure(), &ours.asked));
    }
}

#[test]
fn a_gate_whose_fail_port_leads_nowhere_fails_the_run() {
    let handlers = ["block", "human_review", "return_for_changes", "open_incident"];
    let is_of_a_handler =
        |part: &Value| ["id", "source", "target"].iter().any(|key| handlers.iter().any(|id| part[key] == *id));
    for pointer in FLAWS {
        let run = converted(pointer, is_of_a_handler).run(&["--inputs", "records.json"]).json();
        assert_eq!([&run["status"], &run["error"]["code"]], ["failed", "IXO_BLOCKED"], "{run}");
        assert!(handlers.iter().all(|id| run["nodes"].get(id).is_none()));
    }
}

#[test]
fn a_case_that_is_never_put_right_ends_unsettled() {
    let machine = converted("/evaluation-assertion/verdict", |_| false);
    let flawed = json!({"records": {"evaluation-assertion": {"verdict": "x"}}});
    machine.write("answers.json", json!(vec![flawed; 200]).to_string());
    let run =
        machine.runnel(&["run", "w.json", "--inputs", "records.json", "--answers", "answers.json", "--json"]).json();
    assert_eq!([&run["status"], &run["error"]["code"]], ["failed", "LOOP_BUDGET_SPENT"], "{run}");
}

#[test]
fn no_snapshot_stands_in_for_a_check() {
    let machine = converted("/evaluation-assertion/verdict", |_| false);
    let paused = machine.run(&["--inputs", "records.json"]).json();
    let mut snapshot = machine.runnel(&["runs", "snapshot", id(&paused)]).json();
    snapshot["nodeStates"] =
        json!({"settlement": {"status": "completed", "injected": true, "output": {"settled": true}}});
    let ran = machine.write("s.json", snapshot.to_string()).run(&["--snapshot", "s.json"]);
    assert!(ran.exit == 2 && ran.err.contains("Settlement Check") && ran.err.contains("the run's state"), "{ran:?}");
}
