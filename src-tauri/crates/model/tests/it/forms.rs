//! The layout of a node's settings, and the form that edits a node type.

use runnel_model::{NodeTypeForm, Role};

use crate::*;

/// Declares the title and description too, so that no injected setting brings a group of its own.
fn with_settings(mut properties: Value) -> NodeDefinition {
    (properties["instanceTitle"], properties["instanceDescription"]) = (json!({}), json!({}));
    let spec = spec(properties.clone(), json!({})).with_role(Role::NonExecutable);
    let node_type = NodeType::seed("subject", "Subject", &spec).configurable(&keys(&properties));
    Catalog::new([spec], []).build(&node_type).unwrap()
}

fn control(key: &str) -> Value {
    json!({"type": "Control", "scope": format!("#/properties/{key}")})
}

#[test]
fn rule_sch_23_only_a_registered_group_makes_a_layout_and_it_opens_where_a_node_sets_a_field() {
    assert_eq!(served(&with_settings(json!({"a": {}, "b": {"x-group": "unregistered"}})))["uiSchema"], Value::Null);

    let metadata =
        with_settings(json!({"a": {"x-group": "advanced", "default": 1}, "b": {"x-group": "unregistered"}})).metadata;
    let group = json!({"type": "Group", "label": "Advanced", "elements": [control("a")], "collapsible": true, "defaultOpen": false});
    let elements = [control("b"), control("instanceTitle"), control("instanceDescription"), group];
    assert_eq!(json!(metadata.ui_schema), json!({"type": "VerticalLayout", "elements": elements}));

    let opens = |config: Value| {
        json!(metadata.ui_schema.as_ref().unwrap().opened_for(config.as_object().unwrap(), &metadata.config))["elements"][3]["defaultOpen"].take()
    };
    assert_eq!(
        [json!({"a": 2}), json!({"a": 1}), json!({"a": ""}), json!({"b": 2})].map(opens),
        [true, false, false, false]
    );
}

#[test]
fn rule_sch_31_a_layout_is_stably_sorted_by_config_order_and_the_schema_is_not() {
    let grouped = |key: &str, order: Value| json!({"x-group": "general", key: order});
    let definition = with_settings(json!({
        "last": grouped("x-config-order", json!(2)),
        "old": grouped("x-display-order", json!(-9)),
        "text": grouped("x-config-order", json!("-9")),
        "first": grouped("x-config-order", json!(-0.5)),
    }));
    assert_eq!(
        served(&definition)["uiSchema"]["elements"][2]["elements"],
        json!(["first", "old", "text", "last"].map(control))
    );
    assert_eq!(keys(&definition.metadata.config_schema["properties"])[..4], ["last", "old", "text", "first"]);
}

#[test]
fn rule_sch_33_an_unavailable_schema_is_never_saved_as_no_parameters() {
    let stored =
        node_type(json!({"parameters": {"a": {"connectable": true}}, "reserved_port_exposure": {"error": true}}));
    let mut unusable = spec(json!({}), json!({}));
    unusable.parameters = json!({"type": "object"});
    for processor in [None, Some(&unusable)] {
        let form = NodeTypeForm::of(&stored, processor);
        assert_eq!(form, NodeTypeForm::default());
        let mut saved = stored.clone();
        assert!(form.save(&mut saved, processor).unwrap_err().to_string().contains("test:subject"));
        assert_eq!(saved, stored);

        let mut with_nothing_to_lose = node_type(json!({"reserved_port_exposure": {"error": true}}));
        assert_eq!(form.save(&mut with_nothing_to_lose, processor), Ok(()));
        assert!(with_nothing_to_lose.reserved_port_exposure["error"]);
    }
    assert_eq!(NodeTypeForm::default().save(&mut stored.clone(), Some(&spec(json!({}), json!({})))), Ok(()));
}

#[test]
fn rule_expo_16_the_form_shows_what_is_stored_else_the_suggestion_and_stores_nothing_for_a_shut_port() {
    let shy = json!({"x-exposed-by-default": false});
    let properties = json!({"stored": shy, "suggested": shy, "plain": {}, "shut": {}});
    let spec = spec(properties.clone(), properties);
    let wire = json!({"connectable": true});
    let mut stored = node_type(json!({
        "parameters": {"stored": {"connectable": true, "exposed_by_default": true}, "suggested": wire, "plain": wire},
        "outputs": {"stored": {"exposed_by_default": true}, "shut": {"exposed": false}},
    }));
    let form = NodeTypeForm::of(&stored, Some(&spec));
    assert_eq!(
        form.parameters.iter().map(|row| row.exposed_by_default).collect::<Vec<_>>(),
        [true, false, true, false]
    );
    assert_eq!(form.outputs.iter().map(|row| row.exposed_by_default).collect::<Vec<_>>(), [true, false, true, false]);

    form.save(&mut stored, Some(&spec)).unwrap();
    let saved = ["suggested", "shut"]
        .map(|key| (stored.parameter(key).exposed_by_default, stored.output(key).exposed_by_default));
    assert_eq!(saved, [(Some(false), Some(false)), (None, None)]);
}

#[test]
fn rule_sch_16_only_a_reserved_exposure_that_differs_from_the_table_is_stored() {
    let spec = spec(json!({}), json!({}));
    let mut stored = node_type(json!({"reserved_port_exposure": {"error": true}}));
    let mut form = NodeTypeForm::of(&stored, Some(&spec));
    form.reserved_ports.iter_mut().for_each(|row| row.exposed_by_default = row.key == "trigger_input");
    form.save(&mut stored, Some(&spec)).unwrap();
    assert_eq!(json!(stored.reserved_port_exposure), json!({"trigger_output": false}));
}

#[test]
fn a_list_of_ports_is_never_offered_as_a_port_itself() {
    let spec = spec(json!({"p": {}, "dynamicInputs": {"type": "array"}}), json!({}));
    let wired = node_type(json!({"parameters": {"p": {"connectable": true}, "dynamicInputs": {"connectable": true}}}));
    let form = runnel_model::NodeTypeForm::of(&wired, Some(&spec));
    let rows: Vec<_> = form.parameters.iter().map(|row| (row.may_connect, row.connectable)).collect();
    assert_eq!(rows, [(true, true), (false, false)]);
}
