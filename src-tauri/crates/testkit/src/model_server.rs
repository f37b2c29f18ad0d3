//! A scripted model behind both providers' wire formats. It refuses what they refuse: above all a tool call without its
//! result, and a result without its call.

use std::ops::Deref;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::{MockServer, Reply};

#[derive(Debug, Clone)]
pub enum Says {
    Text(String),
    /// Each is an id, a name, and the arguments as the model writes them.
    Calls(Vec<(String, String, String)>),
    /// Exactly this response.
    Raw(Reply),
}

impl Says {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn call(id: &str, name: &str, arguments: impl ToString) -> Self {
        Self::Calls(vec![(id.to_owned(), name.to_owned(), arguments.to_string())])
    }
}

pub struct ModelServer(MockServer);

impl Deref for ModelServer {
    type Target = MockServer;

    fn deref(&self) -> &MockServer {
        &self.0
    }
}

impl ModelServer {
    /// What it counts for every reply.
    pub const OUTPUT_TOKENS: usize = 20;

    /// `script` is given the body of each request.
    pub fn start(script: impl Fn(&Value) -> Says + Send + Sync + 'static) -> Self {
        Self(MockServer::start(move |request| {
            let body: Value = serde_json::from_slice(&request.body).unwrap();
            let is_anthropic = match request.target.as_str() {
                "/v1/chat/completions" => false,
                "/v1/messages" if request.header("anthropic-version").is_some() => true,
                _ => return Reply::new(404, "no such route"),
            };
            if let Some(fault) = fault_in(&body, is_anthropic) {
                return Reply { status: 400, ..Reply::json(&json!({"error": {"message": fault}})) };
            }
            let (text, calls) = match script(&body) {
                Says::Raw(reply) => return reply,
                Says::Text(text) => (text, Vec::new()),
                Says::Calls(calls) => (String::new(), calls),
            };
            let stream = if is_anthropic { anthropic_stream } else { openai_stream };
            Reply::new(200, stream(&text, &calls, request.body.len() / 4)).header("Content-Type", "text/event-stream")
        }))
    }

    /// Says these in turn, and the last from then on.
    pub fn saying(replies: impl IntoIterator<Item = Says>) -> Self {
        let replies = Mutex::new(Vec::from_iter(replies));
        Self::start(move |_| {
            let mut left = replies.lock().unwrap();
            if left.len() > 1 { left.remove(0) } else { left[0].clone() }
        })
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.requests().iter().map(|request| serde_json::from_slice(&request.body).unwrap()).collect()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn fault_in(body: &Value, is_anthropic: bool) -> Option<&'static str> {
    if body["tools"] == json!([]) || body["model"].as_str().is_none_or(str::is_empty) {
        return Some("a model is needed, and tools may not be an empty list");
    }
    let mut open: Vec<&Value> = Vec::new();
    for message in list(&body["messages"]) {
        let blocks = |kind: &'static str| list(&message["content"]).iter().filter(move |block| block["type"] == kind);
        let answers = blocks("tool_result").map(|block| &block["tool_use_id"]).chain(message.get("tool_call_id"));
        for id in answers {
            let Some(place) = open.iter().position(|open| *open == id) else { return Some("a result answers no call") };
            open.remove(place);
        }
        if !open.is_empty() && (is_anthropic || message["role"] != "tool") {
            return Some("a call has no result right after it");
        }
        if is_anthropic
            && (message["role"] != "user" && message["role"] != "assistant"
                || blocks("text").any(|block| block["text"] == ""))
        {
            return Some("a role is user or assistant, and text is not empty");
        }
        open.extend(blocks("tool_use").chain(list(&message["tool_calls"])).map(|call| &call["id"]));
    }
    (!open.is_empty()).then_some("a call has no result")
}

fn pieces(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(5).map(String::from_iter).collect()
}

fn openai_stream(text: &str, calls: &[(String, String, String)], input_tokens: usize) -> String {
    let delta = |delta: Value| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
    let mut chunks = vec![delta(json!({"role": "assistant", "content": null}))];
    chunks.extend(pieces(text).into_iter().map(|piece| delta(json!({"content": piece}))));
    for (index, (id, name, arguments)) in calls.iter().enumerate() {
        chunks.push(delta(json!({"tool_calls": [{"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": ""}}]})));
        chunks.extend(
            pieces(arguments)
                .into_iter()
                .map(|piece| delta(json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}))),
        );
    }
    chunks.push(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": if calls.is_empty() { "stop" } else { "tool_calls" }}]}));
    chunks.push(json!({"choices": [], "usage": {"prompt_tokens": input_tokens, "completion_tokens": ModelServer::OUTPUT_TOKENS}}));
    chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).chain(["data: [DONE]\n\n".to_owned()]).collect()
}

fn anthropic_stream(text: &str, calls: &[(String, String, String)], input_tokens: usize) -> String {
    let usage = json!({"input_tokens": input_tokens - 3, "cache_read_input_tokens": 3, "output_tokens": 1});
    let mut events =
        vec![json!({"type": "message_start", "message": {"content": [], "usage": usage}}), json!({"type": "ping"})];
    let said = (!text.is_empty()).then(|| (json!({"type": "text", "text": ""}), ("text_delta", "text"), text));
    let called = calls.iter().map(|(id, name, arguments)| {
        (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            ("input_json_delta", "partial_json"),
            arguments.as_str(),
        )
    });
    for (index, (block, (kind, key), content)) in said.into_iter().chain(called).enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(
            pieces(content).into_iter().map(
                |piece| json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}}),
            ),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let stop_reason = if calls.is_empty() { "end_turn" } else { "tool_use" };
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": ModelServer::OUTPUT_TOKENS}}));
    events.push(json!({"type": "message_stop"}));
    events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect()
}
