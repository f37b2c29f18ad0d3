//! Small facts about JSON values that several rules share.

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};

/// A value on a port. It is shared between the nodes that see it, never copied.
pub type Shared = Arc<Value>;

/// The name of a port or parameter; short ones need no allocation.
pub type Name = compact_str::CompactString;

/// The deepest nesting that a document may have (STORE-1).
pub const MAX_DEPTH: usize = 63;

pub fn null() -> Shared {
    static NULL: LazyLock<Shared> = LazyLock::new(Shared::default);
    NULL.clone()
}

pub fn empty_map() -> &'static Map<String, Value> {
    static EMPTY: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
    &EMPTY
}

/// The text of a string, and `""` for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list, and none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of an object, and none for anything else.
pub fn entries(value: &Value) -> &Map<String, Value> {
    value.as_object().unwrap_or(empty_map())
}

/// As `map.get(key)`. A document's objects have a few keys each, and comparing those is quicker than hashing one.
#[inline]
pub fn find<'a>(map: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    const FEW: usize = 12;
    if map.len() > FEW { map.get(key) } else { map.iter().find(|(known, _)| *known == key).map(|(_, value)| value) }
}

/// As `value[a][b]…`, with `find`.
#[inline]
pub fn at<'a, const DEPTH: usize>(value: &'a Value, keys: [&str; DEPTH]) -> &'a Value {
    keys.into_iter().try_fold(value, |inner, key| find(inner.as_object()?, key)).unwrap_or(&Value::Null)
}

/// Equality with no coercion, except that JSON has one number type: `1` equals `1.0` (R6.e, BR-4).
pub fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => a == b,
    }
}

/// What kind of value this is, for a message: "a number", "text".
pub fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}

/// Whether containers nest more than `limit` deep. It looks no deeper than that.
pub fn is_deeper_than(value: &Value, limit: usize) -> bool {
    match value {
        Value::Array(items) => limit == 0 || items.iter().any(|item| is_deeper_than(item, limit - 1)),
        Value::Object(map) => limit == 0 || map.values().any(|item| is_deeper_than(item, limit - 1)),
        _ => false,
    }
}

/// The start of a text on one line, for quoting in a message.
pub fn excerpt(text: &str) -> String {
    const LENGTH: usize = 80;
    let mut shown: String = text.chars().take(LENGTH).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(LENGTH).is_some() {
        shown.push('…');
    }
    shown
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 100;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = name.to_lowercase();
    let tolerance = (name.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_NAME)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// As `==`, but the order of keys counts too.
pub fn identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| identical(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|((key, a), (other, b))| key == other && identical(a, b))
        }
        _ => a == b,
    }
}
