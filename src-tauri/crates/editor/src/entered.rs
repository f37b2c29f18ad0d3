//! Values cross from the UI as text, since JavaScript would round a 19-digit number.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use crate::EditError;

/// How a field's text becomes a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "lowercase")]
pub enum Reading {
    Text,
    Json,
    /// JSON if it parses, else text.
    Loose,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Entered {
    pub reading: Reading,
    pub text: String,
}

impl Entered {
    /// `None` for a blank that is not read as text, which clears the setting.
    pub fn read(&self) -> Result<Option<Value>, EditError> {
        match self.reading {
            Reading::Text => Ok(Some(self.text.as_str().into())),
            _ if self.text.trim().is_empty() => Ok(None),
            Reading::Json => {
                serde_json::from_str(&self.text).map(Some).map_err(|error| EditError::NotJson(error.to_string()))
            }
            Reading::Loose => Ok(Some(read_loosely(&self.text))),
        }
    }
}

impl Reading {
    /// The text that reads back as `value`. Null shows as a blank.
    pub fn show(self, value: &Value) -> String {
        match (self, value) {
            (_, Value::Null) => String::new(),
            (Self::Text, Value::String(text)) => text.clone(),
            (Self::Loose, Value::String(text)) if !text.trim().is_empty() && read_loosely(text) == *value => {
                text.clone()
            }
            (Self::Json, _) => format!("{value:#}"),
            _ => value.to_string(),
        }
    }
}

fn read_loosely(text: &str) -> Value {
    let is_whole_number = text.trim().trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    match serde_json::from_str::<Value>(text) {
        // A whole number too long to hold exactly is an id, and stays exact as text.
        Ok(value) if !(is_whole_number && value.is_f64()) => value,
        _ => text.into(),
    }
}
