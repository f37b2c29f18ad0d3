use runnel_model::{Question, QuestionKind};

use crate::support::prelude::*;
use crate::support::values::integer;

pub struct TextQuestion;

impl Processor for TextQuestion {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "message": super::message(),
            "default_value": schema::text("Suggested answer", "What the field starts with."),
            "placeholder": schema::text("Hint", "Shown while the field is empty."),
            "multiline": schema::boolean("Several lines", "Gives room for a longer answer.").default(false),
            "min_length": schema::integer("Shortest", "The fewest characters.").at_least(0).advanced(),
            "max_length": schema::integer("Longest", "The most characters. Empty or 0 is no limit.").at_least(0).advanced(),
        });
        let outputs = json!({
            "text": schema::text("Text", "The answer."),
            "length": schema::integer("Length", "Its length in characters.").hidden(),
        });
        super::spec("text_input_interrupt", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("text_input_interrupt", "Ask for Text", &self.spec())
            .listed("people", "mdi:form-textbox", "Waits for a person to type an answer.")
            .tagged(&["prompt", "question", "human", "pause"])
            .connectable(&["message", "default_value"])
            .configurable(&["message", "default_value", "placeholder", "multiline", "min_length", "max_length"])
            .required(&["message"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            let length = |answer: &Value| answer.as_str().unwrap_or_default().chars().count();
            super::ask(
                host,
                || question(params),
                |answer| Ok(Outputs::new().with("text", answer.clone()).with("length", length(answer))),
            )
        })
    }
}

fn question(params: &Params) -> Result<Question, NodeError> {
    let [least, most] = ["min_length", "max_length"].map(|key| integer(params.get(key)).filter(|length| *length > 0));
    if least.zip(most).is_some_and(|(least, most)| least > most) {
        return Err(NodeError::new("The shortest answer allowed is longer than the longest."));
    }
    let details = json!({
        "schema": {"type": "string", "minLength": least, "maxLength": most},
        "default": params.get("default_value"),
        "placeholder": params.get("placeholder"),
        "multiline": params.flag("multiline"),
    });
    Ok(Question::new(QuestionKind::Text, params.text("message"), details))
}
