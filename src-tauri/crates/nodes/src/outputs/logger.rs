use runnel_model::value::text;
use runnel_model::{Effect, LogLevel, Policy};

use crate::support::prelude::*;
use crate::support::values::shared_text;

pub struct Logger;

/// Syslog's eight. Our own `Notice` is for what the user must see, which is the messenger's job.
const LEVEL: Choice<LogLevel> = Choice {
    key: "level",
    options: &[
        ("debug", LogLevel::Debug),
        ("info", LogLevel::Info),
        ("notice", LogLevel::Info),
        ("warning", LogLevel::Warning),
        ("error", LogLevel::Error),
        ("critical", LogLevel::Error),
        ("alert", LogLevel::Error),
        ("emergency", LogLevel::Error),
    ],
};

const DEFAULT_CHANNEL: &str = "flowdrop";

impl Processor for Logger {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "message": schema::any("Message", "What to log. Anything but text is written as JSON.").format("multiline"),
            "level": LEVEL.property("Level", "How serious it is. Even `emergency` does not fail the run."),
            "channel": schema::text("Channel", "A label of your own, put before the message in square brackets.")
                .default(DEFAULT_CHANNEL)
                .advanced(),
        });
        let outputs = json!({
            "message": schema::text("Message", "The message, passed on as text."),
            "logged": schema::boolean("Logged", "Always true.").hidden(),
            "level": schema::echo("string", "Level"),
            "channel": schema::echo("string", "Channel"),
        });
        stock_spec("logger", parameters, outputs).with_effect(Effect::Internal)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("logger", "Logger", &self.spec())
            .listed("outputs", "mdi:text-box-search-outline", "Writes a message to the run's log.")
            .tagged(&["debug", "print", "trace"])
            .connectable(&["message"])
            .configurable(&["message", "level", "channel"])
            .with_default("level", json!("info"))
            .with_default("channel", json!(""))
            .with_policy(Policy::Skip)
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            let (message, level) = (shared_text(params, "message"), LEVEL.read(params)?);
            match params.text("channel") {
                "" | DEFAULT_CHANNEL => host.log(level, text(&message)),
                channel => host.log(level, &format!("[{channel}] {}", text(&message))),
            }
            Ok(Outputs::new()
                .with_shared("message", message)
                .with("logged", true)
                .passing_on(params, &["level", "channel"]))
        })
    }
}
