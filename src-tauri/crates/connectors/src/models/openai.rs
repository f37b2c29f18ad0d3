//! OpenAI's Chat Completions, which Ollama, llama.cpp, vLLM and OpenRouter speak too.

use serde_json::{Value, json};

use super::conversation::{Arriving, ArrivingCall, count, items, text};
use super::{Message, Prompt, Usage};

pub(super) const PATH: &str = "/chat/completions";

pub(super) fn body(model: &str, prompt: &Prompt) -> Value {
    let mut body = json!({
        "model": model,
        "messages": prompt.messages.iter().map(message).collect::<Value>(),
        "max_tokens": prompt.max_tokens,
        "stream": true,
        "stream_options": {"include_usage": true},
    });
    // An empty list is refused.
    if !prompt.tools.is_empty() {
        body["tools"] = prompt.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    }
    if let Some(temperature) = prompt.temperature {
        body["temperature"] = temperature.into();
    }
    body
}

fn message(message: &Message) -> Value {
    let mut sent = json!({"role": message.role, "content": message.content});
    if !message.tool_calls.is_empty() {
        let calls = message.tool_calls.iter().map(|call| {
            let function = json!({"name": call.name, "arguments": call.sendable_args().to_string()});
            json!({"id": call.tool_call_id, "type": "function", "function": function})
        });
        sent["tool_calls"] = calls.collect();
    }
    if let Some(id) = &message.tool_call_id {
        sent["tool_call_id"] = id.as_str().into();
    }
    sent
}

/// Takes one chunk of a stream, or a whole reply from a server that does not stream.
pub(super) fn take(arriving: &mut Arriving, chunk: &Value) {
    if let (Some(input), Some(output)) =
        (count(&chunk["usage"]["prompt_tokens"]), count(&chunk["usage"]["completion_tokens"]))
    {
        arriving.reply.usage = Some(Usage { input, output });
    }
    let choice = &chunk["choices"][0];
    let is_whole = choice["message"].is_object() && !choice["delta"].is_object();
    let part = &choice[if is_whole { "message" } else { "delta" }];
    arriving.reply.text.extend([text(&part["content"]), text(&part["refusal"])]);
    arriving.reply.text.extend(items(&part["content"]).iter().map(|block| text(&block["text"])));
    for piece in items(&part["tool_calls"]) {
        // The reply will be refused, and each further piece would search all the calls.
        if arriving.calls.len() > super::MOST_CALLS {
            break;
        }
        take_call(&mut arriving.calls, piece, is_whole);
    }
    arriving.is_complete |= is_whole || !text(&choice["finish_reason"]).is_empty();
    arriving.reply.hit_limit |= choice["finish_reason"] == "length";
}

fn take_call(calls: &mut Vec<ArrivingCall>, piece: &Value, is_whole: bool) {
    let (index, id) = (piece["index"].as_u64(), text(&piece["id"]));
    // Some servers number every call 0, or none, and tell them apart by id alone.
    let continues = |call: &ArrivingCall| !is_whole && call.index == index && (id.is_empty() || id == call.id);
    let place = calls.iter().rposition(continues).unwrap_or_else(|| {
        calls.push(ArrivingCall { index, id: id.to_owned(), ..ArrivingCall::default() });
        calls.len() - 1
    });
    let (call, function) = (&mut calls[place], &piece["function"]);
    if call.name != text(&function["name"]) {
        call.name += text(&function["name"]);
    }
    match &function["arguments"] {
        whole @ Value::Object(_) => call.arguments = whole.to_string(),
        part => call.arguments += text(part),
    }
}
