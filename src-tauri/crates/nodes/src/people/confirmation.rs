use runnel_model::{Question, QuestionKind};

use crate::logic::branches::{self, Branches};
use crate::support::prelude::*;

pub struct Confirmation;

impl Processor for Confirmation {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "message": super::message(),
            "confirm_label": schema::text("Yes button", "The words on the button that agrees.").default("Yes"),
            "cancel_label": schema::text("No button", "The words on the button that declines.").default("No"),
            "branches": branches::true_or_false(),
        });
        let outputs = json!({
            "confirmed": schema::boolean("Confirmed", "Whether the answer was yes."),
            "active_branches": schema::list("Branch taken", "The name of the branch that the answer took.").hidden(),
        });
        super::spec("confirmation", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("confirmation", "Ask Yes or No", &self.spec())
            .listed("people", "mdi:help-circle-outline", "Waits for a person's yes or no, and takes that branch.")
            .tagged(&["confirm", "approve", "human", "pause"])
            .connectable(&["message"])
            .configurable(&["message", "confirm_label", "cancel_label", "branches"])
            .required(&["message"])
    }

    fn prepare(&self, fixed: &Params) -> Executor {
        let branches = Branches::prepare(fixed);
        Executor::inline(move |params, host| {
            let labels =
                || json!({"confirm_label": params.get("confirm_label"), "cancel_label": params.get("cancel_label")});
            super::ask(
                host,
                || Ok(Question::new(QuestionKind::Confirmation, params.text("message"), labels())),
                |answer| {
                    // With no branches it is no gateway, and only reports the answer.
                    let is_gateway = !params.list("branches").is_empty();
                    let outputs = if is_gateway {
                        branches.with(params, |branches| branches.take(answer))?
                    } else {
                        Outputs::new()
                    };
                    Ok(outputs.with("confirmed", answer.clone()))
                },
            )
        })
    }
}
