use runnel_model::FixAction;
use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::support::{listed, steps, validate};

#[track_caller]
fn finds(flow: Flow, expected: &[&str]) {
    assert_eq!(listed(&validate(&flow)), expected);
}

#[track_caller]
fn says(flow: Flow, words: &[&str]) {
    let message = validate(&flow).remove(0).message;
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

fn one(node_type: &str, config: Value) -> Flow {
    Flow::new().node("n", node_type, config)
}

fn form(key: &str, value: Value) -> Flow {
    one("form", json!({"needed": "x", key: value}))
}

/// The rule that a setting breaks, if any.
fn broken_rule(key: &str, value: Value) -> Option<&'static str> {
    let found = validate(&form(key, value));
    let expected = format!("R6_CONFIG_INVALID at node.n.config.{key}");
    assert!(found.len() <= 1 && listed(&found).iter().all(|line| *line == expected), "{found:?}");
    found.first().map(|diagnostic| diagnostic.rule)
}

fn exposing(side: &str, port: &str, exposed: bool) -> Value {
    json!({"ports": {side: [{"id": port, "exposed": exposed}]}})
}

#[test]
fn rule_r1a_a_missing_processor_is_an_error_that_offers_a_stand_in() {
    finds(one("orphan", json!({})), &["R1_PLUGIN_MISSING at node.n"]);
    says(one("orphan", json!({})), &["elsewhere:missing"]);
    assert_eq!(validate(&one("orphan", json!({})))[0].fix.as_ref().unwrap().action, FixAction::StandIn { node: 0 });
}

#[test]
fn rule_r1b_a_node_with_no_anchor_or_an_unknown_one_is_not_r1s_concern() {
    for anchor in [json!(null), json!("")] {
        finds(Flow::new().raw_node(json!({"id": "n", "data": {"metadata": {"node_type_id": anchor}}})), &[]);
    }
    finds(one("nope", json!({})), &["R9_NODE_TYPE_UNKNOWN at node.n"]);
}

#[test]
fn rule_r1c_one_error_a_node_however_many_ports_it_exposes() {
    finds(
        one("orphan", json!({})).input("a", "n:in").input("b", "n:x").output("c", "n:y"),
        &["R1_PLUGIN_MISSING at node.n"],
    );
}

#[test]
fn rule_r2_each_repeat_of_a_node_id_is_an_error() {
    finds(steps(&["a", "A", "a", "a"]), &["R2_NODE_DUPLICATE_ID at node.a"; 2]);
}

#[test]
fn rule_r3_each_edge_needs_an_id_of_its_own() {
    let flow = steps(&["a", "b"])
        .wire_with("a:out", "b:in", json!({"id": ""}))
        .wire_with("a:out", "b:other", json!({"id": null}))
        .wire_with("a:more", "b:in", json!({"id": "x"}))
        .wire_with("a:more", "b:other", json!({"id": "x"}));
    finds(flow, &["R3_EDGE_MISSING_ID at edge.0", "R3_EDGE_MISSING_ID at edge.1", "R3_EDGE_DUPLICATE_ID at edge.3"]);
}

#[test]
fn rule_r4a_a_bad_name_is_refused_and_the_other_checks_still_run() {
    finds(
        steps(&["a"]).input("ok_1-x", "a:in").output("Bad name", "gone:out"),
        &["R4_NAME_FORMAT at schema.output.0", "R4_NODE_MISSING at schema.output.0"],
    );
    finds(
        steps(&["a"]).input("", "a:in").input("", "a:other"),
        &[
            "R4_NAME_FORMAT at schema.input.0",
            "R4_NAME_FORMAT at schema.input.1",
            "R4_NAME_DUPLICATE at schema.input.1",
        ],
    );
}

#[test]
fn rule_r4b_a_name_is_unique_within_its_side() {
    finds(
        steps(&["a"]).input("x", "a:in").output("x", "a:out").input("x", "a:other"),
        &["R4_NAME_DUPLICATE at schema.input.1"],
    );
}

#[test]
fn rule_r4c_an_entry_on_a_missing_node_gets_that_error_alone() {
    finds(steps(&["a"]).input("x", "gone:nope"), &["R4_NODE_MISSING at schema.input.0"]);
}

#[test]
fn rule_r4d_an_entry_needs_a_port_that_its_side_of_the_node_declares() {
    finds(
        steps(&["a"]).input("x", "a:out").output("y", "a:in"),
        &["R4_PORT_MISSING at schema.input.0", "R4_PORT_MISSING at schema.output.0"],
    );
    finds(
        one("nope", json!({})).input("X", "n:in"),
        &["R9_NODE_TYPE_UNKNOWN at node.n", "R4_NAME_FORMAT at schema.input.0"],
    );
    finds(one("preset", json!({})).input("x", "n:other"), &["warning W_INTERFACE_PORT_SHUT at schema.input.0"]);
}

#[test]
fn rule_r4e_an_injected_name_is_refused_on_both_sides() {
    let flow = steps(&["a"])
        .input("__interrupt_id__", "a:in")
        .input("__mine__", "a:other")
        .output("__interrupt_id__", "a:out");
    finds(flow, &["R4_NAME_RESERVED at schema.input.0", "R4_NAME_RESERVED at schema.output.0"]);
}

#[test]
fn rule_r5a_500_nodes_pass_and_501_do_not() {
    let flow = (0..500).fold(Flow::new(), |flow, n| flow.node(&format!("n{n}"), "step", json!({})));
    finds(flow.clone(), &[]);
    finds(flow.raw_node(json!({"id": "sticky"})), &["R5_TOO_MANY_NODES at nodes"]);
}

#[test]
fn rule_r5b_1000_edges_pass_and_1001_do_not() {
    let flow = (0..1000).fold(steps(&["a", "b"]), |flow, n| flow.wire("a:out", &format!("b:p{n}")));
    finds(flow.clone(), &[]);
    finds(flow.wire("a:out", "b:in"), &["R5_TOO_MANY_EDGES at edges"]);
}

#[test]
fn rule_r5c_a_node_with_no_id_is_located_by_its_position() {
    let flow = steps(&["0", ""]).raw_node(json!({"id": 7})).raw_node(json!("text"));
    finds(flow, &["R5_NODE_MISSING_ID at node.1", "R5_NODE_MISSING_ID at node.2", "R5_NODE_MISSING_ID at node.3"]);
}

#[test]
fn rule_r6a_config_must_be_an_object_on_every_node() {
    for config in [json!([]), json!("x"), json!(1), json!(false)] {
        finds(one("form", config.clone()), &["R6_CONFIG_INVALID at node.n.config"]);
        finds(
            Flow::new().raw_node(json!({"id": "n", "data": {"config": config}})),
            &["R6_CONFIG_INVALID at node.n.config"],
        );
    }
    finds(one("step", json!(null)), &[]);
}

#[test]
fn rule_r6b_a_required_setting_must_be_present_unless_it_can_be_wired() {
    finds(one("form", json!({})), &["R6_CONFIG_REQUIRED at node.n.config.needed"]);
    finds(one("form", json!({"needed": ""})), &[]);
}

#[test]
fn rule_r6c_an_unknown_setting_only_warns() {
    finds(form("cuont", json!(1)), &["warning R6_CONFIG_UNKNOWN_KEY at node.n.config.cuont"]);
    says(form("cuont", json!(1)), &["ignores", "\"count\""]);
    finds(one("step", json!({"ports": {}, "instanceTitle": "x", "nodeType": "default"})), &[]);
}

#[test]
fn rule_r6d_the_type_is_checked_first_and_a_key_gets_one_error() {
    assert_eq!(broken_rule("count", json!("5")), Some("R6.d"));
    assert_eq!(broken_rule("count", json!(0.5)), Some("R6.d"));
    assert_eq!(broken_rule("word", json!("1")), Some("R6.g"));
    assert_eq!(broken_rule("odd", json!(5)), None);
    assert_eq!(broken_rule("mail", json!("not an address")), None);
}

#[test]
fn rule_r6e_a_value_must_equal_a_member_with_no_coercion() {
    assert_eq!(
        [json!("1"), json!("Fast"), json!(1.0), json!("fast")].map(|value| broken_rule("mode", value)),
        [Some("R6.e"), Some("R6.e"), None, None]
    );
}

#[test]
fn rule_r6f_only_numbers_are_bounded_and_the_bounds_pass() {
    let rules = [json!(0), json!(1), json!(10), json!(10.5), json!("999")].map(|value| broken_rule("loose", value));
    assert_eq!(rules, [Some("R6.f"), None, None, Some("R6.f"), None]);
}

#[test]
fn rule_r6g_length_counts_code_points() {
    assert_eq!(
        ["é", "éé", "😀😀😀", "e\u{301}e\u{301}"].map(|word| broken_rule("word", json!(word))),
        [Some("R6.g"), None, None, Some("R6.g")]
    );
}

#[test]
fn rule_r6h_a_pattern_is_enforced_unless_it_does_not_compile() {
    assert_eq!(broken_rule("word", json!("a1")), Some("R6.h"));
    assert_eq!(broken_rule("broken", json!("anything")), None);
}

#[test]
fn rule_r6i_null_is_present_and_passes_every_constraint() {
    finds(one("form", json!({"needed": null, "count": null, "mode": null, "word": null})), &[]);
}

#[test]
fn rule_r6j_a_node_with_no_schema_gets_no_schema_checks() {
    finds(one("nope", json!({"count": "x", "maxRetries": -1})), &["R9_NODE_TYPE_UNKNOWN at node.n"]);
    finds(one("orphan", json!({"count": "x", "maxRetries": -1})), &["R1_PLUGIN_MISSING at node.n"]);
}

#[test]
fn rule_r6l_a_secret_reference_with_no_dollar_warns_at_any_depth() {
    let flow = form("loose", json!({"headers": ["${{ secrets.a }} {{   secrets.b }}", "{{secrets.c}}"]}));
    finds(flow.clone(), &["warning R6_SECRET_MALFORMED at node.n.config.loose"]);
    let value = json!({"headers": ["${{ secrets.a }} ${{   secrets.b }}", "${{secrets.c}}"]});
    assert_eq!(
        validate(&flow).remove(0).fix.unwrap().action,
        FixAction::SetConfig { node: 0, key: "loose".into(), value: value.clone() }
    );
    finds(form("loose", value), &[]);
}

#[test]
fn rule_r7a_an_edge_into_a_hidden_input_is_refused() {
    finds(steps(&["a", "b"]).wire("a:out", "b:in").wire("a:out", "b:quiet"), &["R7_EDGE_TARGET_NOT_EXPOSED at edge.1"]);
    finds(steps(&["a", "b"]).wire("a:out", "b:loop_back"), &["R7_EDGE_TARGET_NOT_EXPOSED at edge.0"]);
}

#[test]
fn rule_r7b_an_edge_from_a_hidden_output_is_refused() {
    finds(steps(&["a", "b"]).wire("a:error", "b:in"), &["R7_EDGE_SOURCE_NOT_EXPOSED at edge.0"]);
}

#[test]
fn rule_r7c_a_nodes_own_choice_wins_and_is_its_alone() {
    let flow = steps(&["a", "b"]).node("shown", "step", exposing("inputs", "quiet", true)).node(
        "hid",
        "step",
        exposing("inputs", "in", false),
    );
    let flow = flow.wire("a:out", "shown:quiet").wire("a:out", "b:quiet").wire("a:out", "hid:in");
    finds(flow, &["R7_EDGE_TARGET_NOT_EXPOSED at edge.1", "R7_EDGE_TARGET_NOT_EXPOSED at edge.2"]);
}

#[test]
fn rule_r7d_a_port_that_the_type_lacks_is_not_refused() {
    finds(steps(&["a"]).node("b", "step", exposing("inputs", "mine", false)).wire("a:nope", "b:mine"), &[]);
}

#[test]
fn rule_r7ef_each_end_is_judged_by_itself() {
    finds(
        steps(&["b"]).wire("gone:quiet", "b:quiet"),
        &["R8_EDGE_SOURCE_MISSING at edge.0", "R7_EDGE_TARGET_NOT_EXPOSED at edge.0"],
    );
    finds(
        steps(&["a", "b"]).wire_with("a:quiet", "b:quiet", json!({"targetHandle": "quiet"})),
        &["R7_EDGE_SOURCE_NOT_EXPOSED at edge.0"],
    );
    finds(
        one("orphan", exposing("inputs", "in", false)).node("a", "step", json!({})).wire("a:out", "n:in"),
        &["R1_PLUGIN_MISSING at node.n"],
    );
}

#[test]
fn rule_r8a_an_edges_source_must_exist() {
    finds(steps(&["b"]).wire("gone:out", "b:in"), &["R8_EDGE_SOURCE_MISSING at edge.0"]);
    finds(
        steps(&["b", ""]).wire(":out", "b:in"),
        &["R5_NODE_MISSING_ID at node.1", "R8_EDGE_SOURCE_MISSING at edge.0"],
    );
}

#[test]
fn rule_r8b_an_edges_target_must_exist() {
    finds(
        steps(&["a"]).wire("a:out", "gone:in").raw_edge(json!({"id": "x", "source": "a"})),
        &["R8_EDGE_TARGET_MISSING at edge.0", "R8_EDGE_TARGET_MISSING at edge.1"],
    );
}

#[test]
fn rule_r8c_two_missing_ends_are_two_errors() {
    finds(
        steps(&["a"]).wire("x:out", "y:in"),
        &["R8_EDGE_SOURCE_MISSING at edge.0", "R8_EDGE_TARGET_MISSING at edge.0"],
    );
}

#[test]
fn rule_r9_an_unknown_type_is_named_with_its_node() {
    let flow = Flow::new().raw_node(json!({"id": "first", "data": {"metadata": {"id": "stpe"}}}));
    finds(flow.clone(), &["R9_NODE_TYPE_UNKNOWN at node.first"]);
    says(flow, &["first", "\"stpe\"", "Did you mean \"step\""]);
}

#[test]
fn rule_r10_an_entry_on_a_hidden_port_is_refused_once() {
    finds(steps(&["a"]).output("result", "a:quiet"), &["R10_EXPOSURE_HIDDEN_PORT at schema.output.0"]);
    says(steps(&["a"]).output("result", "a:quiet"), &["\"result\"", "\"a\"", "\"quiet\""]);
    finds(one("step", exposing("outputs", "quiet", true)).output("result", "n:quiet"), &[]);
}

#[test]
fn rule_r11_each_expression_goes_through_its_engine() {
    let outputs =
        json!([{"name": "a", "value": "1 +"}, {"name": "b", "value": ""}, {"name": "c", "value": "nope + 1"}]);
    finds(
        one("mapper", json!({"dynamicOutputs": outputs})),
        &["R11_EXPRESSION_INVALID at node.n.config.dynamicOutputs"],
    );
    says(one("mapper", json!({"dynamicOutputs": outputs})), &["\"n\"", "dynamicOutputs", "expression_language", "1 +"]);
    finds(one("mapper", json!({"dynamicOutputs": outputs, "engine": "twig"})), &[]);
    finds(
        one("mapper", json!({"dynamicOutputs": outputs, "engine": "lisp"})),
        &["R6_CONFIG_INVALID at node.n.config.engine"],
    );
    finds(one("template", json!({"template": "{{ a "})), &["R11_EXPRESSION_INVALID at node.n.config.template"]);
}

#[test]
fn rule_r12_an_edge_may_not_join_a_node_to_itself() {
    finds(steps(&["a"]).wire("a:out", "a:in"), &["R12_EDGE_SELF at edge.0"]);
    finds(
        steps(&["a"]).wire("x:out", "x:in"),
        &["R8_EDGE_SOURCE_MISSING at edge.0", "R8_EDGE_TARGET_MISSING at edge.0", "R12_EDGE_SELF at edge.0"],
    );
    finds(steps(&["a"]).wire(":out", ":in"), &["R8_EDGE_SOURCE_MISSING at edge.0", "R8_EDGE_TARGET_MISSING at edge.0"]);
}

#[test]
fn rule_r13_each_copy_of_an_edge_cites_the_first() {
    let flow =
        steps(&["a", "b"]).wire("a:out", "b:other").wire("a:out", "b:in").wire("a:out", "b:in").wire("a:out", "b:in");
    let flow = flow.wire_with("a:out", "b:in", json!({"sourceHandle": null}));
    finds(flow.clone(), &["R13_EDGE_PARALLEL_DUPLICATE at edge.2", "R13_EDGE_PARALLEL_DUPLICATE at edge.3"]);
    assert!(validate(&flow).iter().all(|found| found.message.contains("edge 1")));
}

#[test]
fn rule_w_t_each_edge_from_a_terminal_node_warns() {
    let flow = one("end", json!({})).node("b", "step", json!({})).wire("n:out", "b:in").wire("n:out", "gone:in");
    finds(
        flow,
        &["warning W_TERMINAL_EDGE at edge.0", "R8_EDGE_TARGET_MISSING at edge.1", "warning W_TERMINAL_EDGE at edge.1"],
    );
    finds(one("looks_terminal", json!({})).node("b", "step", json!({})).wire("n:out", "b:in"), &[]);
}
