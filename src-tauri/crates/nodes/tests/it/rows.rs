use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::harness::*;

fn orders() -> Value {
    json!([
        {"id": "007", "city": "Oslo", "amount": 0.1, "on": "2024-03-01"},
        {"id": "7", "city": "bern", "amount": 10, "on": "2024-01-15"},
        {"id": "8", "city": "Oslo", "amount": 0.2, "on": null},
        {"id": "9", "city": null, "amount": 9, "on": "2023-12-31"},
    ])
}

fn on_orders(node_type: &str, settings: Value) -> Value {
    run(node_type, with(json!({"rows": orders()}), settings))
}

fn cells(rows: &Value, column: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[column].clone()).collect()
}

#[test]
fn a_filter_compares_as_a_person_would() {
    for (column, test, value, ids) in [
        ("id", "equals", "007", json!(["007"])),
        ("amount", "equals", "10.0", json!(["7"])),
        ("amount", "greater_than", "9", json!(["7"])),
        ("on", "less_than", "2024-02-01", json!(["7", "9"])),
        ("City", "is_one_of", "BERN, Rome", json!(["7"])),
        ("city", "does_not_contain", "sl", json!(["7", "9"])),
        ("city", "is_empty", "", json!(["9"])),
        ("amount", "at_most", "{limit}", json!(["007", "8"])),
    ] {
        let out = on_orders(
            "filter_rows",
            json!({"conditions": [{"column": column, "test": test, "value": value}], "values": {"limit": 1}}),
        );
        assert_eq!(cells(&out["rows"], "id"), ids, "{column} {test}");
    }
    let conditions = json!([{"column": "id", "value": 8}, {"column": "id", "value": 9}]);
    assert_eq!(
        ["all", "any"]
            .map(|how| on_orders("filter_rows", json!({"conditions": conditions, "match": how}))["count"].clone()),
        [0, 2]
    );
}

#[test]
fn a_column_that_is_not_there_fails_the_node_with_the_nearest() {
    let message = failure("sort_rows", json!({"rows": orders(), "by": [{"column": "amuont"}]}));
    assert_eq!(message, "The rows have no column \"amuont\". Did you mean \"amount\"?");
    assert!(failure("sort_rows", json!({"rows": [{}, 3]})).starts_with("Item 2"));
}

#[test]
fn sorting_goes_by_each_column_in_turn_with_blanks_last() {
    let by = json!([{"column": "city"}, {"column": "amount", "order": "descending"}]);
    assert_eq!(cells(&on_orders("sort_rows", json!({"by": by}))["rows"], "id"), json!(["7", "8", "007", "9"]));
    let top = on_orders("sort_rows", json!({"by": [{"column": "on", "order": "descending"}], "limit": 2}));
    assert_eq!(cells(&top["rows"], "id"), json!(["007", "7"]));
}

#[test]
fn columns_are_renamed_in_place_computed_and_dropped() {
    let fields = json!([{"name": "town", "column": "city"}, {"name": "double", "expression": "amount * values"}]);
    let out = on_orders("map_rows", json!({"fields": fields, "drop": ["on"], "values": 2}));
    assert_eq!(out["rows"][1].to_string(), r#"{"id":"7","town":"bern","amount":10,"double":20}"#);
    assert_eq!(
        on_orders("map_rows", json!({"fields": [{"column": "id"}], "keep_others": false}))["rows"][0],
        json!({"id": "007"})
    );
    let message =
        failure("map_rows", json!({"rows": orders(), "fields": [{"name": "x", "expression": "1 / (amount - 10)"}]}));
    assert!(message.starts_with("Row 2: Column \"x\""), "{message}");
}

#[test]
fn sums_are_exact_and_text_among_them_is_an_error() {
    let totals = json!([{"column": "amount"}, {"function": "count"}, {"function": "average", "column": "amount", "name": "mean"}, {"function": "minimum", "column": "on"}]);
    let out = on_orders("group_rows", json!({"by": ["city"], "totals": totals}));
    assert_eq!(
        out["rows"][0],
        json!({"city": "Oslo", "sum_amount": 0.3, "count": 2, "mean": 0.15, "minimum_on": "2024-03-01"})
    );
    assert_eq!(cells(&out["rows"], "city"), json!(["Oslo", "bern", null]));
    assert_eq!(run("group_rows", json!({"rows": []}))["rows"], json!([{"count": 0}]));
    assert!(
        failure("group_rows", json!({"rows": orders(), "totals": [{"column": "city"}]}))
            .starts_with("Row 1 has \"Oslo\"")
    );
}

#[test]
fn a_join_keeps_what_is_asked_for_and_displaces_no_column() {
    let other = json!([{"key": 7, "city": "Bern"}, {"key": 5, "city": "Rome"}, {"key": null, "city": "Nowhere"}]);
    let join = |keep| {
        on_orders("join_rows", json!({"other": other, "on": [{"column": "id", "other_column": "key"}], "keep": keep}))
    };
    assert_eq!(join("matches")["rows"], json!([with(orders()[1].clone(), json!({"city_2": "Bern"}))]));
    assert_eq!(cells(&join("matches")["unmatched"], "id"), json!(["007", "8", "9"]));
    assert_eq!(cells(&join("all_rows")["rows"], "city_2"), json!([null, "Bern", null, null]));
    assert_eq!(cells(&join("all_of_both")["rows"], "id"), json!(["007", "7", "8", "9", 5, null]));
}

#[test]
fn duplicates_come_out_with_a_reason_and_blanks_are_none() {
    let rows = json!([{"n": 1, "k": "a"}, {"n": 2, "k": null}, {"n": 3, "k": " A"}, {"n": 4, "k": ""}]);
    let out = run("remove_duplicates", json!({"rows": rows, "columns": ["k"], "keep": "last", "ignore_case": true}));
    assert_eq!(cells(&out["rows"], "n"), json!([2, 3, 4]));
    assert_eq!(out["duplicates"], json!([{"n": 1, "k": "a", "reason": "Another row has the same k."}]));
}

#[test]
fn a_reject_names_every_fault_of_its_row() {
    let rules = json!([{"column": "city", "one_of": "Oslo, Rome"}, {"column": "amount", "maximum": "9"}, {"column": "on", "type": "date", "required": false}, {"column": "id", "pattern": "\\d"}]);
    let out = on_orders("check_rows", json!({"rules": rules}));
    assert_eq!(out["rows"], json!([orders()[2]]));
    let reasons = [
        "id must match \\d, but is \"007\".",
        "city must be one of \"Oslo\", \"Rome\", but is \"bern\". amount must be at most 9, but is 10.",
        "city is empty.",
    ];
    assert_eq!(cells(&out["rejects"], "reason"), json!(reasons));
    let out = run(
        "check_rows",
        json!({"rows": [{"reason": "own", "n": "x"}], "schema": {"properties": {"n": {"type": "number"}}}}),
    );
    assert_eq!(out["rejects"], json!([{"reason": "own", "n": "x", "reason_2": "n is not of type \"number\"."}]));
}

#[test]
fn stacking_takes_lists_single_rows_and_nothing() {
    assert_eq!(
        run("stack_rows", json!({"a": [{"n": 1}], "b": null, "c": {"n": 2}}))["rows"],
        json!([{"n": 1}, {"n": 2}])
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_row_and_no_cent_is_lost(drawn in proptest::collection::vec((0..4, -100_000i64..100_000), 1..40)) {
        let rows: Value = drawn.iter().map(|(key, cents)| json!({"key": key, "amount": *cents as f64 / 100.0})).collect();
        for (node_type, settings, rest) in [
            ("filter_rows", json!({"conditions": [{"column": "amount", "test": "at_least", "value": 0}]}), "others"),
            ("check_rows", json!({"rules": [{"column": "key", "minimum": 2}]}), "rejects"),
            ("remove_duplicates", json!({"columns": ["key"]}), "duplicates"),
        ] {
            let out = run(node_type, with(json!({"rows": rows}), settings));
            prop_assert_eq!(out["rows"].as_array().unwrap().len() + out[rest].as_array().unwrap().len(), drawn.len());
        }
        let sum = run("group_rows", json!({"rows": rows, "totals": [{"column": "amount"}]}))["rows"][0]["sum_amount"].as_f64();
        prop_assert_eq!(sum, Some(drawn.iter().map(|(_, cents)| cents).sum::<i64>() as f64 / 100.0));
    }
}
