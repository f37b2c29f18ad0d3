use crate::support::prelude::*;

pub struct MessageAssemble;

impl Processor for MessageAssemble {
    fn spec(&self) -> ProcessorSpec {
        let inputs = schema::dynamic_ports("Inputs", "Each takes a list of messages, or one.", None);
        let joined = schema::list("Messages", "Those of all the inputs, in their order.").lane("messages");
        stock_spec("message_assemble", json!({"dynamicInputs": inputs}), json!({"messages": joined}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("message_assemble", "Assemble Messages", &self.spec())
            .listed("memory", "mdi:playlist-plus", "Joins lists of messages into one.")
            .tagged(&["ai", "conversation", "concatenate"])
            .configurable(&["dynamicInputs"])
            .offered_as_tool()
    }

    /// MEM-4.
    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let messages = params.dynamic().flat_map(|(_, value)| match &**value {
                Value::Array(messages) => &messages[..],
                Value::Object(message) if !message.is_empty() => std::slice::from_ref(&**value),
                _ => &[],
            });
            Ok(Outputs::new().with("messages", messages.cloned().collect::<Value>()))
        })
    }
}
