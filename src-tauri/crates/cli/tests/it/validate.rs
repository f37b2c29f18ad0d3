use serde_json::{Value, json};

use crate::support::{Machine, echo};

#[test]
fn a_fault_is_reported_with_its_code_locator_and_line() {
    let flow = echo().wire("out:message", "out:message");
    let machine = Machine::with(&flow);
    let ran = machine.runnel(&["validate", "w.flow.json", "--json"]);
    let report = ran.json();
    assert_eq!(
        (ran.exit, &report["file"], &report["format"], &report["valid"]),
        (1, &json!("w.flow.json"), &json!("flowdrop"), &json!(false))
    );
    let found = &report["diagnostics"][0];
    assert_eq!([&found["code"], &found["severity"], &found["locator"]], ["R12_EDGE_SELF", "error", "edge.1"]);
    // Counted from 1, so this is the line after the edge's opening brace.
    let text = format!("{:#}", flow.json());
    assert_eq!(text.lines().nth(found["line"].as_u64().unwrap() as usize).unwrap().trim(), r#""id": "e1","#);

    let shown = machine.runnel(&["validate", "w.flow.json"]).out;
    assert!(
        shown.contains("is wired to itself")
            && shown.contains(r#""id": "e1""#)
            && shown.ends_with("w.flow.json: 1 error\n"),
        "{shown}"
    );
}

#[test]
fn warnings_leave_a_workflow_valid() {
    let ran = Machine::with(&echo().wire("in:nope", "out:trigger")).runnel(&["validate", "w.flow.json"]);
    assert!(ran.exit == 0 && ran.out.ends_with("valid, 1 warning\n"), "{ran:?}");
}

#[test]
fn a_folder_stands_for_its_workflows_and_a_bad_one_stops_no_other() {
    let machine = Machine::new();
    machine
        .write("d/a.flow.json", "{\n\"nodes\": [,\n}")
        .write("d/package.json", "{}")
        .write("d/sub/b.json", echo().json().to_string());
    let ran = machine.runnel(&["validate", "d", "--json"]);
    let reports: Vec<Value> = ran.out.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((ran.exit, reports.len()), (2, 2));
    assert_eq!((&reports[0]["diagnostics"][0]["line"], &reports[1]["valid"]), (&json!(2), &json!(true)));
}

#[test]
fn a_bad_file_is_refused_with_its_cause_and_nothing_is_stored() {
    let deep = format!("{{\"nodes\": [],\n\"x\": {}{}}}", "[".repeat(63), "]".repeat(63));
    let cases = [
        ("{\"hello\": 1}".to_owned(), "not a workflow"),
        ("{\n\"nodes\": [\n}".to_owned(), "line 3: it is not valid JSON"),
        (" ".repeat(8 * 1024 * 1024 + 1), "larger than 8 MiB"),
        (deep, "line 2: it is nested more than 63 levels"),
        (String::new(), "empty"),
    ];
    let machine = Machine::new();
    for (content, cause) in cases {
        machine.write("w.flow.json", content);
        for command in
            [&["validate", "w.flow.json"][..], &["run", "w.flow.json"], &["convert", "w.flow.json", "-o", "out.yml"]]
        {
            let ran = machine.runnel(command);
            assert!(ran.exit == 2 && ran.err.contains(cause) && ran.out.is_empty(), "{ran:?}");
        }
    }
    assert!(!machine.path("home").exists() && !machine.path("out.yml").exists());
}

#[test]
fn a_files_text_cannot_steer_the_terminal() {
    let machine = Machine::new();
    machine.write("w.json", echo().node("x", "\u{9b}2J\u{1b}[31m", json!({})).json().to_string());
    let ran = machine.runnel(&["validate", "w.json"]);
    assert!(ran.exit == 1 && !ran.out.contains(['\u{1b}', '\u{9b}']), "{ran:?}");
}

#[test]
fn the_examples_have_no_diagnostics() {
    let ran = Machine::new().runnel(&["validate", runnel_testkit::repository().join("examples").to_str().unwrap()]);
    assert!(
        ran.exit == 0 && ran.out.lines().all(|line| line.contains(": valid") && !line.contains("warning")),
        "{ran:?}"
    );
}

#[test]
fn nodes_lists_the_catalog_and_describes_one() {
    let machine = Machine::new();
    let all = machine.runnel(&["nodes", "--json"]).json();
    let one = machine.runnel(&["nodes", "if_else", "--json"]).json();
    assert!(all.as_array().unwrap().contains(&one[0]) && one[0]["configSchema"]["properties"]["operator"].is_object());
    assert!(machine.runnel(&["nodes", "http_request"]).out.contains("status_code (number)"));
    assert_eq!(machine.runnel(&["nodes", "nope"]).exit, 2);
}
