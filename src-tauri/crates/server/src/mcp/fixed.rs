//! A tool that is not a workflow.

use std::sync::Arc;

use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use runnel_service::Result;
use serde_json::{Value, json};

use super::toolbox::Toolbox;

pub(super) struct Fixed {
    pub name: &'static str,
    pub description: &'static str,
    /// A schema for each argument.
    pub arguments: fn() -> Value,
    pub required: &'static [&'static str],
    pub is_read_only: bool,
    pub answer: fn(&Call<'_>) -> Result<Value>,
}

pub(super) struct Call<'a> {
    pub toolbox: &'a Toolbox,
    pub arguments: Value,
    pub is_withdrawn: &'a dyn Fn() -> bool,
}

impl Call<'_> {
    /// Empty if it was left out.
    pub fn text(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or_default()
    }
}

impl Fixed {
    fn schema(&self) -> Value {
        json!({"type": "object", "properties": (self.arguments)(), "required": self.required})
    }

    pub fn tool(&self) -> Tool {
        let annotations = ToolAnnotations::new().read_only(self.is_read_only).open_world(false);
        Tool::new(self.name, self.description, object(self.schema())).with_annotations(annotations)
    }

    pub fn call(&self, call: &Call<'_>) -> CallToolResult {
        let validator = jsonschema::validator_for(&self.schema()).expect("a tool's own schema is valid");
        let faults = validator.iter_errors(&call.arguments).map(|fault| {
            let place = fault.instance_path().to_string();
            format!("{}.", fault.masked_with(format!("\"{}\"", place.trim_start_matches('/'))))
        });
        let faults: Vec<_> = faults.take(5).collect();
        if !faults.is_empty() {
            return refusal("INVALID_INPUT", &faults.join(" "));
        }
        match (self.answer)(call) {
            Ok(answer) => CallToolResult::structured(answer),
            Err(error) => refusal(error.code(), &error.to_string()),
        }
    }
}

/// It has no structured content, which a client would hold to the schema of a result.
pub(super) fn refusal(code: &str, message: &str) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(json!({"error": message, "code": code}).to_string())])
}

pub(super) fn object(schema: Value) -> Arc<JsonObject> {
    Arc::new(if let Value::Object(schema) = schema { schema } else { JsonObject::new() })
}

pub(super) fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}
