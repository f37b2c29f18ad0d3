//! What is kept of a processor's result, and exposure as every consumer sees it.

use runnel_model::{Catalog, Direction, NodeType, Outputs, ProcessorSpec};
use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::support::{self, document, listed, steps};

/// What is left of `result` on a node with these outputs, these settings of them, and these overrides.
fn kept(declared: Value, settings: Value, overrides: Value, result: Value) -> Value {
    let written = json!({"id": "subject", "executor_plugin": "test:subject", "outputs": settings, "unified_output_exposed": true});
    let catalog = Catalog::new(
        [ProcessorSpec::new("test:subject", json!({}), declared)],
        [serde_json::from_value(written).unwrap()],
    );
    let overrides: Value =
        overrides.as_object().unwrap().iter().map(|(id, exposed)| json!({"id": id, "exposed": exposed})).collect();
    let flow = Flow::new().node("n", "subject", json!({"ports": {"outputs": overrides}}));
    let layout = runnel_compiler::compile(&document(&flow), &catalog).unwrap().nodes.remove(0).outputs;
    let values = layout.admit(
        result
            .as_object()
            .unwrap()
            .iter()
            .fold(Outputs::new(), |outputs, (port, value)| outputs.with(port, value.clone())),
    );
    layout.named(&values).map(|(port, value)| (port, Value::clone(value))).collect()
}

#[test]
fn rule_expo_11_hidden_declared_outputs_go_and_undeclared_keys_stay() {
    let result = json!({"result": {"ssn": 1}, "dynamic_field": "kept", "ssn": "secret"});
    let expected = json!({"result": {"ssn": 1}, "dynamic_field": "kept"});
    assert_eq!(
        kept(
            json!({"result": {}, "ssn": {}}),
            json!({}),
            json!({"ssn": false, "dynamic_field": false}),
            result.clone()
        ),
        expected
    );
    assert_eq!(kept(json!({}), json!({"ssn": {"exposed": false}}), json!({}), result), expected);
}

#[test]
fn rule_expo_12_the_engines_two_channels_are_never_stripped() {
    let result = json!({"active_branches": ["Yes"], "state_update": {"a": 1}});
    for (settings, overrides) in [(json!({"exposed": false}), true), (json!({"exposed_by_default": false}), false)] {
        let both = |value: Value| json!({"active_branches": value, "state_update": value});
        assert_eq!(kept(both(json!({})), both(settings), both(json!(overrides)), result.clone()), result);
    }
}

#[test]
fn rule_expo_13_switched_off_beats_an_override_which_beats_the_default() {
    let (off, shy) = (json!({"exposed": false}), json!({"exposed_by_default": false}));
    let ports = |value: Value| {
        ["off", "shown", "hidden", "shy", "plain"].into_iter().map(|port| (port, value.clone())).collect::<Value>()
    };
    let overrides = json!({"off": true, "shown": true, "hidden": false});
    assert_eq!(
        kept(ports(json!({})), json!({"off": off, "shown": shy, "shy": shy}), overrides, ports(json!(1))),
        json!({"shown": 1, "plain": 1})
    );
}

#[test]
fn rule_expo_14_a_hidden_value_is_gone_before_the_unified_output_is_composed() {
    let left = kept(
        json!({"a": {}, "ssn": {}}),
        json!({}),
        json!({"output": true, "ssn": false}),
        json!({"a": 1, "ssn": "secret"}),
    );
    assert_eq!(left, json!({"a": 1, "output": {"a": 1}}));
}

#[test]
fn rule_expo_1_validation_resolution_delivery_and_drawing_agree_on_exposure() {
    for (port_pair, entry, exposed) in [
        (["in", "out"], json!({}), true),
        (["in", "out"], json!({"exposed": false}), false),
        (["quiet", "quiet"], json!({}), false),
        (["quiet", "quiet"], json!({"exposed": true}), true),
        (["quiet", "quiet"], json!({"exposed": "true"}), false),
    ] {
        let [input, output] = port_pair;
        let entries = |id: &str| {
            let mut entry = entry.clone();
            entry["id"] = json!(id);
            json!([entry])
        };
        // Overrides have one home, so a key that looks like another is not read.
        let config =
            json!({"ports": {"inputs": entries(input), "outputs": entries(output)}, "exposed": {input: !exposed}});
        let flow = steps(&["a", "z"])
            .node("n", "step", config)
            .wire("a:out", &format!("n:{input}"))
            .wire(&format!("n:{output}"), "z:in");
        assert_eq!(
            support::validate(&flow).iter().filter(|found| found.is_error()).count(),
            if exposed { 0 } else { 2 }
        );

        let plan = support::compile(&flow).unwrap();
        let node = &plan.nodes[plan.position("n").unwrap()];
        let delivered = node.outputs.named(&node.outputs.admit(Outputs::new().with(output, 1))).count() == 1;
        let (catalog, document) = (support::catalog(), document(&flow));
        let drawn = |side, id: &str| {
            catalog
                .instance(document.node("n").unwrap())
                .unwrap()
                .ports(side)
                .iter()
                .any(|port| port.port.id == id && port.exposed)
        };
        assert_eq!(
            [
                node.parameters.input_slot(input).is_some(),
                delivered,
                drawn(Direction::Input, input),
                drawn(Direction::Output, output)
            ],
            [exposed; 4]
        );
    }
}

#[test]
fn rule_expo_17_display_order_changes_the_drawing_and_nothing_else() {
    let with_orders = |a: i32, b: i32| {
        let ports = json!({"a": {"x-port-order": a}, "b": {"x-port-order": b}});
        let spec = ProcessorSpec::new("test:pair", ports.clone(), ports);
        let catalog = Catalog::new(
            [spec.clone()],
            [NodeType::seed("pair", "Pair", &spec).connectable(&["a", "b"]).required(&["a", "b"])],
        );
        let document = document(
            &Flow::new()
                .node("x", "pair", json!({}))
                .node("y", "pair", json!({}))
                .wire("x:a", "y:b")
                .wire("x:b", "y:a"),
        );
        let plan = runnel_compiler::compile(&document, &catalog).unwrap();
        let drawn_first =
            catalog.instance(document.node("x").unwrap()).unwrap().ports(Direction::Input).remove(0).port.id;
        (drawn_first, (json!([plan.nodes, plan.edges]), runnel_compiler::check(&document, &catalog)))
    };
    let (forward, backward) = (with_orders(1, 2), with_orders(2, 1));
    assert_eq!((&*forward.0, &*backward.0), ("a", "b"));
    assert_eq!(forward.1, backward.1);
}

#[test]
fn rule_dyn_6_a_dynamic_port_cannot_be_hidden_or_declared_at_the_boundary() {
    let hidden = |id| json!([{"id": id, "exposed": false}]);
    let config = json!({"dynamicInputs": [{"name": "x"}], "dynamicOutputs": [{"name": "y", "value": "x"}], "ports": {"inputs": hidden("x"), "outputs": hidden("y")}});
    let flow = steps(&["a", "z"]).node("n", "mapper", config).wire("a:out", "n:x").wire("n:y", "z:in");
    assert_eq!(listed(&support::validate(&flow)), [""; 0]);
    let plan = support::compile(&flow).unwrap();
    let layout = &plan.nodes[plan.position("n").unwrap()].outputs;
    assert!(layout.admit(Outputs::new().with("y", 1)).get(layout.slot("y").unwrap()).is_some());

    let refused = support::validate(&flow.input("in", "n:x").output("out", "n:y"));
    assert_eq!(refused.iter().map(|found| (found.rule, found.is_error())).collect::<Vec<_>>(), [("R4.d", true); 2]);
}

#[test]
fn rule_sch_29_a_plan_is_built_from_the_live_node_type_and_not_from_stored_metadata() {
    let node = |node_type: &str| {
        let stale = json!({"node_type_id": node_type, "executor_plugin": "test:form", "config": {"in": "stale"}, "inputs": [{"id": "in", "exposedByDefault": false}, {"id": "gone"}]});
        Flow::new().raw_node(json!({"id": "n", "data": {"metadata": stale}}))
    };
    let plan = support::compile(&node("preset")).unwrap();
    let parameters = &plan.nodes[0].parameters;
    assert_eq!((&*plan.type_of(0).processor, parameters.fixed(&[]).get("in")), ("test:step", &json!("preset")));
    assert!(parameters.input_slot("in").is_some() && parameters.input_slot("gone").is_none());
    assert!(support::compile(&node("orphan")).is_err());
}

#[test]
fn a_hidden_output_has_no_slot_and_any_other_has_one() {
    let spec =
        ProcessorSpec::new("test:subject", json!({}), json!({"shown": {}, "hidden": {"x-exposed-by-default": false}}));
    let catalog = Catalog::new([spec.clone()], [NodeType::seed("subject", "Subject", &spec)]);
    let flow = Flow::new().node("n", "subject", json!({})).output("twice", "n:shown");
    let layout = runnel_compiler::compile(&document(&flow), &catalog).unwrap().nodes.remove(0).outputs;
    let names: Vec<_> = (2..).map_while(|slot| layout.name(slot)).collect();
    assert_eq!(names, ["shown"]);
}
