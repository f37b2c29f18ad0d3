use crate::support::prelude::*;
use crate::support::values::shared_text;

pub struct ChatOutput;

impl Processor for ChatOutput {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "message": schema::text("Message", "The reply to give.").format("multiline"),
            "format": schema::one_of("Format", "What the message is written in.", &["text", "markdown", "html"]),
            "showTimestamp": schema::boolean("Add the time", "Fills the timestamp output.").default(false),
        });
        let outputs = json!({
            "message": schema::text("Message", "The reply, passed on."),
            "format": schema::echo("string", "Format"),
            "timestamp": schema::number("Timestamp", "The Unix time of the reply, if asked for.").hidden(),
            "metadata": schema::object("Metadata", "The reply's role and format.").hidden(),
        });
        stock_spec("chat_output", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("chat_output", "Chat Output", &self.spec())
            .listed("outputs", "mdi:message-arrow-left-outline", "Gives a message as the reply, and passes it on.")
            .tagged(&["answer", "response", "result"])
            .connectable(&["message"])
            .configurable(&["message", "format", "showTimestamp"])
    }

    fn prepare(&self, fixed: &Params) -> Executor {
        let metadata = Prepared::new(fixed, &["format"], |params| {
            Ok(runnel_model::Shared::new(json!({"role": "assistant", "format": params.get("format")})))
        });
        Executor::inline(move |params, host| {
            let message = shared_text(params, "message");
            host.agency()
                .iter()
                .for_each(|agency| agency.say(runnel_model::value::text(&message), params.text("format")));
            Ok(Outputs::new()
                .with_shared("message", message)
                .passing_on(params, &["format"])
                .with("timestamp", params.flag("showTimestamp").then(|| host.now().as_second()))
                .with_shared("metadata", metadata.with(params, |metadata| Ok(metadata.clone()))?))
        })
    }
}
