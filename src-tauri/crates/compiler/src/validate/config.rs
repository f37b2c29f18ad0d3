//! A node's settings against its derived config schema (R6).

use std::collections::HashMap;

use runnel_model::constraints::Constraints;
use runnel_model::value::{excerpt, items, kind, nearest, text};
use runnel_model::{Diagnostic, FixAction, Instance, NodeRef, Target, reserved};
use serde_json::Value;

use crate::subject::Subject;

/// Each node type's constraints, read once however many nodes use it.
type Known<'a> = HashMap<(&'a str, &'a str), Constraints>;

pub(super) fn check(subject: &Subject<'_>, found: &mut Vec<Diagnostic>) {
    let mut known = Known::new();
    for (node, instance) in subject.nodes.iter().zip(&subject.instances) {
        let config = node.raw_config();
        if !config.is_object() && !config.is_null() {
            let message = format!(
                "The config of {} must be an object, but is {}. Write {{}} for none.",
                node.describe(),
                kind(config)
            );
            found.push(Diagnostic::error("R6_CONFIG_INVALID", "R6.a", Target::config(*node, [""; 0]), message));
            continue;
        }
        if let Some(instance) = instance {
            check_required(*instance, found);
            found.extend(node.config().iter().filter_map(|(key, value)| check_key(*instance, key, value, &mut known)));
        }
        found.extend(node.config().iter().filter_map(|(key, value)| check_secret_references(*node, key, value)));
    }
}

/// A setting as the form labels it, with its key where that differs.
fn label(key: &str, property: &Value) -> String {
    match property["title"].as_str().filter(|title| !title.eq_ignore_ascii_case(key)) {
        Some(title) => format!("\"{title}\" ({key})"),
        None => format!("\"{key}\""),
    }
}

fn check_required(Instance { node, definition, .. }: Instance<'_>, found: &mut Vec<Diagnostic>) {
    let schema = &definition.metadata.config_schema;
    for key in items(&schema["required"]).iter().map(text).filter(|key| !node.config().contains_key(*key)) {
        let message =
            format!("{} needs the setting {}. Fill it in.", node.describe(), label(key, &schema["properties"][key]));
        let diagnostic = Diagnostic::error("R6_CONFIG_REQUIRED", "R6.b", Target::config(node, [key]), message);
        found.push(match definition.metadata.config.get(key).cloned() {
            Some(value) => diagnostic
                .with_fix("Use the default", FixAction::SetConfig { node: node.index, key: key.to_owned(), value }),
            None => diagnostic,
        });
    }
}

fn check_key<'a>(instance: Instance<'a>, key: &'a str, value: &Value, known: &mut Known<'a>) -> Option<Diagnostic> {
    let Instance { node, definition, .. } = instance;
    let Some(property) = definition.metadata.config_properties().get(key) else { return unknown_key(instance, key) };
    // A choice that is no longer granted is ignored, not refused (RT-GATE-8).
    if key == reserved::REQUIRES_CONFIRMATION && ["waive", "require"].contains(&text(value)) {
        return None;
    }
    let constraints = known.entry((&definition.node_type.id, key)).or_insert_with(|| Constraints::of(property));
    let violation = constraints.check_saved(value)?;
    let rule = match violation.constraint {
        "type" => "R6.d",
        "enum" => "R6.e",
        "minimum" | "maximum" => "R6.f",
        "pattern" => "R6.h",
        _ => "R6.g",
    };
    let message = format!("The setting {} of {} {}.", label(key, property), node.describe(), violation.message);
    let diagnostic = Diagnostic::error("R6_CONFIG_INVALID", rule, Target::config(node, [key]), message);

    let members = items(&property["enum"]).iter().filter_map(Value::as_str);
    let meant =
        value.as_str().and_then(|written| nearest(written, members).map(Value::from).or_else(|| written.parse().ok()));
    Some(match meant.filter(|meant| !meant.is_null() && constraints.check_saved(meant).is_none()) {
        Some(value) => {
            let title = format!("Change it to {}", excerpt(&value.to_string()));
            diagnostic.with_fix(title, FixAction::SetConfig { node: node.index, key: key.to_owned(), value })
        }
        None => diagnostic,
    })
}

fn unknown_key(Instance { node, definition, .. }: Instance<'_>, key: &str) -> Option<Diagnostic> {
    if reserved::SYSTEM_CONFIG.contains(&key) {
        return None;
    }
    let unset = definition.metadata.config_properties().keys().filter(|known| !node.config().contains_key(*known));
    let (advice, title, action) = match nearest(key, unset.map(String::as_str)) {
        Some(near) => (
            format!(" Did you mean \"{near}\"?"),
            format!("Rename it to \"{near}\""),
            FixAction::RenameConfig { node: node.index, from: key.to_owned(), to: near.to_owned() },
        ),
        None => (
            if definition.is_connectable(key) { " Wire that input instead." } else { "" }.to_owned(),
            "Remove it".to_owned(),
            FixAction::RemoveConfig { node: node.index, key: key.to_owned() },
        ),
    };
    let message =
        format!("{} has no setting \"{}\", so a run ignores its value.{advice}", node.describe(), excerpt(key));
    Some(
        Diagnostic::warning("R6_CONFIG_UNKNOWN_KEY", "R6.c", Target::config(node, [key]), message)
            .with_fix(title, action),
    )
}

/// Where `{{ secrets.` stands with no `$` before it.
fn bare_references(text: &str) -> impl Iterator<Item = usize> {
    let openings = text.match_indices("{{").map(|(at, _)| at);
    openings.filter(|at| text[at + 2..].trim_start().starts_with("secrets.") && !text[..*at].ends_with('$'))
}

fn check_secret_references(node: NodeRef<'_>, key: &str, value: &Value) -> Option<Diagnostic> {
    let mut malformed = false;
    super::strings(value, &mut Vec::new(), &mut |_, text| malformed |= bare_references(text).next().is_some());
    if !malformed {
        return None;
    }
    let message = format!(
        "The setting \"{}\" of {} names a secret with no \"$\", so it is plain text. Write ${{{{ secrets.NAME }}}}.",
        excerpt(key),
        node.describe()
    );
    let fix = FixAction::SetConfig { node: node.index, key: key.to_owned(), value: with_dollars(value) };
    Some(
        Diagnostic::warning("R6_SECRET_MALFORMED", "R6.l", Target::config(node, [key]), message)
            .with_fix("Add the \"$\"", fix),
    )
}

fn with_dollars(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(with_dollars).collect(),
        Value::Object(map) => map.iter().map(|(key, item)| (key.clone(), with_dollars(item))).collect(),
        Value::String(text) => {
            let cuts: Vec<_> = [0].into_iter().chain(bare_references(text)).chain([text.len()]).collect();
            cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect::<Vec<_>>().join("$").into()
        }
        other => other.clone(),
    }
}
