//! Choices, texts and forms, with good answers and refused ones.

use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::support::{Machine, Ran};

fn asking(node_type: &str, mut config: Value, output: &str) -> Machine {
    config["message"] = json!("Well?");
    Machine::with(&Flow::new().node("ask", node_type, config).output("answer", &format!("ask:{output}")))
}

fn resume(machine: &Machine, run: &Value, answer: &Value) -> Ran {
    machine.write("answers.json", json!([answer]).to_string());
    machine.runnel(&["resume", run["run_id"].as_str().unwrap(), "--answers", "answers.json", "--json"])
}

/// Each refused answer is told why and leaves the same question open; the good one then comes out as it went in.
#[track_caller]
fn assert_takes(machine: &Machine, kind: &str, refused: &[(Value, &str)], good: Value) {
    let run = machine.run(&[]).json();
    assert_eq!([&run["status"], &run["waiting"][0]["type"], &run["waiting"][0]["message"]], ["paused", kind, "Well?"]);
    for (answer, cause) in refused {
        let ran = resume(machine, &run, answer);
        assert!(ran.exit == 3 && ran.err.contains(cause), "{answer}: {ran:?}");
        assert_eq!(ran.json()["waiting"][0]["id"], run["waiting"][0]["id"]);
    }
    assert_eq!(resume(machine, &run, &good).json()["outputs"], json!({"answer": good}));
}

#[test]
fn a_choice_takes_the_value_of_one_option() {
    let machine = asking("choice_input", json!({"options": ["tea", {"value": 2, "label": "Coffee"}]}), "selected");
    let refused = [
        (json!("Coffee"), "one of \"tea\", 2"),
        (json!("2"), "one of"),
        (json!(["tea"]), "one of"),
        (Value::Null, "one of"),
    ];
    assert_takes(&machine, "choice", &refused, json!(2));
}

#[test]
fn a_multiple_choice_takes_a_list_within_its_limits() {
    let config = json!({"options": ["a", "b", "c"], "multiple": true, "max_selections": 2});
    let refused = [
        (json!("a"), "must be a list"),
        (json!([]), "at least 1"),
        (json!(["a", "b", "c"]), "at most 2"),
        (json!(["a", "a"]), "twice"),
        (json!(["z"]), "one of"),
    ];
    assert_takes(&asking("choice_input", config, "selected"), "choice", &refused, json!(["c", "a"]));
}

#[test]
fn a_text_is_measured_in_characters() {
    let machine = asking("text_input_interrupt", json!({"min_length": 2, "max_length": 3}), "text");
    let refused = [(json!("é"), "at least 2"), (json!("long"), "at most 3"), (json!(12), "must be text")];
    assert_takes(&machine, "text", &refused, json!("é😀\n"));
}

#[test]
fn a_form_is_checked_field_by_field() {
    let fields = json!({"mail": {"type": "string", "format": "email"}, "seats": {"type": "array", "items": {"type": "integer", "minimum": 1}}});
    let machine = asking("form_input", json!({"schema": {"properties": fields, "required": ["mail"]}}), "data");
    let refused = [
        (json!("ada"), "must be an object"),
        (json!({"mail": null}), "needs \"mail\""),
        (json!({"mail": "ada"}), "\"mail\", which must be an email address"),
        (json!({"mail": "ada@example.org", "seats": [1, 0]}), "\"seats\", which has an item that must be at least 1"),
    ];
    assert_takes(&machine, "form", &refused, json!({"mail": "ada@example.org", "seats": [2]}));
}

#[test]
fn a_question_that_no_answer_could_satisfy_fails_instead_of_waiting() {
    for (node_type, config, output, cause) in [
        ("choice_input", json!({"options": []}), "selected", "at most 0"),
        ("choice_input", json!({"options": [1, 2], "multiple": true, "min_selections": 3}), "selected", "at most 2"),
        ("text_input_interrupt", json!({"min_length": 5, "max_length": 2}), "text", "longer than the longest"),
        ("form_input", json!({"schema": {"type": "object"}}), "data", "no fields"),
    ] {
        let ran = asking(node_type, config, output).run(&[]);
        assert!(ran.exit == 1 && ran.json()["error"]["message"].as_str().unwrap().contains(cause), "{ran:?}");
    }
}

#[test]
fn a_stand_in_can_ask_a_person_for_its_outputs() {
    let ports = json!([{"name": "score", "dataType": "number"}, {"name": "note", "value": "none"}]);
    let flow = Flow::new().node("judge", "stand_in", json!({"ask": true, "dynamicOutputs": ports}));
    let flow = flow.node("out", "data_to_json", json!({})).wire("judge:score", "out:data");
    let machine = Machine::with(&flow.output("score", "out:json"));
    let run = machine.run(&[]).json();
    assert_eq!([&run["status"], &run["waiting"][0]["type"]], ["paused", "form"]);
    assert!(resume(&machine, &run, &json!({"score": "high"})).err.contains("\"score\""));
    assert_eq!(resume(&machine, &run, &json!({"score": 7})).json()["outputs"], json!({"score": "7"}));
}
