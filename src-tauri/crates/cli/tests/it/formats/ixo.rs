use serde_json::{Value, json};

use super::{Told, example, holding};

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
