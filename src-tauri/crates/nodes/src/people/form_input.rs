use runnel_model::value::entries;
use runnel_model::{Question, QuestionKind};

use crate::support::prelude::*;

pub struct FormInput;

impl Processor for FormInput {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "message": super::message(),
            "schema": schema::object("Fields", "A JSON Schema of an object: each of its properties is a field.").format("json"),
            "default_values": schema::object("Suggested answers", "What the fields start with, by name.").format("json"),
        });
        super::spec("form_input", parameters, json!({"data": schema::object("Data", "The answers, by field.")}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("form_input", "Ask with a Form", &self.spec())
            .listed("people", "mdi:form-select", "Waits for a person to fill in several fields.")
            .tagged(&["form", "human", "pause"])
            .connectable(&["message", "schema", "default_values"])
            .configurable(&["message", "schema", "default_values"])
            .required(&["message", "schema"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            let question = || {
                if entries(&params.get("schema")["properties"]).is_empty() {
                    return Err(NodeError::new(
                        "The form has no fields. List them under \"properties\" in its schema.",
                    ));
                }
                let details = json!({"schema": params.get("schema"), "default": params.get("default_values")});
                Ok(Question::new(QuestionKind::Form, params.text("message"), details))
            };
            super::ask(host, question, |answer| Ok(Outputs::new().with("data", answer.clone())))
        })
    }
}
