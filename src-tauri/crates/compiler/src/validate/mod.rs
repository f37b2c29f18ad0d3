//! The specification's validator. It reads the document as written, never a repaired copy (STORE-10).

mod config;
mod dynamic_ports;
mod edges;
pub(crate) mod expressions;
mod interface;
mod nodes;

use runnel_model::{Diagnostic, Target};
use serde_json::Value;

use crate::subject::Subject;

pub const MAX_NODES: usize = 500;
pub const MAX_EDGES: usize = 1000;

pub(crate) fn validate(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let limits = [
        ("R5_TOO_MANY_NODES", "R5.a", Target::Nodes, "nodes", subject.nodes.len(), MAX_NODES),
        ("R5_TOO_MANY_EDGES", "R5.b", Target::Edges, "wires", subject.document.edges().len(), MAX_EDGES),
    ];
    for (code, rule, target, things, count, limit) in limits {
        if count > limit {
            let message =
                format!("This workflow has {count} {things}, and the limit is {limit}. Split it into smaller ones.");
            found.push(Diagnostic::error(code, rule, target, message));
        }
    }
    nodes::check(subject, &mut found);
    config::check(subject, &mut found);
    for instance in subject.resolved() {
        dynamic_ports::check(instance, &mut found);
        expressions::check(instance, &mut found);
    }
    edges::check(subject, &mut found);
    interface::check(subject, &mut found);
    found
}

/// Every string in a value, at any depth, with the way to it.
pub(crate) fn strings<'v>(value: &'v Value, path: &mut Vec<String>, visit: &mut impl FnMut(&[String], &'v str)) {
    let mut descend = |step: String, child| {
        path.push(step);
        strings(child, path, visit);
        path.pop();
    };
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| descend(index.to_string(), item)),
        Value::Object(map) => map.iter().for_each(|(key, item)| descend(key.clone(), item)),
        Value::String(text) => visit(path, text),
        _ => {}
    }
}

/// `stem` and the first number from `from` that makes it an id not yet taken.
fn fresh_id(stem: &str, from: usize, is_taken: impl Fn(&str) -> bool) -> String {
    (from..).map(|number| format!("{stem}{number}")).find(|id| !is_taken(id)).unwrap_or_default()
}
