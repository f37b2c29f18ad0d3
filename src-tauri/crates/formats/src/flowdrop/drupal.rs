//! Drupal's spelling of a workflow, mapped to the editor's and back with nothing lost.
//!
//! What one spelling has no place for travels under `metadata.runnel` in the other.

use std::collections::{BTreeSet, HashMap};

use runnel_model::value::{entries, items, text};
use runnel_model::{Catalog, Direction, Document, NodeRef, lanes};
use serde_json::{Map, Value, json};

use super::node_types;
use crate::text::Syntax;

/// Drupal's own keys, such as `uuid`.
const DRUPAL: &str = "drupal";
/// The file's top-level keys, where they are not those that we would write.
const KEY_ORDER: &str = "drupalKeyOrder";
/// The editor's top-level keys that Drupal lacks.
const EDITOR: &str = "editor";

const CONTRACT_KEYS: [&str; 3] = ["parameter_schema", "output_schema", "schema_version"];
const SHARED_KEYS: [(&str, &str); 6] = [
    ("id", "id"),
    ("label", "name"),
    ("description", "description"),
    ("nodes", "nodes"),
    ("edges", "edges"),
    ("metadata", "metadata"),
];
const USUAL_ORDER: [&str; 19] = [
    "uuid",
    "langcode",
    "status",
    "dependencies",
    "_core",
    "id",
    "label",
    "description",
    "nodes",
    "edges",
    "metadata",
    "created",
    "changed",
    "uid",
    "input_ports",
    "output_ports",
    "parameter_schema",
    "output_schema",
    "schema_version",
];

pub(super) fn manifest_key(side: Direction) -> &'static str {
    match side {
        Direction::Input => "input_ports",
        Direction::Output => "output_ports",
    }
}

pub(super) fn has_drupal_keys(value: &Value, syntax: Syntax) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| entries(value).contains_key(*key));
    has_any(&["input_ports", "output_ports"])
        || !has_any(&["name", "interface"]) && (has_any(&["label"]) || syntax == Syntax::Yaml)
}

pub(super) fn to_document(mut written: Map<String, Value>) -> Document {
    let order: Vec<String> = written.keys().cloned().collect();
    let mut map = Map::new();
    for (theirs, ours) in SHARED_KEYS {
        // Metadata that is not a map could not hold our extension, so it travels as one of Drupal's own keys.
        if theirs != "metadata" || written.get(theirs).is_some_and(Value::is_object) {
            map.extend(written.shift_remove(theirs).map(|value| (ours.to_owned(), value)));
        }
    }
    let mut interface = Map::new();
    for side in Direction::BOTH {
        // However the file says "none", that stays among Drupal's keys.
        if written.get(manifest_key(side)).is_some_and(|manifest| !items(manifest).is_empty()) {
            let manifest = written.shift_remove(manifest_key(side)).unwrap_or_default();
            interface.insert(side.plural().to_owned(), items(&manifest).iter().map(to_interface_entry).collect());
        }
    }
    let contract: Map<_, _> = CONTRACT_KEYS.iter().filter_map(|key| written.shift_remove_entry(*key)).collect();

    let mut document = Document::from(map);
    let editor = document.take_extension(EDITOR).unwrap_or_default();
    interface.extend(entries(&editor["interface"]).clone());
    if !interface.is_empty() {
        document.map_mut().insert("interface".to_owned(), interface.into());
    }
    for (key, value) in entries(&editor) {
        document.map_mut().entry(key).or_insert_with(|| value.clone());
    }
    if !contract.is_empty() {
        document.set_extension(Document::CONTRACT, contract.into());
    }
    document.set_extension(DRUPAL, written.into());
    if !order.is_sorted_by_key(|key| usual_place(key)) || !order.iter().any(|key| key == "metadata") {
        document.set_extension(KEY_ORDER, order.into());
    }
    document
}

fn usual_place(key: &str) -> usize {
    USUAL_ORDER.iter().position(|usual| *usual == key).unwrap_or(USUAL_ORDER.len())
}

pub(super) fn from_document(original: &Document, catalog: &Catalog) -> Value {
    let mut document = original.clone();
    write_empty_lists_as_php_does(&mut document, &catalog.for_document(original));
    let order = document.take_extension(KEY_ORDER).unwrap_or_default();
    let mut written = match document.take_extension(DRUPAL) {
        Some(Value::Object(keys)) => keys,
        _ => entries(&json!({"langcode": "en", "status": true, "dependencies": {"config": []}})).clone(),
    };
    update_dependencies(&mut written, original);
    written.extend(entries(&document.take_extension(Document::CONTRACT).unwrap_or_default()).clone());

    // Whatever the interface holds besides its two lists travels with the editor's other keys.
    if let Some(Value::Object(mut interface)) = document.map_mut().shift_remove("interface") {
        interface.retain(|key, _| Direction::BOTH.iter().all(|side| key != side.plural()));
        document.map_mut().extend((!interface.is_empty()).then(|| ("interface".to_owned(), interface.into())));
    }
    for side in Direction::BOTH {
        let manifest: Vec<_> = original.interface(side).map(|entry| to_manifest_entry(entry.json)).collect();
        if !manifest.is_empty() {
            written.insert(manifest_key(side).to_owned(), manifest.into());
        }
    }
    let is_shared = |key: &str| SHARED_KEYS.iter().any(|(_, ours)| *ours == key);
    let editor: Map<_, _> =
        document.map_mut().iter().filter(|(key, _)| !is_shared(key)).map(|(k, v)| (k.clone(), v.clone())).collect();
    if !editor.is_empty() {
        document.set_extension(EDITOR, editor.into());
    }
    for (theirs, ours) in SHARED_KEYS {
        let Some(value) = document.map_mut().shift_remove(ours) else { continue };
        let was_not_a_map = written.contains_key(theirs) || order.is_array() && !items(&order).contains(&json!(theirs));
        if !(theirs == "metadata" && was_not_a_map && entries(&value).is_empty()) {
            written.insert(theirs.to_owned(), value);
        }
    }

    let mut keys: Vec<_> = written.into_iter().collect();
    let places: HashMap<_, _> = items(&order).iter().map(text).zip(0..).collect();
    keys.sort_by_key(|(key, _)| (places.get(key.as_str()).copied().unwrap_or(usize::MAX), usual_place(key)));
    keys.into_iter().collect::<Map<_, _>>().into()
}

/// Only where reading will make them lists again; any other empty list is written `[]`, which Drupal reads too.
fn write_empty_lists_as_php_does(document: &mut Document, catalog: &Catalog) {
    let is_empty_list = |value: &Value| value.as_array().is_some_and(Vec::is_empty);
    for json in document.nodes_mut() {
        let anchor = NodeRef { index: 0, json }.node_type_id();
        let Some(definition) = anchor.and_then(|id| catalog.definition(id)) else { continue };
        for (key, value) in json["data"].get_mut("config").and_then(Value::as_object_mut).into_iter().flatten() {
            if is_empty_list(value)
                && lanes::first_type(&definition.processor.parameters["properties"][key]) == Some("array")
            {
                *value = json!({});
            }
        }
    }
    for key in ["nodes", "edges"] {
        if let Some(list) = document.map_mut().get_mut(key).filter(|list| is_empty_list(list)) {
            *list = json!({});
        }
    }
}

/// A 2.x file lists the node types it uses; a 1.x file lists none, and is left so.
fn update_dependencies(written: &mut Map<String, Value>, document: &Document) {
    let Some(listed) = written.get_mut("dependencies").and_then(|dependencies| dependencies.get_mut("config")) else {
        return;
    };
    let before: BTreeSet<String> = items(listed).iter().map(|name| text(name).to_owned()).collect();
    let mut after: BTreeSet<String> =
        before.iter().filter(|name| !name.starts_with(node_types::PREFIX)).cloned().collect();
    after.extend(node_types::used_ids(document).into_iter().map(|id| format!("{}{id}", node_types::PREFIX)));
    if after != before {
        *listed = after.into_iter().collect();
    }
}

/// MAN-20. Keys that it does not map pass through, in their places.
fn to_interface_entry(entry: &Value) -> Value {
    let Some(entry) = entry.as_object() else { return entry.clone() };
    let binding: Map<_, _> = [("node_id", "nodeId"), ("port", "portId")]
        .into_iter()
        .filter_map(|(theirs, ours)| Some((ours.to_owned(), entry.get(theirs)?.clone())))
        .collect();
    let mut mapped = Map::new();
    for (key, value) in entry {
        match key.as_str() {
            "name" => mapped.insert("id".to_owned(), value.clone()),
            "title" => mapped.insert("name".to_owned(), value.clone()),
            "node_id" | "port" => mapped.insert("bindings".to_owned(), json!([binding])),
            _ => mapped.insert(key.clone(), value.clone()),
        };
    }
    // In a manifest, an entry with no binding is a fault and not a draft.
    mapped.entry("bindings").or_insert(json!([{}]));
    mapped.into()
}

fn to_manifest_entry(entry: &Value) -> Value {
    let Some(entry) = entry.as_object() else { return entry.clone() };
    let mut mapped = Map::new();
    for (key, value) in entry {
        match (key.as_str(), items(value)) {
            ("id", _) => _ = mapped.insert("name".to_owned(), value.clone()),
            ("name", _) => _ = mapped.insert("title".to_owned(), value.clone()),
            ("bindings", [binding]) => {
                let keys = [("node_id", "nodeId"), ("port", "portId")].into_iter();
                mapped.extend(keys.filter_map(|(theirs, ours)| Some((theirs.to_owned(), binding.get(ours)?.clone()))));
            }
            _ => _ = mapped.insert(key.clone(), value.clone()),
        }
    }
    if !entry.contains_key("bindings") {
        mapped.insert("bindings".to_owned(), json!([]));
    }
    mapped.into()
}
