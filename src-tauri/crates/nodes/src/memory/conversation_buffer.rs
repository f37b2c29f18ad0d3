use runnel_model::value::items;
use runnel_model::{Effect, Policy};

use super::buffer;
use crate::support::prelude::*;

pub struct ConversationBuffer;

impl Processor for ConversationBuffer {
    fn spec(&self) -> ProcessorSpec {
        let backend = "`entity` and `cached` keep it for as long as its scope lasts, and `static` for this run only.";
        let parameters = json!({
            "content": schema::text("Text", "A message to add, with the role below."),
            "message": schema::any("Messages", "Or one whole message, or a list of them."),
            "role": schema::text("Role", "Who says the text.").default("user").hidden(),
            "key": schema::text("Key", "The conversation's name.").default("chat_history").hidden(),
            "scope": super::scope_property().default("session"),
            "max_messages": schema::integer("Keep at most", "The newest messages are kept. 0 keeps all.").default(0).at_least(0),
            "backend": schema::one_of("Storage", backend, &["entity", "cached", "static"]).advanced(),
        });
        let outputs = json!({
            "messages": schema::list("Messages", "The whole conversation.").lane("messages"),
            "count": schema::integer("Count", "How many messages it has."),
            "appended": schema::integer("Added", "How many of the incoming ones were new.").hidden(),
            "appended_any": schema::boolean("Any added", "Whether any was.").hidden(),
        });
        ProcessorSpec::new("flowdrop_memory:conversation_buffer", parameters, super::with_place_properties(outputs))
            .with_effect(Effect::Internal)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("conversation_buffer", "Conversation Buffer", &self.spec())
            .listed(
                super::CATEGORY,
                "mdi:message-plus-outline",
                "Adds to a stored conversation and gives all of it. With no input, it only reads.",
            )
            .tagged(&["ai", "history", "chat", "append"])
            .connectable(&["content", "message", "role", "key"])
            .configurable(&["role", "key", "scope", "max_messages", "backend"])
            .with_policy(Policy::Skip)
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::Async(Box::new(|params, host| Box::pin(run(params, host))))
    }
}

async fn run(params: &Params, host: &dyn Host) -> Result<Outputs, NodeError> {
    let (agency, place, incoming) = (host.agency()?, super::place(params, host)?, incoming(params));
    let (mut appended, mut messages) = (0, Vec::new());
    if let Some(place) = &place {
        if !incoming.is_empty() {
            appended =
                agency.change_memory(place.clone(), buffer::appending(incoming, params)).await?.as_u64().unwrap_or(0);
        }
        messages = items(&agency.recall(place)?.unwrap_or_default()).to_vec();
    }
    Ok(super::place_outputs(params, place.as_ref())
        .with("count", messages.len())
        .with("messages", messages)
        .with("appended", appended)
        .with("appended_any", appended > 0))
}

fn incoming(params: &Params) -> Vec<Value> {
    let role = Some(params.text("role").trim()).filter(|role| !role.is_empty()).unwrap_or("user");
    let said = |content: &Value| buffer::entry(&json!({"role": role, "content": content}));
    let whole: Vec<_> = match params.get("message") {
        Value::Array(messages) => messages.iter().filter_map(buffer::entry).collect(),
        message @ Value::Object(_) => buffer::entry(message).into_iter().collect(),
        text => said(text).into_iter().collect(),
    };
    if whole.is_empty() { said(params.get("content")).into_iter().collect() } else { whole }
}
