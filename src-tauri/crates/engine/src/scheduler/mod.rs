//! Runs a plan pass by pass (ORC-9). A pass's jobs wait concurrently, and their results are applied in priority order.

mod graph;
mod readiness;
mod recording;
mod rounds;

use std::collections::VecDeque;
use std::sync::Arc;

use runnel_compiler::Plan;
use runnel_compiler::interface::InitialData;
use runnel_compiler::plan::{InputSlot, OutputLayout, PortValues};
use runnel_model::{LogLevel, NodeError, Shared};

use crate::{Ending, Execution, Fault, JobId, Micros, Record, Recorded, SkipCause, Source, Status};
use graph::GraphState;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// A loop runs rounds 0 to this less one (SG-7).
    pub max_rounds: u32,
    /// How many jobs may be under way at once.
    pub window: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { max_rounds: 100, window: 16 }
    }
}

#[derive(Debug, Clone)]
pub enum Event {
    Start,
    Finished {
        job: JobId,
        outcome: Outcome,
        log: Vec<(LogLevel, String)>,
    },
    /// Ends the run at once. The host drops the work in flight.
    Cancel,
}

/// How an execution ended. An enum, so that no output key can be taken for a failure (ERR-1).
#[derive(Debug, Clone)]
pub enum Outcome {
    Success(PortValues),
    Error(NodeError),
    /// A failure that escaped the node: never retried or routed (ERR-3).
    Fatal(NodeError),
}

/// In the order they must be carried out: a job's `Started` record is committed before the job starts.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Record(Record),
    Execute(Job),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    pub id: JobId,
    pub node: usize,
    /// Launch inputs first, so that a wire wins (DATA-6).
    pub arrivals: Arc<[Arrival]>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Arrival {
    pub slot: InputSlot,
    pub value: Shared,
    pub source: Source,
}

/// A job of the current pass.
struct PassJob {
    job: Job,
    /// Taken when it is recorded as finished.
    execution: Option<Execution>,
    result: Option<Settled>,
}

/// What a finished job means for the graph.
enum Settled {
    Output { values: PortValues, failed: bool },
    Unhandled(Fault),
}

pub struct Scheduler {
    plan: Arc<Plan>,
    settings: Settings,
    graph: GraphState,
    /// In priority order. Job ids are consecutive, and the first `dispatched` are under way or finished.
    pass: VecDeque<PassJob>,
    dispatched: usize,
    next_job: JobId,
    failure: Option<(usize, Fault)>,
    ended: bool,
}

impl Scheduler {
    pub fn new(plan: Arc<Plan>, initial: &InitialData, settings: Settings) -> Self {
        let graph = GraphState::new(plan.clone(), initial, settings.max_rounds);
        Self { plan, settings, graph, pass: VecDeque::new(), dispatched: 0, next_job: 0, failure: None, ended: false }
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Takes one event that happened at `now`, and appends what must be done.
    pub fn handle(&mut self, now: Micros, event: Event, effects: &mut Vec<Effect>) {
        match event {
            _ if self.ended => {}
            Event::Start => self.advance(now, effects),
            Event::Cancel => self.end(now, Status::Cancelled, effects),
            Event::Finished { job, outcome, log } => {
                let first = self.pass.front().map_or(0, |first| first.job.id);
                if let Some(place) =
                    job.checked_sub(first).map(|place| place as usize).filter(|place| *place < self.dispatched)
                {
                    self.finish(now, place, outcome, log, effects);
                    self.advance(now, effects);
                }
            }
        }
    }

    /// A result is recorded when it arrives, though it may wait its turn to be applied.
    fn finish(
        &mut self,
        now: Micros,
        place: usize,
        outcome: Outcome,
        log: Vec<(LogLevel, String)>,
        effects: &mut Vec<Effect>,
    ) {
        let entry = &mut self.pass[place];
        let Some(mut execution) = entry.execution.take() else { return };
        let node = &self.plan.nodes[execution.node];
        execution.log.extend(log);
        execution.duration = now.saturating_sub(execution.started);

        let outcome = match outcome {
            // ERR-11.
            Outcome::Error(error) if error.retryable && execution.retries < node.max_retries => {
                execution.retries += 1;
                execution.log.push((LogLevel::Warning, format!("Attempt {} failed: {error}", execution.retries)));
                entry.execution = Some(execution);
                return self.execute(place, effects);
            }
            Outcome::Success(values) => match self.graph.check_leaving(&mut execution, &values, false) {
                Ok(()) => Outcome::Success(values),
                Err(error) => Outcome::Error(error),
            },
            other => other,
        };
        let (recorded, settled) = match outcome {
            Outcome::Success(values) => {
                (recording::outputs(node, &entry.job.arrivals, &values), Settled::Output { values, failed: false })
            }
            Outcome::Error(error) if node.routes_errors => {
                let values = OutputLayout::only_error(error.envelope(&node.id));
                match self.graph.check_leaving(&mut execution, &values, true) {
                    Ok(()) => (
                        Recorded::Failed { fault: error.into(), routed: true },
                        Settled::Output { values, failed: true },
                    ),
                    Err(spent) => recording::unhandled(spent),
                }
            }
            Outcome::Error(error) | Outcome::Fatal(error) => recording::unhandled(error),
        };
        entry.result = Some(settled);
        effects.push(Effect::Record(Record::Finished(execution, recorded)));
    }

    /// Goes on until a result is needed, or the run has ended. Every step is taken in priority order, and starts the
    /// same jobs whichever results happen to be in already.
    fn advance(&mut self, now: Micros, effects: &mut Vec<Effect>) {
        loop {
            if !self.dispatch(now, effects) {
                return;
            }
            match self.pass.front_mut().map(|first| first.result.take()) {
                Some(None) => return,
                Some(Some(settled)) => self.apply_first(settled),
                None if self.failure.is_some() => return self.end(now, Status::Failed, effects),
                None if self.start_pass(now, effects) => {}
                None => return self.end(now, Status::Completed, effects),
            }
        }
    }

    /// Fills the window. False while an inline job is out: its failure must be known before a side effect starts.
    fn dispatch(&mut self, now: Micros, effects: &mut Vec<Effect>) -> bool {
        loop {
            if let Some(last) = self
                .dispatched
                .checked_sub(1)
                .map(|place| &self.pass[place])
                .filter(|last| !self.reaches_outside(last.job.node))
            {
                match last.result {
                    None => return false,
                    Some(Settled::Unhandled(_)) => self.pass.truncate(self.dispatched),
                    Some(Settled::Output { .. }) => {}
                }
            }
            if self.dispatched >= self.pass.len().min(self.settings.window.max(1)) {
                return true;
            }
            if let Some(execution) = &mut self.pass[self.dispatched].execution {
                execution.started = now;
                self.graph.mark_started(execution.node);
            }
            self.dispatched += 1;
            self.execute(self.dispatched - 1, effects);
        }
    }

    fn reaches_outside(&self, node: usize) -> bool {
        self.plan.type_of(node).effect == runnel_model::Effect::External
    }

    fn execute(&self, place: usize, effects: &mut Vec<Effect>) {
        let PassJob { job, execution, .. } = &self.pass[place];
        if let Some(execution) = execution.as_ref().filter(|_| self.reaches_outside(job.node)) {
            effects.push(Effect::Record(Record::Started(Execution { log: Vec::new(), ..execution.clone() })));
        }
        effects.push(Effect::Execute(job.clone()));
    }

    fn apply_first(&mut self, settled: Settled) {
        let Some(PassJob { job, .. }) = self.pass.pop_front() else { return };
        self.dispatched -= 1;
        match settled {
            Settled::Output { values, failed } => self.graph.complete(job.node, job.id, values, failed),
            // What is under way is left to finish, so that no effect goes unrecorded; nothing new starts (ORC-11).
            Settled::Unhandled(fault) => {
                self.failure.get_or_insert((job.node, fault));
                self.pass.truncate(self.dispatched);
            }
        }
    }

    /// False at quiescence.
    fn start_pass(&mut self, now: Micros, effects: &mut Vec<Effect>) -> bool {
        let mut ready = self.graph.next_pass();
        let starved = if ready.is_empty() { self.graph.starved() } else { None };
        ready.extend(starved.as_ref().map(|(node, _)| *node));
        for node in ready.drain(..) {
            let (arrivals, execution) = self.graph.claim(node, self.next_job, now);
            let job = Job { id: self.next_job, node, arrivals };
            self.pass.push_back(PassJob { job, execution: Some(execution), result: None });
            self.next_job += 1;
        }
        // SG-20: the node fails without being executed.
        if let Some((node, error)) = starved {
            self.graph.mark_started(node);
            self.dispatched = 1;
            self.finish(now, 0, Outcome::Error(error), Vec::new(), effects);
        }
        !self.pass.is_empty()
    }

    /// The one way that a run ends, so it is announced once (ORC-15). Nodes that never ran are swept up first (BR-7).
    fn end(&mut self, now: Micros, status: Status, effects: &mut Vec<Effect>) {
        self.ended = true;
        for node in (0..self.plan.nodes.len()).filter(|node| !self.graph.has_started(*node)) {
            let cause = if status == Status::Completed {
                SkipCause::NotReached(self.graph.blockers(node))
            } else {
                SkipCause::RunEnded
            };
            effects.push(Effect::Record(Record::Skipped { node, cause }));
        }
        effects.push(Effect::Record(Record::Ended(Ending { status, at: now, failure: self.failure.take() })));
    }
}
