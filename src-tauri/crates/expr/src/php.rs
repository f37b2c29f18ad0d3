//! PHP's rules for values, for nodes that must treat data as expressions do.

use serde_json::Value;

pub use crate::builtins::html::strip_tags;
pub use crate::value::number::round;
use crate::value::{Val, number};

/// Whether a condition with this result holds.
pub fn is_truthy(value: &Value) -> bool {
    Val::from(value).is_truthy()
}

/// The number that a text spells, such as `" 1.5e3"`.
pub fn parse_number(text: &str) -> Option<f64> {
    number::parse(text).map(number::Number::float)
}
