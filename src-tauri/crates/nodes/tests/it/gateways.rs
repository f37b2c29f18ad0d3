use serde_json::{Value, json};

use crate::harness::*;

fn taken(node: &str, given: Value) -> Value {
    let outputs = run(node, given);
    assert_eq!(outputs["active_branches"].as_array().unwrap().len(), 1);
    outputs["active_branches"][0].clone()
}

fn holds(data: Value, operator: &str, text: &str, case_sensitive: bool) -> bool {
    taken("if_else", json!({"data": data, "operator": operator, "matchText": text, "caseSensitive": case_sensitive}))
        == "True"
}

#[test]
fn rule_br_4_a_gateway_emits_the_configured_name_of_the_branch_that_denotes_its_outcome() {
    for (yes, no) in
        [(json!(true), json!(false)), (json!(1), json!(0)), (json!("TRUE"), json!("False")), (json!("1"), json!("0"))]
    {
        let branches = json!([{"name": "", "value": true}, {"name": 5, "value": false}, {"name": "Yes", "value": yes}, {"name": "No", "value": no}]);
        assert_eq!(taken("boolean_gateway", json!({"value": true, "branches": branches})), "Yes");
        assert_eq!(taken("boolean_gateway", json!({"value": false, "branches": branches})), "No");
        assert_eq!(taken("if_else", json!({"data": "a", "matchText": "a", "branches": branches})), "Yes");
    }
}

#[test]
fn rule_br_4_there_is_no_truthiness_and_no_built_in_name_to_fall_back_on() {
    let branches = ports(json!({"Yes": "yes", "Two": 2}));
    for (node, given) in [("boolean_gateway", json!({"value": true})), ("if_else", json!({})), ("a_or_b", json!({}))] {
        let error = try_run(node, with(given, json!({"branches": branches}))).unwrap_err();
        assert_eq!(error.code, "NO_MATCHING_BRANCH", "{node}");
    }
}

#[test]
fn rule_br_4_texts_match_ignoring_case_and_a_default_is_spelled_as_its_port() {
    let branches = ports(json!({"Default": "default", "Summer": "ÉTÉ"}));
    assert_eq!(taken("switch_gateway", json!({"expression": "été", "branches": branches})), "Summer");
    assert_eq!(
        taken("switch_gateway", json!({"expression": null, "branches": branches, "default_branch": "default"})),
        "Default"
    );
}

#[test]
fn rule_lang_27_the_switch_takes_the_first_equal_value_with_no_evaluation_or_conversion() {
    let switch = |expression: Value, branches: Value| {
        taken(
            "switch_gateway",
            json!({"expression": expression, "branches": ports(branches), "default_branch": "Fallback"}),
        )
    };
    assert_eq!(switch(json!("$.user.role"), json!({"Admin": "admin", "Literal": "$.user.role"})), "Literal");
    assert_eq!(switch(json!("1"), json!({"IntOne": 1})), "Fallback");
    assert_eq!(switch(json!(1.0), json!({"Text": "1", "First": 1, "Second": 1})), "First");
    assert_eq!(switch(json!("a"), json!({"Upper": "A", "Exact": "a"})), "Exact");
    let message = failure("switch_gateway", json!({"expression": "x", "default_branch": " "}));
    assert_eq!(message, "No branch has the value \"x\", and there is no default branch.");
}

#[test]
fn rule_lang_28_there_are_exactly_six_operators() {
    let operators = [
        ("equals", "Hello", "Hell"),
        ("not_equals", "Hell", "Hello"),
        ("contains", "ell", "x"),
        ("starts_with", "He", "lo"),
        ("ends_with", "lo", "He"),
        ("regex", "l+o$", "^l"),
    ];
    assert_eq!(
        definition("if_else").processor.parameter_properties()["operator"]["enum"],
        json!(operators.map(|(name, ..)| name))
    );
    for (operator, yes, no) in operators {
        assert!(holds(json!("Hello"), operator, yes, true) && !holds(json!("Hello"), operator, no, true), "{operator}");
    }
    assert!(failure("if_else", json!({"operator": "greater_than"})).starts_with("\"operator\" must be one of equals,"));
}

#[test]
fn rule_lang_28_ignoring_case_leaves_a_pattern_alone_and_a_broken_one_fails_the_node() {
    assert!(holds(json!("ABC"), "regex", r"^\D+$", false) && holds(json!("ABC"), "regex", "/^abc$/", false));
    assert!(!holds(json!("ABC"), "regex", "^abc$", true) && holds(json!("ABC"), "regex", "/^abc$/i", true));
    assert!(holds(json!("ÉCOLE"), "equals", "école", false) && !holds(json!("ÉCOLE"), "equals", "école", true));
    let message = failure("if_else", json!({"operator": "regex", "matchText": "(a"}));
    assert!(message.starts_with("The condition failed: the pattern `(a` does not compile"), "{message}");
}

#[test]
fn a_bare_pattern_is_not_mistaken_for_a_delimited_one() {
    assert!(!holds(json!("x"), "regex", "[a-c]", true) && holds(json!("b"), "regex", "[a-c]", true));
    assert!(!holds(json!("cat"), "regex", "(cat|dog)s", true));
    assert!(!holds(json!("api"), "regex", "/api/orders", true));
}

#[test]
fn any_value_is_compared_as_its_text_and_null_as_the_empty_one() {
    for (data, text) in
        [(Value::Null, ""), (json!(200), "200"), (json!(3.0), "3"), (json!(false), "false"), (json!([1]), "[1]")]
    {
        assert!(holds(data, "equals", text, true), "{text}");
    }
    assert_eq!(taken("boolean_gateway", json!({"value": null})), "False");
}

#[test]
fn a_or_b_divides_the_chance_by_weight() {
    let pick = |chance, a, b| {
        let outputs =
            try_on(&TestHost { chance, ..TestHost::default() }, "a_or_b", json!({"weight_a": a, "weight_b": b}));
        outputs.ok().map(|outputs| outputs["active_branches"][0].as_str().unwrap().to_owned())
    };
    assert_eq!(
        [pick(0.24, 1, 3), pick(0.25, 1, 3), pick(0.0, 0, 1), pick(0.999, 1, 0)].map(Option::unwrap),
        ["A", "B", "B", "A"]
    );
    assert_eq!(pick(0.5, 0, 0), None);
}
