//! Nodes that wait for a person's answer.

pub mod choice_input;
pub mod confirmation;
pub mod form_input;
pub mod text_question;

use runnel_model::{Answer, Question};

use crate::support::prelude::*;
use crate::support::schema::Property;

/// There is one user, as there is one owner of every workflow (STORE-14).
const LOCAL_USER: u32 = 1;

fn message() -> Property {
    schema::text("Question", "What the person is asked.").format("multiline")
}

/// A question node's outputs, with those that all of them have.
fn spec(name: &str, parameters: Value, mut outputs: Value) -> ProcessorSpec {
    outputs["response_time"] = json!(schema::number("Answered at", "When it was answered, as Unix time.").hidden());
    outputs["user_id"] = json!(schema::number("User", "Who answered: always 1, the user of this machine.").hidden());
    outputs["interrupt_id"] = json!(schema::text("Question id", "The id of the question that was answered.").hidden());
    ProcessorSpec::new(&format!("flowdrop_interrupt:{name}"), parameters, outputs)
}

/// Asks on the first execution, and hands the answer to `then` on the next.
fn ask(
    host: &dyn Host,
    question: impl FnOnce() -> Result<Question, NodeError>,
    then: impl FnOnce(&Value) -> Result<Outputs, NodeError>,
) -> Result<Outputs, NodeError> {
    let driver = host.driver()?;
    let Some((_, Answer { question_id, value, at, .. })) = driver.reply() else {
        return Err(driver.suspend(question()?));
    };
    Ok(then(value)?
        .with("response_time", at / 1000)
        .with("user_id", LOCAL_USER)
        .with("interrupt_id", question_id.as_str()))
}
