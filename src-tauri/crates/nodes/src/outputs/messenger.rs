use runnel_model::value::text;
use runnel_model::{Effect, LogLevel, Policy};

use crate::support::prelude::*;
use crate::support::values::shared_text;

pub struct Messenger;

const KIND: Choice<LogLevel> = Choice {
    key: "type",
    options: &[("status", LogLevel::Notice), ("warning", LogLevel::Warning), ("error", LogLevel::Error)],
};

impl Processor for Messenger {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "message": schema::any("Message", "What to tell. Anything but text is written as JSON.").format("multiline"),
            "type": KIND.property("Kind", "How serious it is. `error` does not fail the run."),
        });
        let outputs = json!({
            "message": schema::text("Message", "The message, passed on as text."),
            "displayed": schema::boolean("Shown", "False if the message was empty.").hidden(),
            "type": schema::echo("string", "Kind"),
        });
        stock_spec("messenger", parameters, outputs).with_effect(Effect::Internal)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("messenger", "Notice", &self.spec())
            .listed(
                "outputs",
                "mdi:bell-outline",
                "Leaves a notice, warning or error for the person who runs the workflow.",
            )
            .tagged(&["messenger", "alert", "status"])
            .connectable(&["message"])
            .configurable(&["message", "type"])
            .with_policy(Policy::Skip)
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            let (message, level) = (shared_text(params, "message"), KIND.read(params)?);
            let displayed = !text(&message).trim().is_empty();
            if displayed {
                host.log(level, text(&message));
            }
            Ok(Outputs::new()
                .with_shared("message", message)
                .with("displayed", displayed)
                .passing_on(params, &["type"]))
        })
    }
}
