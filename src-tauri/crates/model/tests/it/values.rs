use runnel_model::{Params, branch, names, value};

use crate::*;

#[test]
fn values_are_identical_only_with_their_keys_in_one_order() {
    let nested = json!([{"a": 1, "b": [2]}]);
    let others = [nested.clone(), json!([{"b": [2], "a": 1}]), json!([{"a": 1, "b": [2, 3]}]), json!([{"a": 1}])];
    assert_eq!(others.map(|other| value::identical(&nested, &other)), [true, false, false, false]);
}

#[test]
fn a_free_name_is_the_first_that_is_not_taken() {
    let free = |base| names::free_name(base, |name| ["a", "a_2", "a_4"].contains(&name));
    assert_eq!(["a", "b"].map(free), ["a_3", "b"]);
}

#[test]
fn a_default_branch_takes_a_listed_ones_spelling_or_is_a_port_of_its_own() {
    let (branches, wanted) = (json!([{"name": "Yes"}]), [json!(" yes"), json!("Other"), json!(" ")]);
    assert_eq!(
        wanted.each_ref().map(|wanted| branch::default_port(&branches, wanted)),
        [Some("Yes"), Some("Other"), None]
    );
}

#[test]
fn declared_parameters_come_before_dynamic_inputs() {
    let params = Params::from_json(&json!({"a": 1}), &json!({"x": 2}));
    assert_eq!(
        json!([[params.at(0).1, params.at(1).1], params.dynamic().collect::<Vec<_>>()]),
        json!([[1, 2], [["x", 2]]])
    );
}
