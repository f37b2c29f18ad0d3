//! Reading parameters whose values may be of any kind.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use runnel_model::{Outputs, Params, Shared, reserved};
use serde_json::Value;

/// Text as it is, null as nothing, and anything else as JSON. `3.0` is `3`, as in the rest of the app.
pub fn to_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map(from_float).unwrap_or_default().to_string().into()
        }
        other => other.to_string().into(),
    }
}

/// A parameter as text, with no copy if it is one already.
pub fn shared_text(params: &Params, key: &str) -> Shared {
    match params.get(key) {
        Value::String(_) => params.shared(key),
        other => Arc::new(to_text(other).into()),
    }
}

/// A whole number, also when it is written `5.0`.
pub fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_f64().map(|float| float as i64))
}

/// A whole float becomes an integer, so that it prints without `.0`. The float must be finite.
pub fn from_float(float: f64) -> Value {
    const EXACT: f64 = (1u64 << 53) as f64;
    if float.fract() == 0.0 && float.abs() <= EXACT { (float as i64).into() } else { float.into() }
}

/// The name and `value` of each dynamic output. Of two with one name, the first is the port.
pub fn dynamic_outputs(params: &Params) -> impl Iterator<Item = (&str, &Value)> {
    let mut seen = HashSet::new();
    let ports =
        params.list(reserved::DYNAMIC_OUTPUTS).iter().filter_map(|port| Some((port["name"].as_str()?, &port["value"])));
    ports.filter(move |(name, _)| !name.is_empty() && seen.insert(*name))
}

pub trait PassingOn {
    /// Adds each of these parameters as the output of the same name, with no copy.
    fn passing_on(self, params: &Params, keys: &[&str]) -> Self;
}

impl PassingOn for Outputs {
    fn passing_on(self, params: &Params, keys: &[&str]) -> Self {
        keys.iter().fold(self, |outputs, key| outputs.with_shared(key, params.shared(key)))
    }
}
