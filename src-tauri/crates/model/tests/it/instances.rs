//! One node's own ports.

use runnel_model::Direction::{Input, Output};
use runnel_model::PortOrigin;

use crate::*;

fn catalog(opted_in: &[&str]) -> Catalog {
    let lists = json!({"type": "array"});
    let spec = spec(json!({"value": {}, "dynamicInputs": lists, "dynamicOutputs": lists}), json!({"value": {}}));
    let node_type =
        NodeType::seed("subject", "Subject", &spec).connectable(&["value", "dynamicInputs"]).configurable(opted_in);
    Catalog::new([spec], [node_type])
}

fn exposure(ports: Value, side: Direction, id: &str) -> Option<bool> {
    let (catalog, document) = (catalog(&[]), one_node(json!({"ports": ports})));
    catalog.instance(document.node("n").unwrap()).unwrap().exposure(side, id)
}

/// Id, name and lane.
fn dynamic_ports(catalog: &Catalog, config: Value, side: Direction) -> Vec<[String; 3]> {
    let document = one_node(config);
    let ports = catalog.instance(document.node("n").unwrap()).unwrap().ports(side).into_iter();
    ports
        .filter(|entry| entry.origin == PortOrigin::Dynamic)
        .map(|entry| [entry.port.id, entry.port.name, entry.port.lane])
        .collect()
}

#[test]
fn rule_expo_2_only_an_entrys_boolean_exposed_overrides_the_default() {
    for (entries, value, error) in [
        (json!([{"id": "value", "exposed": false}, {"id": "error", "exposed": true}]), false, true),
        (json!([{"id": "value"}, {"id": "error"}]), true, false),
        (json!([{"id": "value", "exposed": 0}, {"id": "error", "exposed": "true"}]), true, false),
        (json!([{"id": "value"}, {"id": "value", "exposed": false}]), true, false),
        (json!({"value": {"exposed": false}}), true, false),
    ] {
        let ports = json!({"outputs": entries});
        assert_eq!(
            (exposure(ports.clone(), Output, "value"), exposure(ports, Output, "error")),
            (Some(value), Some(error)),
            "{entries}"
        );
    }
}

#[test]
fn rule_expo_3_an_override_never_crosses_sides() {
    for (hidden, other) in [(Input, Output), (Output, Input)] {
        let ports = json!({hidden.plural(): [{"id": "value", "exposed": false}]});
        assert_eq!(
            (exposure(ports.clone(), hidden, "value"), exposure(ports, other, "value")),
            (Some(false), Some(true))
        );
    }
}

#[test]
fn rule_dyn_1_a_node_has_dynamic_ports_only_on_a_side_that_its_type_opts_into() {
    let config = json!({"dynamicInputs": [{"name": "a"}], "dynamicOutputs": [{"name": "b"}]});
    let counts =
        |opted_in: &[&str]| Direction::BOTH.map(|side| dynamic_ports(&catalog(opted_in), config.clone(), side).len());
    assert_eq!(
        [counts(&[]), counts(&["dynamicOutputs"]), counts(&["dynamicInputs", "dynamicOutputs"])],
        [[0, 0], [0, 1], [1, 1]]
    );
    let both = catalog(&["dynamicInputs", "dynamicOutputs"]);
    assert_eq!(
        served(both.definition("subject").unwrap())["config"],
        json!({"dynamicInputs": [], "dynamicOutputs": []})
    );
}

#[test]
fn rule_dyn_2_a_definition_falls_back_on_its_name_and_on_mixed_and_any_value_lane_can_be_picked() {
    let catalog = catalog(&["dynamicInputs"]);
    let definitions = json!([{"name": "a", "label": "Topic", "dataType": "string"}, {"name": "b"}, {"name": "c", "dataType": "unserved"}]);
    assert_eq!(
        dynamic_ports(&catalog, json!({"dynamicInputs": definitions}), Input),
        [["a", "Topic", "string"], ["b", "b", "mixed"], ["c", "c", "mixed"]]
    );
    let lanes = catalog.lanes();
    let unpickable = lanes.data_types.iter().filter(|lane| lanes.pickable().all(|picked| picked != *lane));
    assert_eq!(unpickable.map(|lane| &lane.id).collect::<Vec<_>>(), ["trigger", "tool", "any"]);
}

#[test]
fn rule_dyn_7_the_list_of_definitions_is_never_a_port_and_is_empty_after_an_opt_out() {
    let with_default = |opted_in: &[&str]| {
        let own = catalog(opted_in);
        let node_type =
            own.node_type("subject").unwrap().clone().with_default("dynamicInputs", json!([{"name": "preset"}]));
        own.with_node_types([node_type])
    };
    let (opted_in, opted_out) = (with_default(&["dynamicInputs"]), with_default(&[]));
    assert_eq!(dynamic_ports(&opted_in, json!({}), Input)[0][0], "preset");
    assert_eq!(dynamic_ports(&opted_in, json!({"dynamicInputs": [{"name": "own"}]}), Input)[0][0], "own");
    for config in [json!({}), json!({"dynamicInputs": [{"name": "stale"}]})] {
        assert!(dynamic_ports(&opted_out, config, Input).is_empty());
    }
    for (catalog, is_setting) in [(opted_in, true), (opted_out, false)] {
        let definition = catalog.definition("subject").unwrap();
        assert_eq!(
            (port(definition, Input, "dynamicInputs"), definition.is_configurable("dynamicInputs")),
            (Value::Null, is_setting)
        );
    }
}

#[test]
fn a_dynamic_port_has_the_label_description_and_requirement_that_it_was_given() {
    let spec = spec(json!({"dynamicInputs": {"type": "array"}}), json!({}));
    let catalog = catalog_of(spec, json!({"parameters": {"dynamicInputs": {"configurable": true}}}));
    let document = one_node(
        json!({"dynamicInputs": [{"name": "x", "label": "Sum", "description": "In euros.", "required": true}]}),
    );
    let ports = catalog.instance(document.node("n").unwrap()).unwrap().ports(Direction::Input);
    let port = &ports.iter().find(|entry| entry.port.id == "x").unwrap().port;
    assert_eq!(json!([port.name, port.description, port.required]), json!(["Sum", "In euros.", true]));
}

#[test]
fn a_placeholders_port_keeps_its_stored_name_and_stays_hidden() {
    let inputs = json!([{"id": "p", "name": "Price", "exposedByDefault": false}]);
    let document =
        Document::from_json(json!({"nodes": [{"id": "n", "data": {"metadata": {"inputs": inputs}}}]})).unwrap();
    let port = runnel_model::placeholder_ports(document.node("n").unwrap(), None, Direction::Input).remove(0);
    assert_eq!((&*port.name, port.exposed_by_default), ("Price", false));
}
