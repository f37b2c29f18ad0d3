//! Reaches into a document for changing it. A part on the way that is missing, or of the wrong type, is made anew.

use runnel_model::{Document, NodeRef};
use serde_json::{Map, Value};

pub(crate) type Object = Map<String, Value>;

pub(crate) fn as_object(value: &mut Value) -> &mut Object {
    if !value.is_object() {
        *value = Value::Object(Map::new());
    }
    value.as_object_mut().expect("it was just made an object")
}

pub(crate) fn object_at<'a>(parent: &'a mut Object, key: &str) -> &'a mut Object {
    as_object(parent.entry(key).or_insert(Value::Null))
}

pub(crate) fn list_at<'a>(parent: &'a mut Object, key: &str) -> &'a mut Vec<Value> {
    let value = parent.entry(key).or_insert(Value::Null);
    if !value.is_array() {
        *value = Value::Array(Vec::new());
    }
    value.as_array_mut().expect("it was just made a list")
}

/// `node` was read from this document, or from the one that it is a copy of.
pub(crate) fn node_mut<'a>(document: &'a mut Document, node: NodeRef<'_>) -> &'a mut Object {
    as_object(&mut list_at(document.map_mut(), "nodes")[node.index])
}

pub(crate) fn data_mut<'a>(document: &'a mut Document, node: NodeRef<'_>) -> &'a mut Object {
    object_at(node_mut(document, node), "data")
}

pub(crate) fn config_mut<'a>(document: &'a mut Document, node: NodeRef<'_>) -> &'a mut Object {
    object_at(data_mut(document, node), "config")
}

/// Keeps the items of a list that pass, and tells whether that emptied it. Anything but a list is left alone.
pub(crate) fn retain(list: Option<&mut Value>, keep: impl Fn(usize, &Value) -> bool) -> bool {
    let Some(list) = list.and_then(Value::as_array_mut).filter(|list| !list.is_empty()) else { return false };
    let mut indexes = 0..;
    list.retain(|item| indexes.next().is_some_and(|index| keep(index, item)));
    list.is_empty()
}

/// Sets a key, or with no value removes it.
pub(crate) fn put(object: &mut Object, key: &str, value: Option<Value>) {
    match value {
        Some(value) => object.insert(key.to_owned(), value),
        None => object.shift_remove(key),
    };
}
