use runnel_testkit::repository;
use serde_json::json;

use super::example;
use crate::support::Machine;

#[test]
fn a_fault_has_its_format_its_line_and_its_pointer() {
    let machine = Machine::new();
    machine
        .write("w.json", example("formats/newsletter.flowspec.json").replace(r#""stepId": "read""#, r#""stepId": 2"#));
    let result = machine.runnel(&["validate", "w.json", "--json"]).json();
    let first = &result["diagnostics"][0];
    assert_eq!(
        [&result["format"], &first["line"], &first["locator"]],
        [&json!("flowspec"), &json!(18), &json!("/steps/1/stepId")]
    );
}

#[test]
fn an_export_that_would_lose_a_node_is_refused_with_its_name() {
    let (machine, hello) = (Machine::new(), repository().join("examples/hello.flow.json"));
    for format in ["workrail", "flowspec", "aios", "ixo"] {
        let ran = machine.runnel(&["convert", hello.to_str().unwrap(), "--to", format, "-o", "out.json"]);
        assert!(
            ran.exit == 2 && ran.err.contains("(text_input.1) is ") && !machine.path("out.json").exists(),
            "{ran:?}"
        );
    }
}

#[test]
fn a_file_with_errors_does_not_run_even_once_it_is_converted() {
    let machine = Machine::new();
    machine.write(
        "w.json",
        example("formats/translation-fee.ixo.json").replace(r#""movesFunds": false"#, r#""movesFunds": true"#),
    );
    assert_eq!(machine.runnel(&["run", "w.json"]).exit, 1);
    assert_eq!(machine.runnel(&["convert", "w.json", "-o", "w.flow.json"]).exit, 0);
    assert!(machine.run(&[]).json()["error"]["message"].as_str().unwrap().contains("movesFunds"));
}

#[test]
fn a_converted_file_runs_and_can_be_converted_back() {
    let machine = Machine::new();
    machine.write("w.json", example("formats/incident-review.workrail.json"));
    for args in [["w.json", "flowdrop", "w.flow.json"], ["w.flow.json", "workrail", "back.json"]] {
        assert_eq!(machine.runnel(&["convert", args[0], "--to", args[1], "-o", args[2]]).exit, 0);
    }
    machine.write("answers.json", json!(["The queue stood still for an hour.", "Brief."]).to_string());
    assert_eq!(machine.run(&["--answers", "answers.json"]).json()["outputs"]["outputs"]["summary"], "Brief.");
    let read = |name| std::fs::read_to_string(machine.path(name)).unwrap().parse::<serde_json::Value>().unwrap();
    assert_eq!(read("back.json"), read("w.json"));
}
