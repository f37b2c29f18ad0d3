use runnel_expr::path::{exists, extract, is_jsonpath};
use runnel_expr::{Engine, validate};
use serde_json::{Value, json};

use crate::run;

fn property(path: &str, context: &Value) -> Option<Value> {
    extract(Engine::PropertyPath, path, context).map(|found| found.into_owned())
}

fn query(path: &str, context: &Value) -> Option<Value> {
    extract(Engine::JsonPath, path, context).map(|found| found.into_owned())
}

fn store() -> Value {
    json!({"store": {"name": "Shop", "*": "star", "a:b?": 1, "books": [{"title": "A", "price": 12}, {"title": "B", "price": 8}]}})
}

#[test]
fn rule_lang_8_an_unreadable_property_path_is_nothing_and_never_an_error() {
    let context = json!({"a": {"stored": null}, "text": "abc"});
    for path in ["a.missing", "text.0", "a.stored.deeper", "a[0", "a..b"] {
        assert_eq!(property(path, &context), None, "{path}");
    }
    assert_eq!(run(Engine::PropertyPath, "a.stored", &context), run(Engine::PropertyPath, "a.missing", &context));
}

#[test]
fn rule_lang_9_no_match_a_broken_query_and_a_failed_one_all_leave_the_default() {
    let too_costly = "$..*..*..*..*..*..*..*..*..*..*..*..*..*..*";
    assert!(validate(Engine::JsonPath, too_costly).is_ok() && run(Engine::JsonPath, too_costly, &store()).is_err());
    for path in ["$.nope", "$.store[", too_costly] {
        assert_eq!(query(path, &store()), None, "{path}");
    }
    assert_eq!(query("$.store.name", &store()), Some(json!("Shop")));
}

#[test]
fn rule_lang_11_a_property_path_is_refused_only_when_it_does_not_parse() {
    for path in ["a[0", "a..b", "a.", ".a", "a[]", "a]", "[a]b"] {
        assert!(validate(Engine::PropertyPath, path).is_err(), "{path}");
    }
    for key in ["größe x", "content-type", "$", "*", "@id", "a/b", "1st"] {
        assert_eq!(validate(Engine::PropertyPath, key), Ok(()));
        assert_eq!(property(key, &json!({key: 1})), Some(json!(1)));
    }
}

#[test]
fn rule_lang_12_the_jsonpath_engine_checks_only_paths_that_start_with_a_dollar() {
    assert_eq!(validate(Engine::JsonPath, "a[0"), Ok(()));
    assert_eq!(validate(Engine::JsonPath, "$.a[?(@.b < 9)]"), Ok(()));
    assert!(validate(Engine::JsonPath, "  $.a[0").is_err());
}

#[test]
fn rule_lang_14_only_a_leading_dollar_makes_a_jsonpath() {
    assert_eq!(["  $.a", "$", "items[*]", "a.$"].map(is_jsonpath), [true, true, false, false]);
    assert_eq!(query("  $.store.name ", &store()), Some(json!("Shop")));
    assert_eq!(query("store[*]", &store()), Some(json!("star")));
}

#[test]
fn rule_lang_15_a_lone_match_is_a_list_only_if_the_query_selects_many() {
    for (path, expected) in [
        ("$.store.name", json!("Shop")),
        ("$..name", json!("Shop")),
        ("$.store['*']", json!("star")),
        ("$.store[\"a:b?\"]", json!(1)),
        ("$.store.books[?(@.price < 9)].title", json!(["B"])),
        ("$.store.books[0:1].title", json!(["A"])),
        ("$.*.name", json!(["Shop"])),
        ("$..title", json!(["A", "B"])),
        ("$.store.books[1,0].title", json!(["B", "A"])),
    ] {
        assert_eq!(query(path, &store()), Some(expected), "{path}");
    }
    assert_eq!(query("$.store.books[?@.price > 99]", &store()), None);
}

#[test]
fn rule_lang_16_a_text_is_queried_as_the_json_it_spells() {
    assert_eq!(query("$.a", &json!(r#"{"a": 1}"#)), Some(json!(1)));
    assert_eq!(property("a", &json!(r#"{"a": 1}"#)), Some(json!(1)));
    assert_eq!(query("$", &json!("not json")), Some(json!("not json")));
    assert_eq!(query("$", &json!("null")), Some(Value::Null));
    assert_eq!(property("a.b", &json!({"a": r#"{"b": 1}"#})), None);
}

#[test]
fn rule_lang_17_dots_and_brackets_spell_one_path() {
    let context = json!({"a": {"b": ["found"]}, "a.b": "dotted"});
    for path in ["a.b.0", "[a][b][0]", "a[b].0", "[a].b[0]"] {
        assert_eq!(validate(Engine::PropertyPath, path), Ok(()));
        assert_eq!((property(path, &context), query(path, &context)), (Some(json!("found")), Some(json!("found"))));
        assert!(exists(&context, path));
    }
    assert_eq!(property("[a.b]", &context), Some(json!("dotted")));
}

#[test]
fn rule_lang_20_exists_answers_for_every_input() {
    let context = json!({"a": null});
    assert!(exists(&context, "a") && exists(&context, "$.a"));
    assert!(!exists(&context, "b") && !exists(&context, "a[") && !exists(&context, "$.b") && !exists(&json!(5), "a"));
    assert!(exists(&json!(5), "") && exists(&Value::Null, ""));
}

#[test]
fn a_filter_may_compare_with_one_value_from_the_root_of_a_large_document() {
    let context = json!({"limit": 9_998, "rows": (0..10_000).collect::<Vec<_>>()});
    assert_eq!(run(Engine::JsonPath, "$.rows[?@ > $.limit]", &context), Ok(json!([9_999])));
    assert!(run(Engine::JsonPath, "$.rows[?count($..*) > @]", &context).is_err());
}

#[test]
fn a_query_that_is_cut_off_anywhere_inside_a_quoted_name_is_refused() {
    let escapes = r"\u00e9\uD7FF\uD83D\uDE00\\\n";
    for opening in ["$['", "$[\"", "$[?@.a == '", "$['a', \""] {
        for length in 0..=escapes.len() {
            let cut_off = format!("{opening}{}", &escapes[..length]);
            assert!(validate(Engine::JsonPath, &cut_off).is_err(), "{cut_off}");
        }
    }
    assert_eq!(query(&format!("$['{escapes}']"), &json!({"é\u{d7ff}😀\\\n": 1})), Some(json!(1)));
}
