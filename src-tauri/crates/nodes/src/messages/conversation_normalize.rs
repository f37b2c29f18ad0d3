use crate::support::prelude::*;

pub struct ConversationNormalize;

impl Processor for ConversationNormalize {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({"messages": schema::list("Messages", "In either shape.").default(json!([]))});
        let outputs = json!({
            "messages": schema::list("Messages", "Flat, with the system's first and each call followed by its result.").lane("messages"),
            "dropped": schema::integer("Dropped", "How many messages and calls had to go.").hidden(),
        });
        stock_spec("conversation_normalize", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("conversation_normalize", "Normalize Conversation", &self.spec())
            .listed("memory", "mdi:playlist-check", "Makes a list of messages fit to send to a model.")
            .tagged(&["ai", "repair", "messages"])
            .connectable(&["messages"])
            .offered_as_tool()
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let (messages, dropped) = super::normalize(params.list("messages"));
            Ok(Outputs::new().with("messages", json!(messages)).with("dropped", dropped))
        })
    }
}
