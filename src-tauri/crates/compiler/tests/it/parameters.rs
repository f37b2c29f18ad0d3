//! How a node's parameters get their values.

use std::sync::Arc;

use runnel_compiler::Plan;
use runnel_compiler::plan::{InputSlot, ParameterLayout};
use runnel_model::{Catalog, NodeError, NodeType, Params, ProcessorSpec};
use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::support::{self, document, listed};

const WITH_BUNDLE: &str = r#"{"inputs": [{"id": "input", "exposed": true}]}"#;

/// The first word of each parameter's name says which gates are open.
fn catalog() -> Catalog {
    let with_default = json!({"default": "default"});
    let parameters = json!({
        "both": with_default,
        "wire": with_default,
        "setting": with_default,
        "shut": with_default,
        "both_hidden": {"default": "default", "x-exposed-by-default": false},
        "both_blank": {},
        "__internal": with_default,
        "dynamicInputs": {"type": "array"},
    });
    let spec = ProcessorSpec::new("test:gates", parameters, json!({}));
    let node_type = NodeType::seed("gates", "Gates", &spec)
        .connectable(&["both", "wire", "both_hidden", "both_blank"])
        .configurable(&["both", "setting", "both_hidden", "both_blank", "__internal", "dynamicInputs"]);
    Catalog::new([spec], [NodeType { unified_input_exposed: true, ..node_type }])
}

fn plan_of(catalog: &Catalog, node_type: &str, config: Value) -> Plan {
    runnel_compiler::compile(&document(&Flow::new().node("n", node_type, config)), catalog).unwrap()
}

/// With each of `sent` arriving at the port of its name.
fn assemble(plan: &Plan, sent: &Value) -> Params {
    let layout = &plan.nodes[0].parameters;
    let arrival = |(port, value): (&String, &Value)| Some((layout.input_slot(port)?, Arc::new(value.clone())));
    let arrivals: Vec<_> = sent.as_object().unwrap().iter().filter_map(arrival).collect();
    layout.assemble(arrivals.iter().map(|(slot, value)| (*slot, value)))
}

fn resolve(config: Value, sent: Value) -> Value {
    assemble(&plan_of(&catalog(), "gates", config), &sent)
        .iter()
        .map(|(name, value)| (name, Value::clone(value)))
        .collect()
}

fn resolve_with_bundle(mut config: Value, sent: Value) -> Value {
    config["ports"] = serde_json::from_str(WITH_BUNDLE).unwrap();
    resolve(config, sent)
}

fn all(value: &str) -> Value {
    ["both", "wire", "setting", "shut", "both_hidden", "__internal"].into_iter().map(|key| (key, value)).collect()
}

/// Checks `sent` as the value of a parameter with this schema.
fn check(schema: Value, required: bool, sent: Option<Value>) -> Result<(), NodeError> {
    let spec = ProcessorSpec::new("test:one", json!({"p": schema}), json!({}));
    let node_type =
        NodeType::seed("one", "One", &spec).connectable(&["p"]).required(if required { &["p"] } else { &[] });
    let plan = plan_of(&Catalog::new([spec], [node_type]), "one", json!({}));
    ParameterLayout::check(
        &assemble(&plan, &sent.map_or(json!({}), |sent| json!({"p": sent}))),
        &plan.type_of(0).parameters,
        |_| true,
    )
}

/// The names of the constraints that `value` fails.
fn failed(schema: Value, value: Value) -> Value {
    check(schema, false, Some(value)).err().map_or(json!([]), |error| error.details.unwrap()["constraints"].clone())
}

#[test]
fn rule_cfg_4_what_arrives_wins_only_on_a_connectable_and_exposed_port() {
    let resolved = resolve(all("config"), all("sent"));
    assert_eq!(
        ["both", "wire", "setting", "shut", "both_hidden"].map(|key| &resolved[key]),
        ["sent", "sent", "config", "default", "config"]
    );
    let shown = json!({"ports": {"inputs": [{"id": "both_hidden", "exposed": true}, {"id": "shut", "exposed": true}]}});
    let resolved = resolve(shown, all("sent"));
    assert_eq!([&resolved["both_hidden"], &resolved["shut"]], ["sent", "default"]);
}

#[test]
fn rule_cfg_5_the_config_is_read_only_for_a_configurable_parameter_exposed_or_not() {
    let resolved = resolve(all("config"), json!({}));
    assert_eq!(
        ["both", "setting", "both_hidden", "wire", "shut"].map(|key| &resolved[key]),
        ["config", "config", "config", "default", "default"]
    );
}

#[test]
fn rule_cfg_6_the_default_applies_whatever_the_gates() {
    let resolved = resolve(json!({}), json!({}));
    assert!(all("").as_object().unwrap().keys().all(|key| resolved[key] == "default"), "{resolved}");
    assert_eq!(assemble(&plan_of(&support::catalog(), "preset", json!({})), &json!({})).get("in"), "preset");
}

#[test]
fn rule_cfg_7_a_null_is_a_value_at_each_priority_also_in_a_stored_plan() {
    for (sent, config, expected) in [
        (json!({"both": null}), json!({"both": "config"}), Value::Null),
        (json!({}), json!({"both": null}), Value::Null),
        (json!({}), json!({"both": "config"}), json!("config")),
        (json!({}), json!({}), json!("default")),
    ] {
        let plan = plan_of(&catalog(), "gates", config);
        let stored: Plan = serde_json::from_str(&json!(plan).to_string()).unwrap();
        assert_eq!([assemble(&plan, &sent).get("both"), assemble(&stored, &sent).get("both")], [&expected; 2]);
    }
}

#[test]
fn rule_cfg_8_an_internal_parameter_takes_what_arrives_and_never_the_config() {
    let resolved = resolve(all("config"), json!({"__internal": "sent", "__undeclared": 1}));
    assert_eq!((&resolved["__internal"], resolved.get("__undeclared")), (&json!("sent"), None));
    assert_eq!(resolve(all("config"), json!({}))["__internal"], "default");
    assert!(!catalog().definition("gates").unwrap().metadata.config_properties().contains_key("__internal"));
}

#[test]
fn rule_cfg_9_only_null_fails_a_required_parameter_and_the_error_names_it() {
    for (schema, sent) in [(json!({}), None), (json!({"default": 1}), Some(Value::Null))] {
        let error = check(schema, true, sent).unwrap_err();
        assert!(error.code == "MISSING_PARAMETER" && error.message.contains("\"p\""));
    }
    assert_eq!(check(json!({"default": 1}), true, None), Ok(()));
    for sent in [json!(""), json!(0), json!(false), json!([])] {
        assert_eq!(check(json!({}), true, Some(sent)), Ok(()));
    }
    // `count` is out of range, but is not looked at before every required parameter has a value.
    let plan = plan_of(&support::catalog(), "form", json!({"count": 99}));
    let error =
        ParameterLayout::check(&assemble(&plan, &json!({})), &plan.type_of(0).parameters, |_| true).unwrap_err();
    assert_eq!(*error.details.unwrap(), json!({"parameter": "needed"}));
}

#[test]
fn rule_cfg_10_type_and_enum_end_the_check_and_null_skips_it() {
    let schema = json!({"type": "string", "enum": ["a1", "long"], "minLength": 3, "pattern": "^[a-z]+$"});
    let failures =
        [json!(5), json!("b"), json!("a1"), json!("long"), Value::Null].map(|value| failed(schema.clone(), value));
    assert_eq!(failures, [json!(["type"]), json!(["enum"]), json!(["minLength", "pattern"]), json!([]), json!([])]);
    let from_the_default = check(json!({"maximum": 1, "default": 2}), false, None).unwrap_err();
    assert_eq!(from_the_default.message, "The parameter \"p\" must be at most 1, but is 2 (maximum).");
}

#[test]
fn rule_cfg_11_a_type_is_matched_with_no_conversion_and_an_unknown_one_passes() {
    for (wanted, value) in [
        ("number", json!("5")),
        ("boolean", json!(1)),
        ("string", json!(5)),
        ("integer", json!(1.5)),
        ("object", json!([])),
        ("array", json!({})),
    ] {
        assert_eq!(failed(json!({"type": wanted}), value), json!(["type"]), "{wanted}");
    }
    for (wanted, value) in
        [(json!("integer"), json!(2.0)), (json!("colour"), json!(5)), (json!(["string", "array"]), json!([]))]
    {
        assert_eq!(failed(json!({"type": wanted}), value), json!([]), "{wanted}");
    }
}

#[test]
fn rule_cfg_12_a_known_format_is_enforced_and_an_unknown_one_passes() {
    for (format, good, bad) in [
        ("email", "ada@example.org", "ada@"),
        ("uri", "https://example.org", "example.org"),
        ("uuid", "7d1f0c52-0000-4000-8000-000000000001", "7d1f0c52"),
        ("date", "2024-02-29", "2025-02-29"),
        ("date-time", "2025-01-31T09:00:00+01:00", "2025-01-31"),
    ] {
        assert_eq!(
            [good, bad].map(|text| failed(json!({"format": format}), json!(text))),
            [json!([]), json!(["format"])],
            "{format}"
        );
    }
    assert_eq!(failed(json!({"format": "multiline"}), json!("anything")), json!([]));
}

#[test]
fn rule_cfg_13_nothing_undeclared_is_resolved() {
    let resolved = resolve(
        json!({"stray": 1, "instanceTitle": "T", "dynamicInputs": [{"name": "topic"}]}),
        json!({"unknown": 1, "trigger": 1}),
    );
    let names: Vec<_> = resolved.as_object().unwrap().keys().collect();
    assert_eq!(
        names,
        ["both", "wire", "setting", "shut", "both_hidden", "both_blank", "__internal", "dynamicInputs", "topic"]
    );
}

#[test]
fn rule_cfg_14_a_parameter_with_no_value_is_present_as_null() {
    assert_eq!(resolve(json!({}), json!({})).get("both_blank"), Some(&Value::Null));
}

#[test]
fn rule_cfg_15_a_dynamic_input_is_copied_with_no_gate_or_check() {
    let definitions = json!([{"name": ""}, {"name": "count", "dataType": "number", "required": true}, {"name": "absent", "required": true}]);
    let plan = plan_of(
        &catalog(),
        "gates",
        json!({"dynamicInputs": definitions, "ports": {"inputs": [{"id": "count", "exposed": false}]}}),
    );
    let params = assemble(&plan, &json!({"count": "not a number", "": 1}));
    assert_eq!(
        params.dynamic().map(|(name, value)| (name, Value::clone(value))).collect::<Value>(),
        json!({"count": "not a number", "absent": null})
    );
    assert_eq!(ParameterLayout::check(&params, &plan.type_of(0).parameters, |_| true), Ok(()));
}

#[test]
fn rule_cfg_16_a_bundle_fills_what_could_be_wired_and_a_wire_beats_it() {
    let mut bundle = all("bundle");
    (bundle["topic"], bundle["stray"]) = (json!("bundle"), json!("bundle"));
    let resolved =
        resolve_with_bundle(json!({"dynamicInputs": [{"name": "topic"}]}), json!({"both": null, "input": bundle}));
    assert_eq!(
        ["wire", "__internal", "topic", "setting", "shut"].map(|key| &resolved[key]),
        ["bundle", "bundle", "bundle", "default", "default"]
    );
    assert_eq!((&resolved["both"], resolved.get("stray"), resolved.get("input")), (&Value::Null, None, None));
}

#[test]
fn rule_cfg_16_what_is_not_an_object_goes_to_a_parameter_called_input() {
    let spec = ProcessorSpec::new("test:named", json!({"input": {}}), json!({}));
    let catalog = Catalog::new([spec.clone()], [NodeType::seed("named", "Named", &spec).connectable(&["input"])]);
    for value in [json!("text"), json!([1])] {
        assert_eq!(assemble(&plan_of(&catalog, "named", json!({})), &json!({"input": value})).get("input"), &value);
        assert_eq!(resolve_with_bundle(json!({}), json!({"input": value})), resolve(json!({}), json!({})));
    }
}

#[test]
fn rule_cfg_17_a_hidden_port_cannot_be_filled_through_the_bundle() {
    let resolved = resolve_with_bundle(json!({"both_hidden": "config"}), json!({"input": all("bundle")}));
    assert_eq!([&resolved["both_hidden"], &resolved["both"]], ["config", "bundle"]);
}

#[test]
fn rule_expo_10_a_hidden_input_ignores_what_arrives_and_falls_back() {
    let hide = |mut config: Value| {
        config["ports"] = json!({"inputs": (["both", "__internal"].map(|id| json!({"id": id, "exposed": false})))});
        resolve(config, all("sent"))
    };
    assert_eq!(
        [&hide(all("config"))["both"], &hide(json!({}))["both"], &hide(json!({}))["__internal"]],
        ["config", "default", "sent"]
    );
}

#[test]
fn rule_dyn_4_an_unwired_dynamic_input_is_null_whatever_the_config_holds() {
    assert_eq!(
        resolve(json!({"dynamicInputs": [{"name": "topic"}], "topic": "config"}), json!({})).get("topic"),
        Some(&Value::Null)
    );
}

#[test]
fn rule_dyn_5_a_dynamic_input_cannot_shadow_a_declared_parameter() {
    let config = json!({"dynamicInputs": [{"name": "both"}, {"name": "shut"}]});
    let resolved = resolve(config.clone(), json!({"shut": "sent"}));
    assert_eq!([&resolved["both"], &resolved["shut"]], ["default"; 2]);
    let found = runnel_compiler::validate(&document(&Flow::new().node("n", "gates", config)), &catalog());
    assert_eq!(listed(&found), ["warning W_DYN_NAME_SHADOWED at node.n.config.dynamicInputs"; 2]);
}

#[test]
fn rule_dyn_3_a_name_must_be_well_formed_unreserved_and_used_once_on_the_node() {
    let refusals = |inputs: &[&str], outputs: &[&str]| {
        let ports = |names: &[&str]| names.iter().map(|name| json!({"name": name})).collect::<Value>();
        let found = support::validate(&Flow::new().node(
            "n",
            "mapper",
            json!({"dynamicInputs": ports(inputs), "dynamicOutputs": ports(outputs)}),
        ));
        assert!(found.iter().all(|refusal| refusal.is_error()));
        found.iter().map(|refusal| refusal.code).collect::<Vec<_>>()
    };
    assert_eq!(refusals(&["a", "in_1"], &["Alpha2", "A", "Trigger"]), [""; 0]);
    assert_eq!(refusals(&["pörtchen", "1st", "_x"], &["a-b", ""]), ["DYN_NAME_FORMAT"; 5]);
    assert_eq!(refusals(&["trigger", "input"], &["error", "active_branches"]), ["DYN_NAME_RESERVED"; 4]);
    assert_eq!(refusals(&["twice", "twice", "shared"], &["shared"]), ["DYN_NAME_DUPLICATE"; 2]);
}

#[test]
fn what_is_fixed_leaves_out_all_that_an_arrival_could_change() {
    let plan = plan_of(&catalog(), "gates", json!({"ports": serde_json::from_str::<Value>(WITH_BUNDLE).unwrap()}));
    let layout = &plan.nodes[0].parameters;
    let is_fixed = |fed: InputSlot| ["both", "wire", "setting"].map(|key| layout.fixed(&[fed]).find(key).is_some());
    assert_eq!(
        (is_fixed(layout.input_slot("wire").unwrap()), is_fixed(InputSlot::Bundle)),
        ([true, false, true], [false, false, true])
    );
}
