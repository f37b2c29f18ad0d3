//! Running a workflow for an agent, and telling it where the run stands.

use std::time::{Duration, Instant};

use runnel_model::value::excerpt;
use runnel_model::{Direction, QuestionKind};
use runnel_store::runs::{self, Signal};
use serde_json::{Map, Value, json};

use super::Offer;
use super::schemas::{self, SESSION};
use crate::api::ApiError;
use crate::sessions::SessionChoice;
use crate::{Error, Launch, OpenQuestion, Result, RunStatus, RunSummary, Service};

const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// Of all outputs together. More would not fit in a model's context.
const MOST_OUTPUT_BYTES: usize = 1 << 20;

impl Service {
    /// Gives the run's id. A file that an argument names is not granted.
    pub fn call_offer(&self, offer: Offer, mut inputs: Map<String, Value>) -> Result<String> {
        let (mut message, mut session) = (None, None);
        if let Some(name) = schemas::turn(offer.document(), &self.catalog_of_offer(&offer)?) {
            let is_declared = offer.document().manifest(Direction::Input).any(|entry| entry.name() == name);
            // A declared one stays among the inputs, whose check has its own words for what is wrong with it.
            let said = if is_declared { inputs.get(name).cloned() } else { inputs.shift_remove(name) };
            message = said.as_ref().and_then(Value::as_str).map(str::to_owned);
            if message.is_none() && !is_declared {
                return Err(ApiError::Field("message", "text").into());
            }
            session = match inputs.shift_remove(SESSION).unwrap_or_default() {
                Value::Null => None,
                id => Some(id.as_str().ok_or(ApiError::Field(SESSION, "text"))?.to_owned()),
            };
        }
        let workflow_id = offer.launch.library_id.as_deref().unwrap_or(offer.document().id());
        if let Some(id) = &session
            && self.session(id)?.workflow_id != workflow_id
        {
            return Err(Error::NotFound(format!("session \"{}\" of this workflow", excerpt(id))));
        }
        let launch = Launch { inputs, message, session: session.map(SessionChoice::Id), ..offer.launch };
        Ok(self.start_run(launch)?.run_id())
    }

    /// Goes on with a run that nobody is driving, if it needs nobody to go on.
    pub fn take_up_run(&self, run_id: &str) -> Result<()> {
        let run = self.run_summary(run_id)?;
        if run.status == RunStatus::Interrupted || run.status == RunStatus::Paused && self.is_working(&run)? {
            self.deliver(&self.run_row(run_id)?.root_id)?;
        }
        Ok(())
    }

    /// Where the run stands once it has ended, waits for a person, `patience` has run out or `gives_up` says so.
    pub fn await_outcome(&self, run_id: &str, patience: Duration, gives_up: &dyn Fn() -> bool) -> Result<Value> {
        let (began, mut live) = (Instant::now(), self.live_run(run_id));
        loop {
            // Only a live run knows that it has halted, as it does when the disk is full.
            let halted = live.as_ref().map(|live| live.progress().run).filter(|run| run.status == RunStatus::Failed);
            let run = halted.map_or_else(|| self.run_summary(run_id), Ok)?;
            let is_working = self.is_working(&run)?;
            let has_moved = !is_working && run.status == RunStatus::Paused && self.run_summary(run_id)? != run;
            if !has_moved && (!is_working || began.elapsed() >= patience || gives_up()) {
                return self.outcome(&run, is_working);
            }
            match &mut live {
                Some(live) => self.block_on(async { _ = tokio::time::timeout(LOOK_AGAIN, live.settled()).await }),
                None => std::thread::sleep(LOOK_AGAIN),
            }
        }
    }

    /// A timer or a callback that it waits for is part of its work.
    fn is_working(&self, run: &RunSummary) -> Result<bool> {
        Ok(match run.status {
            RunStatus::Paused => {
                let signal = self.store.read(|db| runs::signal(db, &run.run_id))?;
                matches!(signal, Some(Signal::Stop | Signal::Cancel))
                    || self.open_questions(Some(&run.run_id))?.is_empty() && self.goes_on_by_itself(&run.run_id)?
            }
            status => status == RunStatus::Running,
        })
    }

    fn outcome(&self, run: &RunSummary, is_working: bool) -> Result<Value> {
        let (id, waiting) = (&run.run_id, self.open_questions(Some(&run.run_id))?);
        let (mut outputs, mut omitted, mut room) = (Map::new(), Vec::new(), MOST_OUTPUT_BYTES);
        for output in self.run_outputs(id)? {
            match room.checked_sub(output.value.to_string().len()) {
                Some(left) => (room, _) = (left, outputs.insert(output.port, Value::clone(&output.value))),
                None => omitted.push(output.port),
            }
        }
        let look_up = "Call runnel_get_run with this run_id";
        let message = match run.status {
            _ if is_working => format!("The run has not ended yet. {look_up} for its result. Do not start it again."),
            RunStatus::Paused if !waiting.is_empty() => format!(
                "The run waits for the user, and only the user can answer: in Runnel's inbox, or with `runnel resume {id}`. \
                 Tell the user what it asks. {look_up} afterwards. Do not start it again."
            ),
            RunStatus::Completed if omitted.is_empty() => "The run has completed.".to_owned(),
            RunStatus::Completed => format!(
                "The run has completed. Some outputs are too large to send. `runnel runs show {id} --json` prints them."
            ),
            RunStatus::Failed => "The run has failed.".to_owned(),
            RunStatus::Cancelled => "The run was cancelled.".to_owned(),
            _ => format!("The run is on hold. The user can go on with `runnel resume {id}`. {look_up} afterwards."),
        };
        let error = run.error.as_ref().map(
            |error| json!({"code": error.code, "message": error.message, "node_id": error.node_id, "grant": error.grant}),
        );
        let mut outcome = json!({
            "run_id": id,
            "status": if is_working { RunStatus::Running } else { run.status },
            "message": message,
            "outputs": outputs,
            "error": error,
            "waiting": waiting.iter().map(question).collect::<Value>(),
        });
        if !omitted.is_empty() {
            outcome["omitted_outputs"] = omitted.into();
        }
        if let Some(session) = self.session_of_run(id)? {
            outcome[SESSION] = session.id.into();
            outcome["replies"] = self.run_replies(id)?.into_iter().map(|reply| reply.content).collect();
        }
        Ok(outcome)
    }
}

/// Without its id, which is of use only to whoever answers.
fn question(question: &OpenQuestion) -> Value {
    let kind = if question.kind == QuestionKind::Gate { json!("approval") } else { json!(question.kind) };
    json!({"type": kind, "node_id": question.node_id, "message": question.message})
}
