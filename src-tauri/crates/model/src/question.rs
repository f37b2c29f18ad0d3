//! What a waiting node waits for, and which answers it accepts.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::constraints::{Constraints, check_membership};
use crate::value::{entries, items, kind, text};

/// A node's request to wait. It has no id: that belongs to the stored record (INT-2). Times are Unix milliseconds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub kind: QuestionKind,
    pub message: String,
    /// What the kind needs: `options`, `schema`, `default`, labels and limits.
    pub details: Value,
    /// When it answers itself.
    pub wake_at: Option<i64>,
    /// When it lapses, and its run is cancelled (INT-18).
    pub expires_at: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// Answered true or false, as are `Gate` and `Grant`.
    Confirmation,
    Choice,
    Text,
    Form,
    /// May this node run with these arguments? Never handed to the node as its own answer (RT-GATE-1).
    Gate,
    Grant,
    /// An effect was under way when the run was interrupted. Answered `again`, `skip` or `fail`.
    InDoubt,
    Timer,
    /// A workflow that the node called is waiting.
    Child,
    /// Another system was called, and will call back with any value (INT-20).
    ExternalCall,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub question_id: String,
    pub value: Value,
    pub at: i64,
    /// A timer's own doing, not a person's.
    pub automatic: bool,
}

impl QuestionKind {
    pub fn is_for_people(self) -> bool {
        !matches!(self, Self::Timer | Self::Child | Self::ExternalCall)
    }

    /// Asked by a processor, not by the runtime on its behalf.
    pub fn is_the_nodes_own(self) -> bool {
        matches!(self, Self::Confirmation | Self::Choice | Self::Text | Self::Form | Self::Timer | Self::ExternalCall)
    }
}

impl Question {
    /// In a form's details: a bare value is an answer too, for the first field that takes it.
    pub const SHORTHAND: &str = "shorthand";
    /// In the details of each question of a dialogue: the answers before it.
    pub const EARLIER: &str = "earlier";
    pub const IN_DOUBT_ANSWERS: [&str; 3] = ["again", "skip", "fail"];

    pub fn new(kind: QuestionKind, message: impl Into<String>, details: Value) -> Self {
        Self { kind, message: message.into(), details, wake_at: None, expires_at: None }
    }

    /// A timer that ends at `wake_at`.
    pub fn timer(message: impl Into<String>, wake_at: i64) -> Self {
        Self { wake_at: Some(wake_at), ..Self::new(QuestionKind::Timer, message, Value::Null) }
    }

    /// The answer in full.
    pub fn completed(&self, answer: &Value) -> Value {
        let fields =
            entries(&self.details["schema"]["properties"]).iter().filter(|_| self.details[Self::SHORTHAND] == true);
        let mut fitting = fields.filter(|(_, field)| !answer.is_object() && conforms(field, answer).is_ok());
        fitting.next().map_or_else(|| answer.clone(), |(name, _)| serde_json::json!({name: answer}))
    }

    /// `Err` goes on from "The answer".
    pub fn check(&self, answer: &Value) -> Result<(), String> {
        let answer = &self.completed(answer);
        let needs = |holds: bool, wanted: &str| {
            if holds { Ok(()) } else { Err(format!("must be {wanted}, but is {}", kind(answer))) }
        };
        match self.kind {
            QuestionKind::Confirmation | QuestionKind::Gate | QuestionKind::Grant => {
                needs(answer.is_boolean(), "true or false")
            }
            QuestionKind::InDoubt => one_of(&Self::IN_DOUBT_ANSWERS.map(Value::from), answer),
            QuestionKind::Choice if self.details["multiple"] == true => {
                needs(answer.is_array(), "a list").and_then(|()| self.check_picks(items(answer)))
            }
            QuestionKind::Choice => one_of(&self.option_values(), answer),
            QuestionKind::Text => {
                needs(answer.is_string(), "text").and_then(|()| conforms(&self.details["schema"], answer))
            }
            QuestionKind::Form => {
                needs(answer.is_object(), "an object").and_then(|()| conforms(&self.details["schema"], answer))
            }
            QuestionKind::Timer | QuestionKind::Child | QuestionKind::ExternalCall => Ok(()),
        }
    }

    fn option_values(&self) -> Vec<Value> {
        items(&self.details["options"]).iter().map(|option| option["value"].clone()).collect()
    }

    fn check_picks(&self, picks: &[Value]) -> Result<(), String> {
        let options = self.option_values();
        picks.iter().try_for_each(|pick| one_of(&options, pick))?;
        let count = picks.len() as u64;
        if picks.iter().enumerate().any(|(place, pick)| picks[..place].contains(pick)) {
            return Err("must not pick an option twice".to_owned());
        }
        match (self.details["min_selections"].as_u64(), self.details["max_selections"].as_u64()) {
            (Some(least), _) if count < least => Err(format!("must pick at least {least}, but picks {count}")),
            (_, Some(most)) if count > most => Err(format!("must pick at most {most}, but picks {count}")),
            _ => Ok(()),
        }
    }
}

fn one_of(members: &[Value], answer: &Value) -> Result<(), String> {
    check_membership(members, answer).map_or(Ok(()), |violation| Err(violation.message))
}

/// A parameter's constraints, and at every depth `required`, `properties` and `items`.
fn conforms(schema: &Value, value: &Value) -> Result<(), String> {
    if let Some(violation) = Constraints::of(schema).check(value).pop() {
        return Err(violation.message);
    }
    if let Some(missing) =
        items(&schema["required"]).iter().map(text).find(|name| value.is_object() && value[name].is_null())
    {
        return Err(format!("needs \"{missing}\""));
    }
    for (name, field) in entries(value) {
        conforms(&schema["properties"][name], field).map_err(|fault| format!("has \"{name}\", which {fault}"))?;
    }
    items(value)
        .iter()
        .try_for_each(|item| conforms(&schema["items"], item).map_err(|fault| format!("has an item that {fault}")))
}
