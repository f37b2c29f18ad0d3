//! How a node type divides a processor's parameters into ports, settings and defaults.

use runnel_model::Direction::{Input, Output};

use crate::*;

fn four_ways(required: bool) -> NodeDefinition {
    let gates = |connectable, configurable| json!({"connectable": connectable, "configurable": configurable, "required": required});
    let parameters = json!({"wire": gates(true, false), "setting": gates(false, true), "both": gates(true, true), "neither": gates(false, false)});
    build(
        spec(json!({"wire": {}, "setting": {}, "both": {}, "neither": {}}), json!({})),
        json!({"parameters": parameters}),
    )
}

#[test]
fn rule_sch_1_ports_come_from_the_two_schemas_and_looks_from_the_node_type() {
    let written = json!({
        "icon": "mdi:star",
        "parameters": {"text": {"connectable": true}, "ghost": {"connectable": true}},
        "outputs": {"phantom": {"exposed": true}},
        "inputs": [{"id": "listed"}],
    });
    let definition = build(spec(json!({"text": {}}), json!({"result": {}})), written);
    assert_eq!(port_ids(&definition, Input), ["text", "loop_back", "trigger"]);
    assert_eq!(port_ids(&definition, Output), ["result", "trigger", "error"]);
    assert_eq!(served(&definition)["icon"], "mdi:star");
}

#[test]
fn rule_sch_2_gates_come_from_the_node_type_alone_and_namesakes_in_the_schema_are_served_as_written() {
    let claims = json!({"connectable": true, "configurable": true, "required": true});
    let definition = build(
        spec(json!({"unlisted": claims, "setting": claims}), json!({})),
        json!({"parameters": {"setting": {"configurable": true}}}),
    );
    let config = &definition.metadata.config_schema;
    assert_eq!(port_ids(&definition, Input), ["loop_back", "trigger"]);
    assert!(config["properties"]["unlisted"].is_null() && config["required"].is_null());
    assert_eq!(config["properties"]["setting"], claims);
}

#[test]
fn rule_sch_3_connectable_and_configurable_are_independent() {
    let definition = four_ways(false);
    assert_eq!(keys(&definition.input_schema["properties"]), ["wire", "both", "loop_back", "trigger"]);
    assert_eq!(keys(&definition.metadata.config_schema["properties"])[..3], ["setting", "both", "instanceTitle"]);
}

#[test]
fn rule_sch_4_a_hidden_parameter_is_no_port_field_or_default_whatever_the_node_type_says() {
    let parameters = json!({"new": {"format": "hidden", "default": 1}, "old": {"hidden": true, "default": 1}, "branches": {"format": "hidden"}});
    let open = json!({"connectable": true, "configurable": true, "required": true});
    let definition = build(
        spec(parameters, json!({})),
        json!({"parameters": {"new": open, "old": open, "branches": {"configurable": true}}}),
    );
    assert_eq!(port_ids(&definition, Input), ["loop_back", "trigger"]);
    assert_eq!(keys(&definition.metadata.config_schema["properties"])[..2], ["branches", "instanceTitle"]);
    assert_eq!(served(&definition)["config"], json!({"branches": []}));
}

#[test]
fn rule_sch_5_the_three_lists_are_never_ports_and_always_have_a_default() {
    let parameters = json!({"dynamicInputs": {}, "dynamicOutputs": {"default": ["schema"]}, "branches": {"default": ["schema"]}, "plain": {}});
    let open = json!({"connectable": true, "configurable": true});
    let own = json!({"connectable": true, "configurable": true, "default": ["type"]});
    let definition = build(
        spec(parameters, json!({})),
        json!({"parameters": {"dynamicInputs": open, "dynamicOutputs": open, "branches": own, "plain": open}}),
    );
    assert_eq!(port_ids(&definition, Input), ["plain", "loop_back", "trigger"]);
    assert_eq!(
        served(&definition)["config"],
        json!({"dynamicInputs": [], "dynamicOutputs": ["schema"], "branches": ["type"]})
    );
}

#[test]
fn rule_sch_6_a_parameter_is_listed_as_required_only_where_nothing_else_can_fill_it() {
    let definition = four_ways(true);
    assert_eq!(
        (&definition.input_schema["required"], &definition.metadata.config_schema["required"]),
        (&json!(["wire"]), &json!(["setting"]))
    );
    assert_eq!(port(&definition, Input, "both")["required"], false);
    assert!(definition.node_type.parameter("both").required);
}

#[test]
fn rule_sch_7_an_output_is_there_unless_the_node_type_switches_it_off() {
    let outputs = json!({"off": {"exposed": false}, "on": {"exposed": true}, "blank": {}});
    let definition =
        build(spec(json!({}), json!({"off": {}, "on": {}, "blank": {}, "unlisted": {}})), json!({"outputs": outputs}));
    assert_eq!(port_ids(&definition, Output), ["on", "blank", "unlisted", "trigger", "error"]);
}

#[test]
fn rule_cfg_1_a_gate_that_the_node_type_does_not_record_is_shut() {
    let read = node_type(json!({"parameters": {"blank": {}, "wire": {"connectable": true}}}));
    let gates = |key| (read.parameter(key).connectable, read.parameter(key).configurable, read.parameter(key).required);
    assert_eq!(
        [gates("unlisted"), gates("blank"), gates("wire")],
        [(false, false, false), (false, false, false), (true, false, false)]
    );
}

#[test]
fn rule_cfg_2_a_port_with_no_recorded_exposure_is_exposed() {
    let parameters =
        json!({"blank": {"connectable": true}, "hidden": {"connectable": true, "exposed_by_default": false}});
    let definition =
        build(spec(json!({"blank": {}, "hidden": {}}), json!({"out": {}})), json!({"parameters": parameters}));
    let exposed = |side, id| definition.metadata.port(side, id).unwrap().exposed_by_default;
    assert_eq!([exposed(Input, "blank"), exposed(Output, "out"), exposed(Input, "hidden")], [true, true, false]);
}

#[test]
fn rule_cfg_3_the_node_types_default_wins_unless_it_is_null() {
    let default = |own: Value, schema: Value| {
        build(spec(json!({"a": {"default": schema}}), json!({})), json!({"parameters": {"a": {"default": own}}}))
            .effective_default("a")
            .clone()
    };
    for own in [json!("own"), json!(false), json!(0), json!(""), json!([])] {
        assert_eq!(default(own.clone(), json!("schema")), own);
    }
    assert_eq!(
        (default(Value::Null, json!("schema")), default(Value::Null, Value::Null)),
        (json!("schema"), Value::Null)
    );
}

#[test]
fn rule_cfg_18_only_a_setting_with_a_default_has_one_published() {
    let parameters =
        json!({"own": {"default": 1}, "inherited": {"default": false}, "none": {}, "wire": {"default": 1}});
    let setting = json!({"configurable": true});
    let gates = json!({"own": {"configurable": true, "default": 2}, "inherited": setting, "none": setting, "wire": {"connectable": true}});
    assert_eq!(
        served(&build(spec(parameters.clone(), json!({})), json!({"parameters": gates})))["config"],
        json!({"own": 2, "inherited": false})
    );
    assert_eq!(served(&build(spec(parameters, json!({})), json!({})))["config"], json!({}));
}

#[test]
fn phps_empty_collections_in_a_node_type_are_read_by_what_is_expected() {
    let written = json!({"tags": {}, "outputs": [], "confirmation": [], "parameters": {"list": {"default": {}}, "map": {"default": []}}});
    let definition = build(spec(json!({"list": {"type": "array"}, "map": {"type": "object"}}), json!({})), written);
    assert_eq!((definition.effective_default("list"), definition.effective_default("map")), (&json!([]), &json!({})));
}
