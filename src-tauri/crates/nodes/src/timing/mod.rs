//! Nodes that wait for a time. The run holds no thread meanwhile, and the wait outlives a restart.

pub mod delay;
pub mod rate_limit;
pub mod schedule;

use runnel_model::Question;

use crate::support::prelude::*;

/// A timer node's outputs, with those that all of them have.
fn spec(name: &str, parameters: Value, mut outputs: Value) -> ProcessorSpec {
    outputs["scheduled_at"] = json!(schema::integer("Due at", "When the wait was to end, as Unix time.").hidden());
    outputs["resumed_at"] = json!(schema::integer("Resumed at", "When it did end, as Unix time.").hidden());
    outputs["drift_seconds"] = json!(schema::number("Late by", "The difference, in seconds.").hidden());
    outputs["resolved_by_timer"] = json!(schema::boolean("By timer", "Whether the timer ended a wait.").hidden());
    outputs["user_id"] = json!(schema::number("User", "Always empty, since no person answers a timer.").hidden());
    ProcessorSpec::new(&format!("flowdrop_interrupt:{name}"), parameters, outputs)
}

/// `due` gives the time to wait for, in Unix milliseconds. It is asked once, and one that has passed is not waited for.
fn wait(host: &dyn Host, due: impl FnOnce(i64) -> Result<i64, NodeError>) -> Result<Outputs, NodeError> {
    let (driver, now) = (host.driver()?, host.now().as_millisecond());
    let (due, has_waited) = match driver.reply() {
        Some((question, _)) => (question.wake_at.unwrap_or(now), true),
        None => (due(now)?, false),
    };
    if due > now && !has_waited {
        let until = jiff::Timestamp::from_millisecond(due)
            .map_err(|_| NodeError::new("That is too far in the future to wait for."))?;
        return Err(driver.suspend(Question::timer(format!("Waiting until {until:.0}."), due)));
    }
    Ok(Outputs::new()
        .with("scheduled_at", due / 1000)
        .with("resumed_at", now / 1000)
        .with("drift_seconds", now.saturating_sub(due) as f64 / 1000.0)
        .with("resolved_by_timer", has_waited)
        .with("user_id", Value::Null))
}
