use runnel_model::{Question, QuestionKind};

use crate::support::prelude::*;
use crate::support::values::{integer, to_text};

pub struct ChoiceInput;

impl Processor for ChoiceInput {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "message": super::message(),
            "options": schema::list("Options", "Each is a plain value, or an object with value, label and description.").format("json"),
            "multiple": schema::boolean("Several", "Lets the person pick more than one.").default(false),
            "min_selections": schema::integer("At least", "The fewest picks, when there may be several.").default(1).at_least(0),
            "max_selections": schema::integer("At most", "The most picks. Empty or 0 is no limit.").at_least(0),
        });
        let outputs = json!({
            "selected": schema::any("Selected", "The value that was picked; a list when there may be several."),
            "selection_count": schema::integer("Count", "How many were picked."),
        });
        super::spec("choice_input", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("choice_input", "Ask to Choose", &self.spec())
            .listed("people", "mdi:format-list-checks", "Waits for a person to pick from a list.")
            .tagged(&["choice", "select", "human", "pause"])
            .connectable(&["message", "options"])
            .configurable(&["message", "options", "multiple", "min_selections", "max_selections"])
            .required(&["message", "options"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            super::ask(
                host,
                || question(params),
                |answer| {
                    let count = answer.as_array().filter(|_| params.flag("multiple")).map_or(1, Vec::len);
                    Ok(Outputs::new().with("selected", answer.clone()).with("selection_count", count))
                },
            )
        })
    }
}

fn question(params: &Params) -> Result<Question, NodeError> {
    let option = |written: &Value| {
        let value = written.get("value").unwrap_or(written);
        json!({"value": value, "label": to_text(written.get("label").unwrap_or(value)), "description": to_text(&written["description"])})
    };
    let options: Vec<_> = params.list("options").iter().map(option).collect();
    let (multiple, most) = (params.flag("multiple"), integer(params.get("max_selections")).filter(|most| *most > 0));
    let least = if multiple { integer(params.get("min_selections")).unwrap_or(1) } else { 1 };
    // A question that no answer satisfies would hold the run for ever.
    let possible = most.unwrap_or(i64::MAX).min(options.len() as i64);
    if least > possible {
        return Err(NodeError::new(format!("At least {least} must be picked, but at most {possible} can be.")));
    }
    let details = json!({"options": options, "multiple": multiple, "min_selections": least, "max_selections": most});
    Ok(Question::new(QuestionKind::Choice, params.text("message"), details))
}
