use runnel_editor::{Edit, EditError, PortList, Reading};
use runnel_model::Document;
use serde_json::json;

use crate::fixtures::*;

fn rename(node: &str, list: PortList, index: u32, name: &str) -> Edit {
    Edit::SetListedPort { node: node.into(), list, index, key: "name".into(), value: entered(Reading::Text, name) }
}

fn wired_mapper(inputs: &[&str]) -> Document {
    let inputs: Vec<_> = inputs.iter().map(|name| json!({"name": name})).collect();
    document(two_shouts().node("m", "mapper", json!({"dynamicInputs": inputs})).wire("a:text", "m:first"))
}

#[test]
fn a_renamed_port_takes_its_wires_along() {
    let after = edited(&wired_mapper(&["first", "second"]), rename("m", PortList::DynamicInputs, 0, "city"));
    assert_eq!(wires(&after), ["a:text>m:city"]);
    assert_eq!(config(&after, "m")["dynamicInputs"], json!([{"name": "city"}, {"name": "second"}]));
}

#[test]
fn a_port_cannot_take_the_name_of_another() {
    let before = wired_mapper(&["first", "second"]);
    for name in ["second", "trigger"] {
        let refusal = try_edit(&before, rename("m", PortList::DynamicInputs, 0, name));
        assert_eq!(refusal, Err(EditError::PortNameTaken(name.into())));
    }
}

#[test]
fn a_removed_port_takes_its_wires_unless_another_has_its_name() {
    let remove = Edit::RemoveListedPort { node: "m".into(), list: PortList::DynamicInputs, index: 0 };
    assert!(wires(&edited(&wired_mapper(&["first"]), remove.clone())).is_empty());
    assert_eq!(wires(&edited(&wired_mapper(&["first", "first"]), remove)), ["a:text>m:first"]);
}

#[test]
fn a_renamed_default_branch_stays_the_default_and_keeps_wires_of_any_case() {
    let before = document(two_shouts().node("s", "switch", json!({})).wire("s:other", "b:trigger"));
    let after = edited(&before, rename("s", PortList::Branches, 1, "Anything else"));
    assert_eq!(wires(&after), ["s:Anything else>b:trigger"]);
    let branches = json!([{"name": "Yes", "value": true}, {"name": "Anything else"}]);
    assert_eq!(config(&after, "s"), &json!({"default_branch": "Anything else", "branches": branches}));
}

#[test]
fn a_type_that_has_not_opted_in_gets_no_dynamic_ports() {
    let add = Edit::AddListedPort { node: "a".into(), list: PortList::DynamicInputs };
    assert_eq!(try_edit(&document(two_shouts()), add), Err(EditError::NoPortList));
}
