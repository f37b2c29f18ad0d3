//! A gateway's branches, and how its decision is read.

use serde_json::Value;

use crate::value::items;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Branch<'a> {
    pub name: &'a str,
    pub value: &'a Value,
}

/// The entries of a `branches` setting that have a name (BR-4).
pub fn configured(branches: &Value) -> impl Iterator<Item = Branch<'_>> + Clone {
    items(branches).iter().filter_map(|entry| {
        let name = entry["name"].as_str().filter(|name| !name.is_empty())?;
        Some(Branch { name, value: &entry["value"] })
    })
}

/// The port that a `default_branch` setting names: a listed branch in its own spelling, else a port of its own.
pub fn default_port<'a>(branches: &'a Value, default_branch: &'a Value) -> Option<&'a str> {
    let wanted = default_branch.as_str().filter(|name| !name.trim().is_empty())?;
    Some(configured(branches).map(|branch| branch.name).find(|name| same(name, wanted)).unwrap_or(wanted))
}

/// The form in which branch and port names are compared (BR-1, BR-3).
pub fn normalize(name: &str) -> String {
    name.trim().to_lowercase()
}

pub fn same(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.trim().eq_ignore_ascii_case(b.trim()) } else { normalize(a) == normalize(b) }
}

/// The names in an `active_branches` output. A string is one name, and is never split (BR-3).
pub fn active(emitted: &Value) -> impl Iterator<Item = &str> + Clone {
    let names = if emitted.is_string() { std::slice::from_ref(emitted) } else { items(emitted) };
    names.iter().filter_map(Value::as_str).map(str::trim).filter(|name| !name.is_empty())
}
