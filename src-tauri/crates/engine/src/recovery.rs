//! Rebuilds a scheduler from its journal. No processor runs: each recorded result and answer is folded in as the event
//! that it was, and each record that the scheduler then gives must be the one that the journal has next.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use runnel_compiler::Plan;
use runnel_compiler::interface::InitialData;

use runnel_model::{NodeError, QuestionKind};

use crate::scheduler::recording::restore;
use crate::{
    Effect, Event, Execution, Job, JobId, Micros, Outcome, Record, Recorded, Report, Scheduler, Settings, SkipCause,
};

/// The journal is not one that this build would have written, so going on could repeat or skip work.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("its journal does not match its plan")]
pub struct Diverged;

pub struct Recovery {
    plan: Arc<Plan>,
    scheduler: Scheduler,
    effects: Vec<Effect>,
    /// What the scheduler has given and the journal has not shown yet.
    expected: VecDeque<Record>,
    outstanding: BTreeMap<JobId, Outstanding>,
    /// Effects in doubt that have no answer yet.
    asked_about: BTreeMap<JobId, Job>,
    now: Micros,
}

struct Outstanding {
    job: Job,

    /// It began an effect that is not safe to repeat.
    acted: bool,
}

pub struct Recovered {
    pub scheduler: Scheduler,
    /// Records that the crash took, then the jobs to execute again.
    pub effects: Vec<Effect>,
    /// Jobs whose effect may or may not have happened. The host reports each as finished or interrupted.
    pub in_doubt: Vec<Job>,
}

impl Recovery {
    pub fn new(plan: Arc<Plan>, initial: &InitialData, settings: Settings) -> Self {
        let scheduler = Scheduler::new(plan.clone(), initial, settings);
        let mut recovery = Self {
            plan,
            scheduler,
            effects: Vec::new(),
            expected: VecDeque::new(),
            outstanding: BTreeMap::new(),
            asked_about: BTreeMap::new(),
            now: 0,
        };
        recovery.feed(Event::Start);
        recovery
    }

    /// One that has been dispatched and has not finished.
    pub fn job(&self, id: JobId) -> Option<&Job> {
        self.outstanding.get(&id).map(|outstanding| &outstanding.job)
    }

    /// Those whose effect may or may not have happened, whether or not anyone has been asked about it yet.
    pub fn doubted(&self) -> impl Iterator<Item = &Job> {
        self.outstanding
            .values()
            .filter(|outstanding| outstanding.acted)
            .map(|outstanding| &outstanding.job)
            .chain(self.asked_about.values())
    }

    /// The job that a `Finished` record is about, and how it ended. Asked before the record is folded.
    pub fn result_of(&self, record: &Record) -> Option<(&Job, Outcome)> {
        let Record::Finished(execution, result) = record else { return None };
        let job = &self.outstanding.get(&execution.job)?.job;
        let outcome = match result {
            Recorded::Failed { fault, routed: true } => Outcome::Error(fault.clone().into()),
            Recorded::Failed { fault, .. } => Outcome::Fatal(fault.clone().into()),
            Recorded::Completed(outputs) => {
                let values = restore(&self.plan.nodes[job.node], &job.arrivals, outputs)?;
                if execution.stops { Outcome::Stop(values) } else { Outcome::Success(values) }
            }
        };
        Some((job, outcome))
    }

    pub fn fold(&mut self, record: &Record) -> Result<(), Diverged> {
        if self.expected.is_empty() {
            let event = self.event_of(record)?;
            self.feed(event);
        }
        self.expected.pop_front().filter(|expected| is_same_step(expected, record)).map(drop).ok_or(Diverged)
    }

    pub fn finish(self) -> Recovered {
        let (doubted, again): (Vec<_>, Vec<_>) =
            self.outstanding.into_values().partition(|outstanding| outstanding.acted);
        let again = again
            .into_iter()
            .filter(|_| !self.scheduler.has_ended())
            .map(|outstanding| Effect::Execute(outstanding.job));
        let effects = self.expected.into_iter().map(Effect::Record).chain(again).collect();
        Recovered {
            scheduler: self.scheduler,
            effects,
            in_doubt: doubted.into_iter().map(|outstanding| outstanding.job).collect(),
        }
    }

    fn event_of(&mut self, record: &Record) -> Result<Event, Diverged> {
        let (execution, outcome) = match record {
            Record::Answered { job, answer, .. } => {
                // Whoever chose to fail it did not say that it had not happened.
                if answer.0.value != "fail" {
                    self.asked_about.remove(job);
                }
                return Ok(Event::Answer(*job, answer.0.clone()));
            }
            // Only a cancellation ends a run that the scheduler did not end by itself.
            Record::Skipped { cause: SkipCause::RunEnded, .. } | Record::Ended(_) => return Ok(Event::Cancel),
            Record::Skipped { .. } => return Err(Diverged),
            Record::Started { execution, repeatable } => {
                self.catch_up(execution)?.acted = !repeatable;
                return Ok(Event::Acting { job: execution.job, repeatable: *repeatable });
            }
            Record::Waiting(execution, question) => {
                let doubted = self.job(execution.job).filter(|_| question.0.kind == QuestionKind::InDoubt).cloned();
                self.asked_about.extend(doubted.map(|job| (job.id, job)));
                (execution, Outcome::Interrupt(question.0.clone()))
            }
            Record::Finished(execution, _) => (execution, self.result_of(record).ok_or(Diverged)?.1),
        };
        self.catch_up(execution)?;
        self.outstanding.remove(&execution.job);
        Ok(Event::Finished(execution.job, Report { reused: execution.reused, log: execution.log.clone(), outcome }))
    }

    /// A failed attempt that was retried has no record but the count on the next one.
    fn catch_up(&mut self, execution: &Execution) -> Result<&mut Outstanding, Diverged> {
        self.now = execution.started + execution.duration;
        let counted = self.scheduler.retries_of(execution.job).ok_or(Diverged)?;
        for _ in counted..execution.retries.min(self.plan.nodes.get(execution.node).ok_or(Diverged)?.max_retries) {
            self.feed(Event::Finished(
                execution.job,
                Outcome::Error(NodeError::new("before the run was resumed").retryable()).into(),
            ));
        }
        self.outstanding.get_mut(&execution.job).ok_or(Diverged)
    }

    fn feed(&mut self, event: Event) {
        self.scheduler.handle(self.now, event, &mut self.effects);
        for effect in self.effects.drain(..) {
            match effect {
                Effect::Record(record) => self.expected.push_back(record),
                Effect::Execute(job) => _ = self.outstanding.insert(job.id, Outstanding { job, acted: false }),
            }
        }
    }
}

/// Times and log lines may differ; the step and what it was given may not.
fn is_same_step(a: &Record, b: &Record) -> bool {
    let same = |a: &Execution, b: &Execution| {
        (a.job, a.node, a.number, a.retries, &a.inputs) == (b.job, b.node, b.number, b.retries, &b.inputs)
    };
    match (a, b) {
        (Record::Started { execution: a, .. }, Record::Started { execution: b, .. })
        | (Record::Waiting(a, _), Record::Waiting(b, _))
        | (Record::Finished(a, _), Record::Finished(b, _)) => same(a, b),
        (Record::Ended(a), Record::Ended(b)) => a.status == b.status,
        _ => a == b,
    }
}
