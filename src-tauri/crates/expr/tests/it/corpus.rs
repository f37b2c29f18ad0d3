//! The answers of the real libraries.

use runnel_expr::{Engine, Stage, path};
use serde_json::Value;

use crate::run;

fn table(name: &str) -> Vec<Value> {
    let Some(corpus) = runnel_testkit::corpus() else { return Vec::new() };
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(corpus.join("expressions").join(name)).unwrap()).unwrap();
    assert!(!cases.is_empty());
    cases
}

/// Numbers compare by value, and keys in order.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same(a, b))
        }
        _ => a == b,
    }
}

fn assert_agrees(engine: Engine, file: &str, source_key: &str) {
    let mut disagreements = Vec::new();
    for case in table(file) {
        let result = run(engine, case[source_key].as_str().unwrap(), &case["context"]);
        let agrees = match (&result, case["error"].as_str()) {
            (Ok(value), None) => same(value, &case["expected"]),
            (Err(error), Some("compile" | "parse")) => error.stage() == Stage::Compile,
            (Err(error), Some("render" | "evaluate")) => error.stage() == Stage::Evaluate,
            _ => false,
        };
        if !agrees {
            disagreements.push(format!("{case}\n  gave {result:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn twig_agrees_with_its_truth_table() {
    assert_agrees(Engine::Twig, "twig.json", "template");
}

#[test]
fn expression_language_agrees_with_its_truth_table() {
    assert_agrees(Engine::ExpressionLanguage, "expression-language.json", "expression");
}

#[test]
fn property_path_agrees_with_its_truth_table() {
    for case in table("property-path.json") {
        let found = path::extract(Engine::PropertyPath, case["path"].as_str().unwrap(), &case["context"]);
        assert_eq!(found.as_deref().unwrap_or(&Value::Null), &case["expected"], "{case}");
    }
}
