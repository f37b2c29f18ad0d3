//! PHP's rules for values, for nodes that must treat data as expressions do.

use std::cmp::Ordering;

use serde_json::Value;

pub use crate::builtins::html::strip_tags;
use crate::error::Error;
use crate::limits::Budget;
pub use crate::value::number::round;
use crate::value::{Val, compare, number};

/// The loose comparison behind `==` and `<`. `None` when neither value is the greater and they are not equal.
pub fn compare(left: &Value, right: &Value) -> Result<Option<Ordering>, Error> {
    compare::loose(&Val::from(left), &Val::from(right), &Budget::new())
}

/// The number that a text spells, such as `" 1.5e3"`.
pub fn parse_number(text: &str) -> Option<f64> {
    number::parse(text).map(number::Number::float)
}
