//! What is said to a model and what it says back, the same for every provider.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: String,
    pub content: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
}

impl Message {
    pub const SYSTEM: &str = "system";
    pub const USER: &str = "user";
    pub const ASSISTANT: &str = "assistant";
    pub const TOOL: &str = "tool";

    pub fn new(role: &str, content: impl Into<String>) -> Self {
        Self { role: role.to_owned(), content: content.into(), ..Self::default() }
    }

    pub fn tool_result(call_id: &str, content: impl Into<String>) -> Self {
        Self { tool_call_id: Some(call_id.to_owned()), ..Self::new(Self::TOOL, content) }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    /// An object; or the text that the model wrote, where that is not JSON.
    pub args: Value,
    /// Empty if it has none.
    pub tool_call_id: String,
}

impl ToolCall {
    /// Providers refuse a history with anything but an object here. The call's result tells the model what was wrong.
    pub(super) fn sendable_args(&self) -> Value {
        self.args.as_object().cloned().unwrap_or_default().into()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// System messages come first.
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    pub temperature: Option<f64>,
    pub max_tokens: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub tool_calls: Vec<ToolCall>,
    /// It was cut short by `max_tokens`.
    pub hit_limit: bool,
    /// `None` where the provider did not say.
    pub usage: Option<Usage>,
}

impl Reply {
    pub fn message(&self) -> Message {
        Message { tool_calls: self.tool_calls.clone(), ..Message::new(Message::ASSISTANT, &self.text) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u32,
    pub output: u32,
}

/// A reply that is still arriving.
#[derive(Default)]
pub(super) struct Arriving {
    pub reply: Reply,
    pub calls: Vec<ArrivingCall>,
    pub is_complete: bool,
    /// What the provider reported in place of the rest.
    pub error: Option<Value>,
}

#[derive(Default)]
pub(super) struct ArrivingCall {
    /// The number by which later pieces name it.
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
}

impl Arriving {
    /// The bytes of its text and its calls.
    pub fn received(&self) -> usize {
        let of_call = |call: &ArrivingCall| call.id.len() + call.name.len() + call.arguments.len();
        self.reply.text.len() + self.calls.iter().map(of_call).sum::<usize>()
    }

    pub fn finish(self) -> Reply {
        let call = |ArrivingCall { id, name, arguments, .. }| {
            let args = match arguments.trim() {
                "" => Value::Object(Default::default()),
                written => written.parse().unwrap_or_else(|_| written.into()),
            };
            ToolCall { name, args, tool_call_id: id }
        };
        Reply { tool_calls: self.calls.into_iter().map(call).collect(), ..self.reply }
    }
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn count(value: &Value) -> Option<u32> {
    value.as_u64().map(|count| count.try_into().unwrap_or(u32::MAX))
}
