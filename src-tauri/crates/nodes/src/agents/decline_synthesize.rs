use runnel_connectors::models::Message;

use crate::messages::tool_call;
use crate::support::prelude::*;

pub struct DeclineSynthesize;

const DECLINED: &str = "The user declined this call, so it was not made. Do not try it again unless they ask.";

impl Processor for DeclineSynthesize {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "tool_calls": schema::list("Tool calls", "The calls that were declined.").default(json!([])),
            "decline_message": schema::text("Message", "What the model is told of each.").default(DECLINED).hidden(),
        });
        let outputs = json!({
            "messages": schema::list("Messages", "A tool's answer for each call that has an id.").lane("messages"),
            "synthesized_any": schema::boolean("Any message", "Whether there is one."),
        });
        ProcessorSpec::new("flowdrop_interrupt:decline_synthesize", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("decline_synthesize", "Decline Tool Calls", &self.spec())
            .listed(
                super::CATEGORY,
                "mdi:hand-back-left-outline",
                "Tells the model that its calls were declined, in place of running them.",
            )
            .tagged(&["ai", "refuse", "synthesize"])
            .connectable(&["tool_calls", "decline_message"])
            .configurable(&["decline_message"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let text = Some(params.text("decline_message")).filter(|text| !text.trim().is_empty()).unwrap_or(DECLINED);
            let calls =
                params.list("tool_calls").iter().filter_map(tool_call).filter(|call| !call.tool_call_id.is_empty());
            let messages: Vec<_> = calls.map(|call| json!(Message::tool_result(&call.tool_call_id, text))).collect();
            Ok(Outputs::new().with("synthesized_any", !messages.is_empty()).with("messages", messages))
        })
    }
}
