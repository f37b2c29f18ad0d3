//! PHP has one array type, so its empty list and empty map cannot be told apart until the expected type is known.

use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde_json::Value;

use crate::lanes;

fn is_empty_collection(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(serde_json::Map::is_empty)
}

/// Makes an empty collection the kind that `schema` expects.
pub(crate) fn settle(value: &mut Value, schema: &Value) {
    if is_empty_collection(value) {
        match lanes::first_type(schema) {
            Some("array") => *value = Value::Array(Vec::new()),
            Some("object") => *value = Value::Object(serde_json::Map::new()),
            _ => {}
        }
    }
}

/// Reads null and either empty collection as the type's default.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(from: D) -> Result<T, D::Error> {
    let value = Value::deserialize(from)?;
    if value.is_null() || is_empty_collection(&value) {
        return Ok(T::default());
    }
    T::deserialize(value).map_err(D::Error::custom)
}

/// As `or_default`, where "stored empty" differs from "never stored".
pub(crate) fn stored<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(from: D) -> Result<Option<T>, D::Error> {
    or_default(from).map(Some)
}
