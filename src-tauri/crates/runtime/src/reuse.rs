//! Continuing from a failure: a new run takes over each finished step of an earlier one that is still the same step.
//!
//! A step is the same if its node, its processor and every one of its parameters are. So an edit affects just the
//! nodes whose settings or inputs it really changes.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use runnel_compiler::Plan;
use runnel_engine::{Job, Outcome, Record, Recovery};
use runnel_model::{Effect, Outputs, Params};
use runnel_store::runs;
use serde_json::json;

use crate::tree::Tree;
use crate::{Error, Start};

/// What became of a step.
pub(crate) enum Earlier {
    Completed {
        outputs: Outputs,
        stops: bool,
    },
    /// It failed, and that was handled.
    Routed(runnel_model::NodeError),
    /// Its effect was under way when the run ended.
    InDoubt,
}

#[derive(Default)]
pub(crate) struct Reusable {
    steps: HashMap<u64, VecDeque<(Params, Earlier)>>,
    hasher: RandomState,
    /// The runs that are continued, oldest first, whose called runs this one's continue.
    pub chain: Vec<(String, Arc<Plan>)>,
}

impl Reusable {
    /// A run that itself continued another may have ended before it took all of that one over, so the whole chain counts.
    pub fn load(tree: &Tree, continues: Option<&str>) -> Result<Self, Error> {
        let (mut chain, mut next) = (Vec::new(), continues.map(str::to_owned));
        while let Some(row) =
            next.map(|id| tree.store().read(|connection| runs::find(connection, &id))).transpose()?.flatten()
        {
            next = row.continues.clone();
            chain.push(row);
        }
        let mut reusable = Self::default();
        for row in chain.iter().rev() {
            let Start { plan, initial, terms, .. } = Start::stored(tree.store(), row)?;
            let root =
                tree.store().read(|connection| runs::find(connection, &row.root_id))?.filter(|root| root.id != row.id);
            let root = root
                .map(|root| Start::stored(tree.store(), &root))
                .transpose()?
                .map_or(plan.clone(), |start| start.plan);
            let (mut recovery, mut own) = (Recovery::new(plan.clone(), &initial, terms.settings), Vec::new());
            tree.store().read(|connection| {
                runs::fold(connection, &row.id, |record| {
                    reusable.forget_what_was_used(&plan, &root, &recovery, record);
                    own.extend(recovery.result_of(record).and_then(|(job, outcome)| {
                        Some((job.node, params_of(&plan, job)?, earlier(&plan, job, outcome)?))
                    }));
                    recovery.fold(record).map_err(Error::from)
                })
            })?;
            own.extend(recovery.doubted().filter_map(|job| Some((job.node, params_of(&plan, job)?, Earlier::InDoubt))));
            // Before what is left of older runs, which comes later in the workflow's order.
            for (node, params, result) in own.into_iter().rev() {
                reusable
                    .steps
                    .entry(reusable.key(&plan, &root, node, &params))
                    .or_default()
                    .push_front((params, result));
            }
            reusable.chain.push((row.id.clone(), plan));
        }
        Ok(reusable)
    }

    /// Each step is taken over once. `root` is the plan that holds those of the called workflows.
    pub fn take(&mut self, plan: &Plan, root: &Plan, job: &Job, params: &Params) -> Option<Earlier> {
        if self.steps.is_empty() || !is_reusable(plan, job) {
            return None;
        }
        let same = self.steps.get_mut(&self.key(plan, root, job.node, params))?;
        same.remove(same.iter().position(|(earlier, _)| earlier == params)?).map(|(_, result)| result)
    }

    /// While the journal of a run that took steps over is read back.
    pub fn forget_what_was_used(&mut self, plan: &Plan, root: &Plan, recovery: &Recovery, record: &Record) {
        let job = match record {
            Record::Finished(execution, _) if execution.reused => recovery.job(execution.job),
            Record::Waiting(execution, _) if execution.reused => recovery.job(execution.job),
            _ => None,
        };
        job.inspect(|job| _ = self.take(plan, root, job, &job.params(&plan.nodes[job.node])));
    }

    fn key(&self, plan: &Plan, root: &Plan, node: usize, params: &Params) -> u64 {
        let (planned, kind) = (&plan.nodes[node], plan.type_of(node));
        // An output that was hidden is not on record. That is worth computing again, but not worth a second effect.
        let hidden = (kind.effect == Effect::None).then(|| planned.outputs.hidden());
        let calls = planned.callee.is_some() || !planned.tools.is_empty();
        let called = calls.then(|| json!([root.called, planned.tools]).to_string());
        let values: Vec<_> = params.iter().map(|(_, value)| value).collect();
        self.hasher.hash_one((&planned.id, &kind.processor, hidden, called, values))
    }
}

/// A ForEach and a reader of the run's state depend on more than their parameters, and cost nothing. A step that a
/// person or a model does costs much, and the state that it read is among its parameters.
fn is_reusable(plan: &Plan, job: &Job) -> bool {
    job.turn.is_none() && (job.injected.is_empty() || plan.type_of(job.node).effect == Effect::Delegated)
}

fn params_of(plan: &Plan, job: &Job) -> Option<Params> {
    is_reusable(plan, job).then(|| job.params(&plan.nodes[job.node]))
}

fn earlier(plan: &Plan, job: &Job, outcome: Outcome) -> Option<Earlier> {
    let stops = matches!(outcome, Outcome::Stop(_));
    match outcome {
        Outcome::Success(values) | Outcome::Stop(values) => {
            let named = plan.nodes[job.node].outputs.named(&values);
            Some(Earlier::Completed {
                outputs: named.fold(Outputs::new(), |outputs, (name, value)| outputs.with_shared(name, value.clone())),
                stops,
            })
        }
        Outcome::Error(error) => Some(Earlier::Routed(error)),
        Outcome::Fatal(_) | Outcome::Interrupt(_) => None,
    }
}
