use crate::support::prelude::*;

pub struct ChatInput;

const PORTS: [&str; 4] = ["message", "history", "sessionId", "messageId"];

impl Processor for ChatInput {
    fn spec(&self) -> ProcessorSpec {
        let ports = json!({
            "message": schema::text("Message", "What the user wrote.").format("multiline"),
            "history": schema::list("History", "The earlier messages of the conversation."),
            "sessionId": schema::number("Session", "The number of the conversation."),
            "messageId": schema::number("Message number", "The number of this message."),
        });
        stock_spec("chat_input", ports.clone(), ports)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("chat_input", "Chat Input", &self.spec())
            .listed("inputs", "mdi:message-arrow-right-outline", "Brings the user's message into the workflow.")
            .tagged(&["start", "message", "question"])
            .connectable(&PORTS)
            .configurable(&["message"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| Ok(Outputs::new().passing_on(params, &PORTS)))
    }
}
