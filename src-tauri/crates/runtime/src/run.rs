//! A run made ready for its driver: a new one, or one rebuilt from its journal.

use std::sync::Arc;

use runnel_compiler::Plan;
use runnel_compiler::interface::InitialData;
use runnel_engine::{Directory, Recovered, Recovery, Settings};
use runnel_store::runs::{self, NewRun, RunRow, Summary};
use tokio::sync::watch;

use crate::door::Door;
use crate::recorder::Recorder;
use crate::reuse::Reusable;
use crate::tree::Tree;
use crate::{Error, Progress, RunHandle, Terms, lock};

pub(crate) struct Run {
    pub recovered: Recovered,
    pub door: Arc<Door>,
    pub recorder: Recorder,
    /// It has been driven before, so answers may be waiting for it.
    pub is_resumed: bool,
}

/// A called workflow has its own limits.
fn settings(tree: &Tree, row: &RunRow, plan: &Plan) -> Settings {
    if row.id == tree.root_id { lock(&tree.terms).settings } else { Terms::settings_of(plan) }
}

impl Run {
    /// The caller stores the `NewRun` before the run is driven.
    pub fn new(
        tree: &Arc<Tree>,
        mut row: RunRow,
        plan: Arc<Plan>,
        initial: InitialData,
    ) -> Result<(Self, NewRun), Error> {
        let terms =
            Terms { settings: settings(tree, &row, &plan), seeds: tree.seeds_of(&row.id), ..lock(&tree.terms).clone() };
        row.initiator = terms.initiator.clone();
        let reusable = Reusable::load(tree, row.continues.as_deref())?;
        let door = Arc::new(Door::new(tree.clone(), &row, plan.clone(), &initial, reusable));
        let new = NewRun {
            row: row.clone(),
            plan: tree.stored_plan(&plan)?,
            settings: terms.to_json(),
            initial_data: door.info.initial_data.clone(),
            is_invoked: false,
        };
        let recovered = Recovery::new(plan.clone(), &initial, terms.settings).finish();
        let publisher = watch::Sender::new(Progress { row, directory: Directory::default() });
        Ok((
            Self {
                recovered,
                door,
                recorder: Recorder::new(tree.store().clone(), plan, publisher, 0),
                is_resumed: false,
            },
            new,
        ))
    }

    pub fn recover(tree: &Arc<Tree>, mut row: RunRow, plan: Arc<Plan>, initial: InitialData) -> Result<Self, Error> {
        let mut reusable = Reusable::load(tree, row.continues.as_deref())?;
        let mut recovery = Recovery::new(plan.clone(), &initial, settings(tree, &row, &plan));
        let (directory, chunks) = tree.store().read(|connection| {
            runs::fold(connection, &row.id, |record| {
                reusable.forget_what_was_used(&plan, &tree.plan, &recovery, record);
                recovery.fold(record).map_err(Error::from)
            })
        })?;
        let door = Arc::new(Door::new(tree.clone(), &row, plan.clone(), &initial, reusable));
        // Whoever follows the run must not take its old pause for a new one.
        let stored = std::mem::replace(&mut row.summary, Summary::of(runs::RUNNING));
        let mut recorder =
            Recorder::new(tree.store().clone(), plan, watch::Sender::new(Progress { row, directory }), chunks);
        recorder.go_on_from(stored);
        Ok(Self { recovered: recovery.finish(), door, recorder, is_resumed: true })
    }

    pub fn handle(&self) -> RunHandle {
        RunHandle { plan: self.door.plan.clone(), progress: self.recorder.subscribe() }
    }
}
