use runnel_connectors::models::Message;

use crate::support::prelude::*;
use crate::support::values::to_text;

pub struct TextToMessage;

impl Processor for TextToMessage {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "text": schema::any("Text", "Anything but text is written as JSON.").format("multiline"),
            "role": schema::text("Role", "`user`, `assistant`, `system` or `tool`. Any other is `user`.").default("user"),
            "tool_call_id": schema::text("Call id", "For the role `tool`: the call that it answers.").hidden(),
        });
        let outputs = json!({
            "messages": schema::list("Messages", "A list of that one message, or of none if the text is empty.").lane("messages"),
            "message": schema::object("Message", "The message itself."),
        });
        stock_spec("text_to_message", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("text_to_message", "Text to Message", &self.spec())
            .listed("memory", "mdi:message-text-outline", "Makes a message for a model out of text.")
            .tagged(&["ai", "conversation"])
            .connectable(&["text", "role", "tool_call_id"])
            .configurable(&["text", "role"])
    }

    /// MEM-16.
    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let roles = [Message::ASSISTANT, Message::SYSTEM, Message::TOOL];
            let role = roles.into_iter().find(|role| *role == params.text("role")).unwrap_or(Message::USER);
            let id = Some(params.text("tool_call_id").trim()).filter(|id| role == Message::TOOL && !id.is_empty());
            let message =
                Message { tool_call_id: id.map(str::to_owned), ..Message::new(role, to_text(params.get("text"))) };
            let message = (!message.content.is_empty()).then(|| json!(message));
            Ok(Outputs::new()
                .with("messages", Value::from_iter(message.clone()))
                .with("message", message.unwrap_or(json!({}))))
        })
    }
}
