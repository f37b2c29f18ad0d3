//! What a replay makes of each execution's ending.

use runnel_engine::Outcome;
use runnel_model::QuestionKind;
use serde_json::{Map, Value};

use super::script::brief;
use super::{NO_REPLY, Replay, Step, Visit, no_reply};
use crate::lock;

const LONGEST_TRACE: usize = 1_000;

impl Replay {
    /// Writes down how an execution ended, and gives how it is to count.
    pub(crate) fn observe(&self, visit: &Visit<'_>, outcome: Outcome) -> Outcome {
        let outcome = self.stand_in(visit, &outcome).or_else(|| self.lay_over(visit, &outcome)).unwrap_or(outcome);
        let Some(mut step) = visit.step(&outcome) else { return outcome };
        step.outputs.retain(|port, _| visit.is_read(port));
        let (mut step, mut seen) = (self.tidy().step(step), lock(&self.seen));
        if visit.is_an_end() {
            seen.ends.extend(
                step.outputs.iter().map(|(port, value)| (format!("{}.{port}", step.place.node), value.clone())),
            );
        }
        if step.error.as_ref().is_some_and(|fault| fault.code == NO_REPLY)
            && seen.wants.iter().all(|(place, _)| !step.place.holds(place))
        {
            seen.wants.push((step.place.clone(), no_reply().message));
        }
        let known = self.ranks.get(&step.place).copied();
        seen.last_rank = known.unwrap_or(seen.last_rank);
        if known.unwrap_or(seen.trace.len()) < LONGEST_TRACE {
            step.outputs.values_mut().for_each(|value| *value = brief(value.take()));
            step.error.iter_mut().for_each(|fault| fault.details = None);
            let rank = seen.last_rank;
            seen.trace.insert(step.place.clone(), (rank, step));
        }
        outcome
    }

    /// The original's result as a reply for the whole node, where the node cannot come to it here: it needs an MCP
    /// server, say, or was answered in an earlier run.
    fn stand_in(&self, visit: &Visit<'_>, outcome: &Outcome) -> Option<Outcome> {
        let (place, original) = (&visit.place, self.original.get(&visit.place)?);
        let is_wanting = lock(&self.seen).wants.iter().any(|(wanting, _)| place.holds(wanting));
        let is_off = match outcome {
            Outcome::Interrupt(question) => {
                let has_answer = lock(&self.answers).get(place).is_some_and(|answers| !answers.is_empty());
                question.kind.is_for_people() && question.kind != QuestionKind::Gate && !has_answer
            }
            _ => {
                let step = self.tidy().step(Step { outputs: Map::new(), ..visit.step(outcome)? });
                let cause = |step: &Step| step.error.as_ref().map(|fault| (fault.code.clone(), fault.message.clone()));
                is_wanting || step.stops != original.stops || cause(&step) != cause(original)
            }
        };
        if !is_off {
            return None;
        }
        let mut seen = lock(&self.seen);
        seen.answers.retain(|answered| !place.holds(&answered.place));
        seen.wants.retain(|(wanting, _)| !place.holds(wanting));
        seen.replies.retain(|inner, _| !place.holds(inner));
        seen.fixed.retain(|inner, _| !place.holds(inner));
        seen.trace.retain(|inner, _| !place.holds(inner));
        seen.replies.insert(place.clone(), Step { given: Some(self.tidied(&visit.given())), ..original.clone() });
        Some(visit.outcome(original.clone()))
    }

    /// With the fixed outputs in place, if it has any.
    fn lay_over(&self, visit: &Visit<'_>, outcome: &Outcome) -> Option<Outcome> {
        let recorded = self.original.get(&visit.place).or(self.fixed.get(&visit.place))?;
        let mut step = visit.step(outcome).filter(|step| step.error.is_none())?;
        let is_original = !self.original.is_empty();
        let differs = |port: &str, value: &Value| {
            visit.is_read(port) && step.outputs.get(port).is_none_or(|own| self.tidied(own) != *value)
        };
        let outputs = recorded.outputs.iter().filter(|(port, value)| !is_original || differs(port, value));
        let outputs: Map<_, _> = outputs.map(|(port, value)| (port.clone(), value.clone())).collect();
        let given = (!outputs.is_empty()).then(|| brief(self.tidied(&visit.given())))?;
        // Otherwise it would hide what an edit has changed.
        if recorded.given.as_ref().is_some_and(|recorded| *recorded != given) {
            return None;
        }
        step.outputs.extend(outputs.clone());
        let fixed = Step { place: step.place.clone(), given: Some(given), outputs, ..Step::default() };
        lock(&self.seen).fixed.insert(step.place.clone(), fixed);
        Some(visit.outcome(step))
    }
}
