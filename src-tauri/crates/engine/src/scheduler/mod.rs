//! Runs a plan pass by pass (ORC-9). A pass's jobs wait concurrently, and their results are applied in priority order.

mod graph;
mod iteration;
mod protocol;
mod readiness;
pub(crate) mod recording;
mod rounds;
mod run_state;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use runnel_compiler::Plan;
use runnel_compiler::interface::InitialData;
use runnel_compiler::plan::{OutputLayout, PortValues};
use runnel_model::{Answer, LogLevel, Question};

use crate::{Ending, Execution, Fault, JobId, Json, Micros, Record, Recorded, SkipCause, Status};
use graph::{GraphState, NodeResult};
pub use protocol::{Arrival, Effect, Event, Job, Outcome, Report, Resumed, Settings, Turn};

/// A job of the current pass.
struct PassJob {
    job: Job,
    /// Taken when it is recorded as finished or waiting.
    execution: Option<Execution>,
    result: Option<Settled>,
}

/// What a job's end means for the graph.
enum Settled {
    Output { values: PortValues, failed: bool },
    Unhandled(Fault),
    Waiting,
    Stop(PortValues),
}

struct Suspended {
    job: Job,
    execution: Execution,
    question: Arc<Question>,
}

pub struct Scheduler {
    plan: Arc<Plan>,
    settings: Settings,
    graph: GraphState,
    /// In priority order. Job ids are consecutive, and the first `dispatched` are under way or finished.
    pass: VecDeque<PassJob>,
    dispatched: usize,
    next_job: JobId,
    waiting: BTreeMap<JobId, Suspended>,
    /// By node. They join the next pass.
    answered: BTreeMap<usize, (Job, Execution)>,
    /// The nodes of the newest pass. It is kept for its memory.
    ready: Vec<usize>,
    /// By node: whether the journal says anything of it.
    on_record: Vec<bool>,
    failure: Option<(usize, Fault)>,
    stopped: bool,
    ended: bool,
}

impl Scheduler {
    pub fn new(plan: Arc<Plan>, initial: &InitialData, settings: Settings) -> Self {
        Self {
            graph: GraphState::new(plan.clone(), initial, settings.max_rounds),
            on_record: vec![false; plan.nodes.len()],
            plan,
            settings,
            pass: VecDeque::new(),
            dispatched: 0,
            next_job: 0,
            waiting: BTreeMap::new(),
            answered: BTreeMap::new(),
            ready: Vec::new(),
            failure: None,
            stopped: false,
            ended: false,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Nothing can go on until an answer comes.
    pub fn is_paused(&self) -> bool {
        !self.ended && self.pass.is_empty()
    }

    pub fn waiting(&self) -> impl Iterator<Item = (&Job, &Question)> {
        self.waiting.values().map(|suspended| (&suspended.job, &*suspended.question))
    }

    /// What a node's newest result has on a port.
    pub fn output(&self, node: usize, port: &str) -> Option<&runnel_model::Shared> {
        self.graph.nodes[node].last.as_ref()?.values.get(self.plan.nodes[node].outputs.slot(port)?)
    }

    /// Every output of a node's newest result.
    pub fn outputs(&self, node: usize) -> impl Iterator<Item = (&str, &runnel_model::Shared)> {
        self.graph.nodes[node].last.iter().flat_map(move |last| self.plan.nodes[node].outputs.named(&last.values))
    }

    /// What a session keeps for its next turn (SG-12).
    pub fn kept_state(&self) -> serde_json::Value {
        self.graph.state.kept()
    }

    /// Takes one event that happened at `now`, and appends what must be done.
    pub fn handle(&mut self, now: Micros, event: Event, effects: &mut Vec<Effect>) {
        match event {
            _ if self.ended => return,
            Event::Start => {}
            Event::Cancel => return self.end(now, Status::Cancelled, effects),
            Event::Acting { job, repeatable } => {
                if let Some(execution) = self.place(job).and_then(|place| self.pass[place].execution.clone()) {
                    self.on_record[execution.node] = true;
                    effects.push(Effect::Record(Record::Started { execution, repeatable }));
                }
                return;
            }
            Event::Finished(job, report) => {
                let Some(place) = self.place(job) else { return };
                self.finish(now, place, report, effects);
            }
            Event::Answer(job, answer) => self.answer(job, answer, effects),
        }
        self.advance(now, effects);
    }

    pub(crate) fn retries_of(&self, job: JobId) -> Option<u32> {
        Some(self.pass[self.place(job)?].execution.as_ref()?.retries)
    }

    fn place(&self, job: JobId) -> Option<usize> {
        job.checked_sub(self.pass.front()?.job.id).map(|place| place as usize).filter(|place| *place < self.dispatched)
    }

    fn answer(&mut self, id: JobId, answer: Arc<Answer>, effects: &mut Vec<Effect>) {
        let Some(Suspended { mut job, execution, question }) = self.waiting.remove(&id) else { return };
        effects.push(Effect::Record(Record::Answered { job: id, node: job.node, answer: Json(answer.clone()) }));
        let earlier = job.resumed.as_ref().and_then(Resumed::last_of_dialogue);
        let dialogue = earlier.map(|earlier| Box::new(Resumed { dialogue: None, ..earlier.clone() }));
        job.resumed = Some(Resumed { question, answer, dialogue });
        self.answered.insert(job.node, (job, execution));
    }

    /// A result is recorded when it arrives, though it may wait its turn to be applied.
    fn finish(&mut self, now: Micros, place: usize, report: Report, effects: &mut Vec<Effect>) {
        let entry = &mut self.pass[place];
        let Some(mut execution) = entry.execution.take() else { return };
        let node = &self.plan.nodes[execution.node];
        self.on_record[execution.node] = true;
        // What a node remarks about the world outside, such as failed items or an ambiguous file, concerns the whole run.
        if self.plan.type_of(execution.node).effect.waits() {
            let notices = report.log.iter().filter(|(level, _)| *level == LogLevel::Notice);
            self.graph.warnings.extend(notices.map(|(_, notice)| format!("{}: {notice}", node.describe())));
        }
        if !report.log.is_empty() {
            execution.log.extend(report.log);
        }
        (execution.duration, execution.reused) = (now.saturating_sub(execution.started), report.reused);

        let outcome = match report.outcome {
            // ERR-11.
            Outcome::Error(error) if error.retryable && !report.reused && execution.retries < node.max_retries => {
                execution.retries += 1;
                execution.log.push((LogLevel::Warning, format!("Attempt {} failed: {error}", execution.retries)));
                (entry.execution, entry.job.resumed) = (Some(execution), None);
                return effects.push(Effect::Execute(entry.job.clone()));
            }
            Outcome::Success(values) => match self.graph.check_leaving(&mut execution, &values, false) {
                Ok(()) => Outcome::Success(values),
                Err(error) => Outcome::Error(error),
            },
            other => other,
        };
        let (recorded, settled) = match outcome {
            Outcome::Interrupt(question) => {
                effects.push(Effect::Record(Record::Waiting(execution.clone(), Json(question.clone()))));
                // The state is read afresh on resuming, and holding it would make every update copy it.
                let job = Job { injected: Vec::new(), ..entry.job.clone() };
                self.waiting.insert(job.id, Suspended { job, execution, question });
                entry.result = Some(Settled::Waiting);
                return;
            }
            Outcome::Success(values) => {
                (recording::outputs(node, &entry.job.arrivals, &values), Settled::Output { values, failed: false })
            }
            Outcome::Stop(values) => {
                execution.stops = true;
                (recording::outputs(node, &entry.job.arrivals, &values), Settled::Stop(values))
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
        self.graph.nodes[execution.node].executions += 1;
        entry.job.injected.clear();
        entry.result = Some(settled);
        effects.push(Effect::Record(Record::Finished(execution, recorded)));
    }

    /// Goes on until a result or an answer is needed, or the run has ended (ORC-11). Every step is taken in priority
    /// order, and starts the same jobs whichever results happen to be in already.
    fn advance(&mut self, now: Micros, effects: &mut Vec<Effect>) {
        while self.dispatch(now, effects) {
            match self.pass.front_mut().map(|first| first.result.take()) {
                Some(None) => return,
                Some(Some(settled)) => self.apply_first(settled),
                None if self.failure.is_some() => return self.end(now, Status::Failed, effects),
                None if self.stopped => return self.end(now, Status::Completed, effects),
                None if self.start_pass(now, effects) => {}
                None if !self.waiting.is_empty() => return,
                None => match self.graph.unfinished_iteration() {
                    Some((node, error)) => self.failure = Some((node, error.into())),
                    None => return self.end(now, Status::Completed, effects),
                },
            }
        }
    }

    /// Fills the window. False while an inline job is out: its failure must be known before a side effect starts.
    fn dispatch(&mut self, now: Micros, effects: &mut Vec<Effect>) -> bool {
        loop {
            let last = self.dispatched.checked_sub(1).map(|place| &self.pass[place]);
            match last.filter(|last| !self.plan.type_of(last.job.node).effect.waits()).map(|last| &last.result) {
                Some(None) => return false,
                Some(Some(Settled::Unhandled(_) | Settled::Stop(_))) => self.pass.truncate(self.dispatched),
                _ => {}
            }
            let Some(next) =
                self.pass.get_mut(self.dispatched).filter(|_| self.dispatched < self.settings.window.max(1))
            else {
                return true;
            };
            next.execution.iter_mut().for_each(|execution| execution.started = now);
            effects.push(Effect::Execute(next.job.clone()));
            self.dispatched += 1;
        }
    }

    fn apply_first(&mut self, settled: Settled) {
        let Some((node, job)) = self.pass.front().map(|first| (first.job.node, first.job.id)) else { return };
        self.pass.pop_front();
        self.dispatched -= 1;
        let fault = match settled {
            Settled::Waiting => {
                self.graph.suspended.insert(node);
                return;
            }
            Settled::Output { values, failed } => match self.graph.complete(node, job, values, failed) {
                Ok(()) => return,
                Err(error) => Some(error.into()),
            },
            Settled::Unhandled(fault) => Some(fault),
            Settled::Stop(values) => {
                self.graph.nodes[node].last =
                    Some(NodeResult { job, born: self.graph.tick, values, failed: false, exhausted: false });
                None
            }
        };
        match fault {
            Some(fault) => _ = self.failure.get_or_insert((node, fault)),
            None => self.stopped = true,
        }
        // What is under way is left to finish, so that no effect goes unrecorded; nothing new starts.
        self.pass.truncate(self.dispatched);
    }

    /// False at quiescence.
    fn start_pass(&mut self, now: Micros, effects: &mut Vec<Effect>) -> bool {
        let Self { graph, ready, answered, .. } = self;
        graph.next_pass(ready);
        if !answered.is_empty() {
            answered.keys().for_each(|node| _ = graph.suspended.remove(node));
            ready.extend(answered.keys());
            ready.sort_unstable();
        }
        // A job that waits is live, and may yet fill any port (SG-20).
        let starved = if ready.is_empty() && self.waiting.is_empty() { self.graph.starved() } else { None };
        ready.extend(starved.as_ref().map(|(node, _)| *node));
        for &node in &*ready {
            let id = self.next_job;
            let (job, execution) = match answered.remove(&node) {
                Some((job, execution)) => {
                    let injected = self.graph.injected(node, job.resumed.as_ref().map(|resumed| &*resumed.answer));
                    (Job { id, injected, ..job }, Execution { job: id, ..execution })
                }
                None => self.graph.claim(node, id, now),
            };
            self.pass.push_back(PassJob { job, execution: Some(execution), result: None });
            self.next_job += 1;
        }
        // The node fails without being executed.
        if let Some((_, error)) = starved {
            self.dispatched = 1;
            self.finish(now, 0, Outcome::Error(error).into(), effects);
        }
        !self.pass.is_empty()
    }

    /// The one way that a run ends, so it is announced once (ORC-15). Nodes that never ran are swept up first (BR-7),
    /// except after a stop, which merely abandons them (ERR-5).
    fn end(&mut self, now: Micros, status: Status, effects: &mut Vec<Effect>) {
        self.ended = true;
        self.waiting.clear();
        let is_swept = !(self.stopped && status == Status::Completed);
        for node in (0..self.plan.nodes.len()).filter(|node| is_swept && !self.on_record[*node]) {
            let cause = if status == Status::Completed {
                SkipCause::NotReached(self.graph.blockers(node))
            } else {
                SkipCause::RunEnded
            };
            effects.push(Effect::Record(Record::Skipped { node, cause }));
        }
        let (failure, warnings) = (self.failure.take(), std::mem::take(&mut self.graph.warnings).into_iter().collect());
        effects.push(Effect::Record(Record::Ended(Ending { status, at: now, failure, warnings })));
    }
}
