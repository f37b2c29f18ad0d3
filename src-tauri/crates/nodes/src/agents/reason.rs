use runnel_connectors::models::{Prompt, Reply};
use runnel_model::{Effect, Policy, ToolUse, lanes};

use crate::messages::normalize;
use crate::support::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Stock,
    /// A site's own version, with three more outputs.
    Aincient,
}

const ERROR_DETAIL: &str = "error_detail";

impl Processor for Reason {
    fn spec(&self) -> ProcessorSpec {
        let parameters = super::with_model_settings(json!({
            "messages": schema::list("Messages", "The conversation so far.").default(json!([])),
            "tool": super::tools_port("What the model may call. This node runs none of them."),
            "loop_back": schema::any("Loop back", "Runs this node again, starting the loop's next round.").lane(lanes::TRIGGER),
        }));
        let mut outputs = json!({
            "text": schema::text("Text", "What the model said."),
            "has_tool_calls": schema::boolean("Calls tools", "Whether it wants any tool to be run."),
            "tool_calls": schema::list("Tool calls", "Each has a `name`, `args` and a `tool_call_id`."),
            "assistant_message": schema::object("Message", "The reply as a message, for a conversation buffer."),
        });
        let id = match self {
            Self::Stock => "flowdrop_node_processor:reason",
            Self::Aincient => {
                let detail = "Why the provider failed. While this is wired, such a failure completes the node, with the reason as its text.";
                outputs[ERROR_DETAIL] = json!(schema::object("Failure", detail));
                outputs["codec"] =
                    json!(schema::text("Connection", "The connection that the model was reached by.").hidden());
                outputs["raw_result"] =
                    json!(schema::object("Result", "The model's name and the tokens that it used.").hidden());
                "aincient_flows:aincient_reason"
            }
        };
        ProcessorSpec::new(id, parameters, outputs).with_effect(Effect::Delegated).with_tools(ToolUse::Consumes)
    }

    fn node_type(&self) -> NodeType {
        let (id, label, category) = match self {
            Self::Stock => ("reason", "Reason", super::CATEGORY),
            Self::Aincient => ("aincient_reason", "Reason (agent step)", super::IMPORTED),
        };
        NodeType::seed(id, label, &self.spec())
            .listed(
                category,
                "mdi:brain",
                "One step of an agent that you wire yourself: the model answers, or says which tools to run.",
            )
            .tagged(&["ai", "llm", "model", "inference"])
            .connectable(&["messages", "tool", "loop_back", "systemPrompt"])
            .configurable(&super::MODEL_SETTINGS)
            .with_policy(Policy::Skip)
    }

    fn prepare(&self, _: &Params) -> Executor {
        let variant = *self;
        Executor::Async(Box::new(move |params, host| Box::pin(variant.run(params, host))))
    }
}

impl Reason {
    async fn run(self, params: &Params, host: &dyn Host) -> Result<Outputs, NodeError> {
        let (messages, _) = normalize(params.list("messages"));
        match messages.last() {
            None => return Err(NodeError::new("There are no messages to send to the model.")),
            Some(last) if last.role == "assistant" => return Ok(self.outputs(None, "", Value::Null)),
            Some(_) => {}
        }
        let agency = host.agency()?;
        let prompt = Prompt { tools: agency.tools().await?, ..super::prompt(params, messages) };
        match agency.ask_model(0, super::choice(params), &prompt).await {
            Ok(answer) => {
                let result = json!({"model": answer.model, "usage": answer.reply.usage});
                Ok(self.outputs(Some(&answer.reply), &answer.connection, result))
            }
            // Where nothing reads the detail, the reason would pass for the model's own words.
            Err(NodeError { message, code, retryable, details: Some(by) })
                if self == Self::Aincient && by["provider"].is_string() && agency.is_read(ERROR_DETAIL) =>
            {
                let detail = json!({"kind": code, "provider": by["provider"], "model": by["model"], "message": message, "retryable": retryable});
                Ok(self.outputs(None, "", Value::Null).with("text", message).with(ERROR_DETAIL, detail))
            }
            Err(error) => Err(error),
        }
    }

    fn outputs(self, reply: Option<&Reply>, connection: &str, result: Value) -> Outputs {
        let calls = reply.map_or(&[][..], |reply| &reply.tool_calls);
        let outputs = Outputs::new()
            .with("text", reply.map_or("", |reply| &reply.text))
            .with("has_tool_calls", !calls.is_empty())
            .with("tool_calls", json!(calls))
            .with("assistant_message", reply.map_or(json!({}), |reply| json!(reply.message())));
        match self {
            Self::Stock => outputs,
            Self::Aincient => {
                outputs.with(ERROR_DETAIL, Value::Null).with("codec", connection).with("raw_result", result)
            }
        }
    }
}
