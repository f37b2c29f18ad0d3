use runnel_model::PortConfig;
use runnel_model::lanes::{Lane, LaneSources, Overlay, RETIRED};

use crate::*;

fn shape(id: &str, name: &str) -> Lane {
    Lane {
        id: id.to_owned(),
        name: name.to_owned(),
        schema: Some(json!({"type": "object", "required": ["id"]})),
        ..Lane::default()
    }
}

fn composed(code_shapes: Vec<Lane>, user_shapes: Vec<Lane>, overlay: Value) -> PortConfig {
    PortConfig::compose(&LaneSources { code_shapes, user_shapes, overlay: Overlay::parse(&overlay).unwrap() })
}

fn with_shapes(shapes: Vec<Lane>) -> PortConfig {
    composed(Vec::new(), shapes, json!({}))
}

fn overlaid(overlay: Value) -> PortConfig {
    composed(Vec::new(), Vec::new(), overlay)
}

fn ids(lanes: &PortConfig) -> Vec<&str> {
    lanes.data_types.iter().map(|lane| lane.id.as_str()).collect()
}

/// The served port of an output that asks for `lane`.
fn port_on(lane: &str, lanes: PortConfig) -> Value {
    let catalog = catalog_of(spec(json!({}), json!({"out": {"type": "object", "x-data-type": lane}})), json!({}));
    // Built once under the shipped lanes, so that a stale cache would show.
    assert!(catalog.definition("subject").is_some());
    port(catalog.with_lanes(lanes).definition("subject").unwrap(), Direction::Output, "out")
}

#[test]
fn rule_sch_10a_an_overlay_goes_first_and_wins_but_takes_nothing_away() {
    let shipped = PortConfig::default();
    let own_rule = json!({"from": "string", "to": "mixed", "description": "Mine"});
    let lanes = overlaid(
        json!({"version": "2", "dataTypes": [{"id": "money"}, {"id": "number", "color": "red"}], "compatibilityRules": [own_rule, {"from": "money", "to": "number"}]}),
    );
    let rest = ids(&shipped).into_iter().filter(|id| *id != "number");
    assert_eq!(ids(&lanes), ["money", "number"].into_iter().chain(rest).collect::<Vec<_>>());
    assert_eq!(
        (&*lanes.lane("number").unwrap().color, &*lanes.version, &*lanes.default_data_type),
        ("red", "2", "mixed")
    );
    assert_eq!(
        (json!(lanes.compatibility_rules[0]), lanes.compatibility_rules.len()),
        (own_rule, shipped.compatibility_rules.len() + 1)
    );
    assert!(
        lanes.compatible("money", "number")
            && lanes.compatible("number", "mixed")
            && !lanes.compatible("money", "mixed")
    );
}

#[test]
fn rule_sch_36_the_payload_the_picker_and_derivation_read_one_open_list() {
    let lanes = overlaid(json!({"dataTypes": [{"id": "money"}]}));
    assert_eq!(ids(&lanes).len(), 26);
    assert!(lanes.pickable().any(|lane| lane.id == "money"));
    for served in json!(lanes)["dataTypes"].as_array().unwrap() {
        assert_eq!(served["id"], lanes.lane_of(&json!({"x-data-type": served["id"]})));
    }
}

#[test]
fn rule_sch_38a_a_retired_lane_is_served_disabled_with_its_rules() {
    let lanes = PortConfig::default();
    assert_eq!(RETIRED, ["any"]);
    let any = lanes.lane("any").unwrap();
    assert!(!any.enabled && any.description.as_ref().unwrap().starts_with("Deprecated"));
    for lane in ids(&lanes) {
        assert_eq!([lanes.compatible(lane, "any"), lanes.compatible("any", lane)], [lane != "tool"; 2], "{lane}");
    }
}

#[test]
fn rule_sch_39_compatibility_is_directed_explicit_and_one_hop() {
    let lanes = PortConfig::default();
    for (from, to) in [
        ("string", "mixed"),
        ("mixed", "string"),
        ("string", "trigger"),
        ("trigger", "mixed"),
        ("tool", "tool"),
        ("messages", "array"),
    ] {
        assert!(lanes.compatible(from, to), "{from} to {to}");
    }
    for (from, to) in [
        ("trigger", "string"),
        ("string", "number"),
        ("number", "string"),
        ("array", "json"),
        ("array", "messages"),
        ("tool", "mixed"),
        ("tool", "trigger"),
        ("mixed", "tool"),
        ("unserved", "unserved"),
    ] {
        assert!(!lanes.compatible(from, to), "{from} to {to}");
    }
}

#[test]
fn rule_sch_41_each_layer_outranks_those_before_it_and_ports_go_by_the_result() {
    let code = ["url", "email", "date"].map(|id| shape(id, "code")).to_vec();
    let user = ["email", "date", "order"].map(|id| shape(id, "user")).to_vec();
    let lanes = composed(code, user, json!({"dataTypes": [{"id": "date", "name": "overlay"}]}));
    assert_eq!(
        ["time", "url", "email", "date"].map(|id| lanes.lane(id).unwrap().name.clone()),
        ["Time", "code", "user", "overlay"]
    );
    assert_eq!(keys(&json!(lanes)), ["version", "defaultDataType", "dataTypes", "compatibilityRules"]);
    assert_eq!(
        [port_on("order", lanes), port_on("order", PortConfig::default())].map(|mut port| port["dataType"].take()),
        ["order", "json"]
    );
}

#[test]
fn rule_sch_42_a_shape_is_a_lane_and_every_shipped_lane_but_the_primitives_has_one() {
    let shipped = PortConfig::default();
    let shapeless = shipped.data_types.iter().filter(|lane| lane.schema.is_none()).map(|lane| lane.id.as_str());
    assert_eq!(
        shapeless.collect::<Vec<_>>(),
        ["trigger", "mixed", "string", "number", "boolean", "array", "json", "tool", "any"]
    );
    let lanes = composed(vec![shape("entity:page[]", "Pages")], Vec::new(), json!({}));
    assert_eq!(port_on("entity:page[]", lanes)["dataType"], "entity:page[]");
}

#[test]
fn rule_sch_43_shapes_match_by_id_and_widen_one_way() {
    let lanes = with_shapes(vec![shape("order", "Same"), shape("invoice", "Same")]);
    assert!(
        ["order", "json", "mixed", "trigger"].iter().all(|to| lanes.compatible("order", to))
            && lanes.compatible("mixed", "order")
    );
    assert!(!lanes.compatible("order", "invoice") && !lanes.compatible("json", "order"));
}

#[test]
fn rule_sch_44_a_shape_replaces_a_lane_whole_in_any_order_but_never_a_reserved_one() {
    let shapes = ["url", "b", "a", "trigger", "tool", "mixed", "any"].map(|id| shape(id, "Mine")).to_vec();
    let lanes = with_shapes(shapes.clone());
    assert_eq!(lanes, with_shapes(shapes.into_iter().rev().collect()));
    assert_eq!(lanes.lane("url"), Some(&shape("url", "Mine")));
    assert!(lanes.compatible("url", "url") && lanes.compatible("url", "mixed"));
    for id in ["trigger", "tool", "mixed", "any"] {
        assert_eq!(lanes.lane(id), PortConfig::default().lane(id));
    }
}

#[test]
fn rule_sch_45_a_malformed_overlay_is_refused_but_a_schemas_keywords_are_its_own() {
    for malformed in [
        json!([]),
        json!({"dataTypes": {}}),
        json!({"dataTypes": [["id"]]}),
        json!({"dataTypes": [{"name": "No id"}]}),
        json!({"dataTypes": [{"id": "a"}, {"id": "a"}]}),
        json!({"dataTypes": [{"id": "a", "enabled": "yes"}]}),
        json!({"compatibilityRules": [{"from": "a"}]}),
        json!({"version": 1}),
    ] {
        assert!(Overlay::parse(&malformed).is_err(), "{malformed}");
    }
    assert!(Overlay::parse(&json!({"dataTypes": [{"id": "a", "schema": {"x-unheard-of": 1, "type": 5}}]})).is_ok());
}

#[test]
fn rule_sch_46_a_shapes_schema_is_on_its_lane_alone_and_an_overlay_entry_replaces_it() {
    let lanes = with_shapes(vec![shape("order", "Order")]);
    assert_eq!(json!(lanes.lane("order"))["schema"]["required"], json!(["id"]));
    assert_eq!(json!(lanes.lane("string")).get("schema"), None);
    assert_eq!(port_on("order", lanes).get("schema"), None);
    assert_eq!(overlaid(json!({"dataTypes": [{"id": "url", "color": "red"}]})).lane("url").unwrap().schema, None);
}
