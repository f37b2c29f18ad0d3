//! The ports and settings that a node type gets without declaring them.

use runnel_model::Direction::{Input, Output};
use runnel_model::Role;

use crate::*;

const ROLES: [Role; 4] = [Role::Ordinary, Role::Start, Role::Terminal, Role::NonExecutable];

fn bare(role: Role, written: Value) -> NodeDefinition {
    build(spec(json!({}), json!({})).with_role(role), written)
}

fn with_everything(more: Value) -> NodeDefinition {
    let mut written = json!({"tool_exposed": true, "unified_input_exposed": true, "unified_output_exposed": true});
    written.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    bare(Role::Ordinary, written)
}

/// For each of `ROLES`, whether the port is there.
fn presence(side: Direction, id: &str) -> [bool; 4] {
    ROLES.map(|role| bare(role, json!({})).metadata.port(side, id).is_some())
}

/// Lane, order and default exposure.
fn traits<'a>(definition: &'a NodeDefinition, side: Direction, id: &str) -> (&'a str, i32, bool) {
    assert_eq!(port_ids(definition, side).iter().filter(|known| **known == id).count(), 1);
    let port = definition.metadata.port(side, id).unwrap();
    (&port.lane, port.display_order, port.exposed_by_default)
}

/// A type that declares `id` itself, as a text, on both sides.
fn declaring(id: &str) -> NodeDefinition {
    let own = json!({id: {"type": "string"}});
    build(spec(own.clone(), own), json!({"tool_exposed": true, "parameters": {id: {"connectable": true}}}))
}

const DECLARED: (&str, i32, bool) = ("string", 0, true);

#[test]
fn rule_sch_11_all_but_a_start_node_get_a_trigger_input() {
    assert_eq!(presence(Input, "trigger"), [true, false, true, true]);
    assert_eq!(traits(&bare(Role::Ordinary, json!({})), Input, "trigger"), ("trigger", 100, true));
    assert_eq!(traits(&declaring("trigger"), Input, "trigger"), DECLARED);
}

#[test]
fn rule_sch_12_all_but_a_terminal_node_get_a_trigger_output() {
    assert_eq!(presence(Output, "trigger"), [true, true, false, true]);
    assert_eq!(
        traits(&bare(Role::Ordinary, json!({"visual_type": "terminal"})), Output, "trigger"),
        ("trigger", 100, true)
    );
    assert_eq!(traits(&declaring("trigger"), Output, "trigger"), DECLARED);
}

#[test]
fn rule_sch_13_only_a_type_offered_as_a_tool_gets_a_tool_output_and_none_gets_a_tool_input() {
    let offered = with_everything(json!({}));
    assert_eq!(presence(Output, "tool"), [false; 4]);
    assert_eq!((traits(&offered, Output, "tool"), port(&offered, Input, "tool")), (("tool", 110, false), Value::Null));
    assert_eq!(traits(&declaring("tool"), Output, "tool"), DECLARED);
}

#[test]
fn rule_sch_14_every_node_that_runs_gets_the_one_hidden_error_output() {
    assert_eq!(presence(Output, "error"), [true, true, true, false]);
    assert_eq!(traits(&declaring("error"), Output, "error"), ("json", 120, false));
}

#[test]
fn rule_sch_32_only_an_ordinary_node_gets_a_hidden_loop_back_unless_it_has_its_own() {
    assert_eq!(presence(Input, "loop_back"), [true, false, false, false]);
    assert_eq!(traits(&bare(Role::Ordinary, json!({})), Input, "loop_back"), ("trigger", 95, false));
    assert_eq!(traits(&declaring("loop_back"), Input, "loop_back"), DECLARED);
}

#[test]
fn rule_sch_15_a_reserved_ports_property_says_false_or_nothing() {
    let outputs = &bare(Role::Ordinary, json!({"tool_exposed": true, "reserved_port_exposure": {"tool": true}}))
        .output_schema["properties"];
    let said = ["error", "trigger", "tool"].map(|id| outputs[id].get("x-exposed-by-default"));
    assert_eq!(said, [Some(&json!(false)), None, None]);
}

#[test]
fn rule_sch_16_only_the_triggers_start_exposed_and_a_node_type_can_flip_each_port() {
    let table = [
        ("input", Input, "input"),
        ("loop_back", Input, "loop_back"),
        ("trigger_input", Input, "trigger"),
        ("output", Output, "output"),
        ("trigger_output", Output, "trigger"),
        ("tool", Output, "tool"),
        ("error", Output, "error"),
    ];
    let defaults = table.map(|(_, _, id)| id == "trigger");
    let exposure = |definition: NodeDefinition| table.map(|(_, side, id)| traits(&definition, side, id).2);
    assert_eq!(exposure(with_everything(json!({}))), defaults);
    for (index, (key, ..)) in table.into_iter().enumerate() {
        let mut expected = defaults;
        expected[index] = !expected[index];
        assert_eq!(
            exposure(with_everything(json!({"reserved_port_exposure": {key: expected[index]}}))),
            expected,
            "{key}"
        );
    }
}

#[test]
fn rule_sch_37_a_control_port_has_a_lane_and_no_type_and_cannot_be_picked() {
    let definition = with_everything(json!({}));
    let (inputs, outputs) = (&definition.input_schema["properties"], &definition.output_schema["properties"]);
    for (property, lane) in [
        (&inputs["trigger"], "trigger"),
        (&inputs["loop_back"], "trigger"),
        (&outputs["trigger"], "trigger"),
        (&outputs["tool"], "tool"),
    ] {
        assert_eq!((property.get("type"), &property["x-data-type"]), (None, &json!(lane)));
        let catalog = Catalog::default();
        assert!(catalog.lanes().serves(lane) && catalog.lanes().pickable().all(|picked| picked.id != lane));
    }
}

fn unified(properties: Value, gates: Value, outputs: Value) -> NodeDefinition {
    build(
        spec(properties.clone(), properties),
        json!({"unified_input_exposed": true, "unified_output_exposed": true, "parameters": gates, "outputs": outputs}),
    )
}

fn described_keys(definition: &NodeDefinition, side: Direction) -> &str {
    definition.metadata.ports(side)[0].description.split_once(": ").unwrap().1
}

#[test]
fn rule_sch_17_the_unified_input_comes_first_hidden_and_lists_the_connectable_keys() {
    let definition = unified(
        json!({"a": {}, "b": {}, "c": {}}),
        json!({"a": {"connectable": true}, "b": {"configurable": true}, "c": {"connectable": true}}),
        json!({}),
    );
    assert_eq!((port_ids(&definition, Input)[0], traits(&definition, Input, "input")), ("input", ("json", 0, false)));
    assert_eq!(described_keys(&definition, Input), "a, c");
    assert_eq!(presence(Input, "input"), [false; 4]);
}

#[test]
fn rule_sch_18_the_unified_output_comes_first_hidden_and_lists_the_exposed_keys() {
    let definition = unified(json!({"a": {}, "b": {}, "c": {}}), json!({}), json!({"b": {"exposed": false}}));
    assert_eq!(
        (port_ids(&definition, Output)[0], traits(&definition, Output, "output")),
        ("output", ("json", 0, false))
    );
    assert_eq!(described_keys(&definition, Output), "a, c");
    assert_eq!(presence(Output, "output"), [false; 4]);
}

#[test]
fn rule_sch_19_neither_list_names_the_trigger_or_a_hidden_parameter() {
    let wire = json!({"connectable": true});
    let properties = json!({"a": {}, "trigger": {}, "new": {"format": "hidden"}, "old": {"hidden": true}});
    let definition = unified(properties, json!({"a": wire, "trigger": wire, "new": wire, "old": wire}), json!({}));
    assert_eq!(Direction::BOTH.map(|side| described_keys(&definition, side)), ["a", "a"]);
}

#[test]
fn rule_sch_20_a_choice_of_looks_replaces_any_declared_setting_and_one_look_writes_nothing() {
    let looks = |supported: Value| {
        let written = json!({"visual_type": "simple", "supported_visual_types": supported, "parameters": {"nodeType": {"configurable": true}}});
        served(&build(spec(json!({"nodeType": {"type": "integer", "default": 7}}), json!({})), written))
    };
    let two = looks(json!(["default", "simple"]));
    let property = &two["configSchema"]["properties"]["nodeType"];
    assert_eq!(
        [&property["type"], &property["default"], &two["config"]["nodeType"], &two["type"]],
        ["string", "simple", "simple", "simple"]
    );
    assert_eq!(property["enum"], json!(["default", "simple"]));
    assert_eq!(
        looks(json!(["simple"]))["configSchema"]["properties"]["nodeType"],
        json!({"type": "integer", "default": 7})
    );
}

#[test]
fn rule_sch_21_every_node_has_a_title_and_only_those_that_run_have_retries_and_ports() {
    let settings = |role| bare(role, json!({})).metadata.config_schema["properties"].take();
    assert_eq!(keys(&settings(Role::NonExecutable)), ["instanceTitle", "instanceDescription"]);
    assert_eq!(keys(&settings(Role::Start)), ["instanceTitle", "instanceDescription", "maxRetries", "ports"]);
    let own = build(
        spec(json!({"maxRetries": {"maximum": 2}}), json!({})),
        json!({"parameters": {"maxRetries": {"configurable": true}}}),
    );
    assert_eq!(own.metadata.config_properties()["maxRetries"], json!({"maximum": 2}));
    assert!(own.metadata.config_properties().contains_key("ports") && own.metadata.config.is_empty());
}

#[test]
fn rule_sch_22_config_edit_is_passed_through_or_missing() {
    assert_eq!(served(&bare(Role::Ordinary, json!({"config_edit": {"any": [1]}})))["configEdit"], json!({"any": [1]}));
    for written in [json!({}), json!({"config_edit": null})] {
        assert_eq!(served(&bare(Role::Ordinary, written)).get("configEdit"), None);
    }
}

#[test]
fn a_declared_port_is_not_taken_for_a_reserved_one() {
    let definition =
        build(spec(json!({"p": {}}), json!({"p": {}})), json!({"parameters": {"p": {"connectable": true}}}));
    for side in Direction::BOTH {
        assert_eq!(["p", "trigger"].map(|port| definition.is_reserved_port(side, port)), [false, true]);
    }
}
