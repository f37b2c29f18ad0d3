use serde_json::{Value, json};

use crate::support::{Machine, echo};

/// The message of the gate that refuses this bundle.
fn refusal(machine: &Machine, bundle: &Value, options: &[&str]) -> String {
    machine.write("b.json", bundle.to_string());
    let ran = machine.runnel(&[&["import", "b.json"], options].concat());
    assert_eq!(ran.exit, 2, "{ran:?}");
    ran.err
}

#[test]
fn rule_store_9_a_bundle_meets_the_gates_in_order_and_a_refusal_leaves_no_trace() {
    let machine = Machine::new();
    let ghost =
        json!({"id": "g.1", "data": {"metadata": {"node_type_id": "ghost", "executor_plugin": "ghost_module:ghost"}}});
    let flow = json!({"id": "Bad Id", "label": "Imported", "nodes": [ghost], "edges": [{"id": "e", "source": "g.1", "target": "gone"}]});
    let mut bundle = json!({"format": "flowdrop.bundle/v0", "payload": {"publisher": "acme", "flow": flow}});

    assert!(refusal(&machine, &bundle, &[]).contains("flowdrop.bundle/v1"));
    bundle["format"] = json!("flowdrop.bundle/v1");
    assert!(refusal(&machine, &bundle, &[]).contains("\"acme\", whom you have not trusted"));
    assert!(refusal(&machine, &bundle, &["--trust"]).contains("does not have: ghost_module:ghost"));
    bundle["payload"]["flow"]["nodes"][0]["data"]["metadata"]["executor_plugin"] =
        json!("flowdrop_node_processor:text_input");
    assert!(refusal(&machine, &bundle, &["--trust"]).contains("\"gone\", which is not a node"));
    bundle["payload"]["flow"]["edges"] = json!([]);
    assert!(refusal(&machine, &bundle, &["--trust"]).contains("flow.id \"Bad Id\""));

    // The second workflow's id collides, so the first must not stay behind.
    bundle["payload"]["flow"]["id"] = json!("imported");
    bundle["payload"]["workflows"] = json!([{"id": "imported", "label": "Another", "nodes": []}]);
    assert!(refusal(&machine, &bundle, &["--trust"]).contains("already has"));
    bundle["payload"]["workflows"] = json!([]);
    assert_eq!(machine.write("b.json", bundle.to_string()).runnel(&["import", "b.json", "--trust"]).out, "imported\n");
    assert!(refusal(&machine, &bundle, &["--trust"]).contains("already has"));
    assert_eq!(machine.runnel(&["nodes", "ghost"]).exit, 2);
}

#[test]
fn a_bundle_holds_the_node_types_and_the_workflows_that_are_called() {
    let caller = json!({"id": "call", "executor_plugin": "flowdrop_workflow_executor:flowdrop_workflow:inner"});
    let outer = echo().node("sub", "call", json!({})).set("metadata", json!({"runnel": {"nodeTypes": [caller]}}));
    let machine = Machine::with(&outer);
    let pack = || machine.runnel(&["convert", "w.flow.json", "-o", "b.json", "--to", "bundle"]);
    assert!(pack().err.contains("There is no workflow \"inner\"") && !machine.path("b.json").exists());

    machine.write(
        "inner.flow.json",
        echo().node("t", "text_input", json!({})).set("id", json!("inner")).json().to_string(),
    );
    assert_eq!(pack().exit, 0);
    let bundle: Value = std::fs::read_to_string(machine.path("b.json")).unwrap().parse().unwrap();
    let ids =
        |key: &str| bundle["payload"][key].as_array().unwrap().iter().map(|item| item["id"].clone()).collect::<Value>();
    assert_eq!(
        (ids("workflows"), ids("node_types")),
        (json!(["inner"]), json!(["chat_input", "chat_output", "call", "text_input"]))
    );
}

#[test]
fn an_exported_bundle_imports() {
    let machine = Machine::with(&echo());
    assert_eq!(machine.runnel(&["convert", "w.flow.json", "-o", "b.json", "--to", "bundle"]).exit, 0);
    assert_eq!(machine.runnel(&["import", "b.json", "--trust"]).out, "test\n");
}

#[test]
fn a_converted_workflow_runs_the_same() {
    let machine = Machine::with(&echo());
    for (out, to) in [("w.yml", "flowdrop-yaml"), ("editor.json", "flowdrop-editor"), ("copy.json", "flowdrop")] {
        assert_eq!(machine.runnel(&["convert", "w.flow.json", "-o", out, "--to", to]).exit, 0);
        assert_eq!(machine.runnel(&["run", out, "--input", "text=hi"]).out, "hi\n");
    }
    let read = |name| std::fs::read_to_string(machine.path(name)).unwrap();
    assert_eq!(read("copy.json"), read("w.flow.json"));
    assert!(read("editor.json").contains("\"configSchema\"") && read("w.yml").contains("\ninput_ports:\n"));
}
