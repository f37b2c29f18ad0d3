//! From a schema's property to a port.

use runnel_model::Direction::{Input, Output};

use crate::*;

/// The port that `property` becomes, which must be the same on both sides.
fn port_of(property: Value) -> Value {
    let definition = build(
        spec(json!({"p": property}), json!({"p": property})),
        json!({"parameters": {"p": {"connectable": true}}}),
    );
    let (mut input, mut output) = (port(&definition, Input, "p"), port(&definition, Output, "p"));
    let directions = [&mut input, &mut output].map(|port| port.as_object_mut().unwrap().shift_remove("type").unwrap());
    assert_eq!((directions, &input), ([json!("input"), json!("output")], &output));
    input
}

fn lane(property: Value) -> Value {
    port_of(property)["dataType"].take()
}

#[test]
fn rule_sch_8_one_mapping_makes_both_inputs_and_outputs() {
    let full = json!({"type": "string", "title": "Name", "description": "Who.", "default": "Ada", "x-port-order": 3});
    let expected = json!({"id": "p", "name": "Name", "dataType": "string", "required": false, "description": "Who.", "defaultValue": "Ada", "displayOrder": 3});
    assert_eq!(port_of(full), expected);
    assert_eq!(
        port_of(json!({"x-port-order": "3"})),
        json!({"id": "p", "name": "p", "dataType": "mixed", "required": false})
    );

    let mut requiring = spec(json!({"p": {}}), json!({"p": {}}));
    requiring.outputs["required"] = json!(["p"]);
    let definition = build(requiring, json!({"parameters": {"p": {"connectable": true, "required": true}}}));
    assert!(Direction::BOTH.iter().all(|side| port(&definition, *side, "p")["required"] == true));
}

#[test]
fn rule_sch_9_of_several_types_the_first_that_is_not_null_gives_the_lane() {
    let lanes =
        [json!(["string", "null"]), json!(["null", "integer"]), json!(["array", "string"]), json!(["null"]), json!([])];
    assert_eq!(lanes.map(|types| lane(json!({"type": types}))), ["string", "number", "array", "mixed", "mixed"]);
}

#[test]
fn rule_sch_10_a_served_lane_wins_and_otherwise_a_closed_table_decides() {
    assert_eq!(lane(json!({"type": "array", "x-data-type": "messages"})), "messages");
    assert_eq!(lane(json!({"type": "array", "x-data-type": "unserved"})), "array");
    let lanes = ["string", "number", "integer", "boolean", "array", "object", "json", "String"]
        .map(|word| lane(json!({"type": word})));
    assert_eq!(lanes, ["string", "number", "number", "boolean", "array", "json", "mixed", "mixed"]);
    assert!(lanes.iter().all(|lane| Catalog::default().lanes().serves(lane.as_str().unwrap())));
}

#[test]
fn rule_sch_35_what_declares_no_type_is_mixed_like_the_served_default() {
    assert_eq!([json!({}), json!({"type": "null"}), json!({"type": 5}), json!(true)].map(lane), ["mixed"; 4]);
    assert_eq!(json!(Catalog::default().lanes())["defaultDataType"], "mixed");
}

#[test]
fn rule_sch_27_three_keys_are_written_only_when_they_differ_from_their_default() {
    assert_eq!(keys(&port_of(json!({"default": null, "x-port-order": 0}))), ["id", "name", "dataType", "required"]);
    for default in [json!(false), json!(0), json!(""), json!([])] {
        assert_eq!(port_of(json!({"default": default}))["defaultValue"], default);
    }
    let hidden = port(&build(spec(json!({}), json!({})), json!({})), Output, "error");
    assert_eq!((&hidden["exposedByDefault"], &hidden["displayOrder"]), (&json!(false), &json!(120)));
}

fn suggesting(suggestion: Value) -> ProcessorSpec {
    let properties = json!({"p": {"x-exposed-by-default": suggestion}});
    spec(properties.clone(), properties)
}

/// Whether `p` is exposed by default, as an input and as an output.
fn exposure(spec: ProcessorSpec, node_type: &NodeType) -> [bool; 2] {
    let definition = Catalog::new([spec], []).build(node_type).unwrap();
    Direction::BOTH.map(|side| definition.metadata.port(side, "p").unwrap().exposed_by_default)
}

fn seeded(spec: &ProcessorSpec) -> NodeType {
    NodeType::seed("subject", "Subject", spec).connectable(&["p"])
}

#[test]
fn rule_expo_5_only_the_boolean_false_suggests_hiding() {
    assert_eq!(exposure(suggesting(json!(false)), &seeded(&suggesting(json!(false)))), [false; 2]);
    for other in [json!(true), Value::Null, json!(0), json!(""), json!("false")] {
        assert_eq!(exposure(suggesting(other.clone()), &seeded(&suggesting(other))), [true; 2]);
    }
}

#[test]
fn rule_expo_6_a_suggestion_that_changes_later_does_not_change_a_node_type() {
    for first in [true, false] {
        assert_eq!(exposure(suggesting(json!(!first)), &seeded(&suggesting(json!(first)))), [first; 2]);
    }
}

#[test]
fn rule_expo_7_a_published_schema_has_the_node_types_false_or_no_key() {
    for (suggested, stored, published) in
        [(true, json!(false), Some(&json!(false))), (false, json!(true), None), (true, Value::Null, None)]
    {
        let written = json!({"parameters": {"p": {"connectable": true, "exposed_by_default": stored}}, "outputs": {"p": {"exposed_by_default": stored}}});
        let definition = build(suggesting(json!(suggested)), written);
        for schema in [&definition.input_schema, &definition.output_schema] {
            assert_eq!(schema["properties"]["p"].get("x-exposed-by-default"), published);
        }
    }
}

#[test]
fn rule_expo_8_a_port_with_no_stored_exposure_is_exposed_despite_a_suggestion() {
    assert_eq!(
        exposure(suggesting(json!(false)), &node_type(json!({"parameters": {"p": {"connectable": true}}}))),
        [true; 2]
    );
}
