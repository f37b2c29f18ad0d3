//! What a run starts with, and the same again from the store.

use std::path::PathBuf;
use std::sync::Arc;

use runnel_compiler::Plan;
use runnel_compiler::interface::InitialData;
use runnel_compiler::plan::PLAN_VERSION;
use runnel_engine::{Settings, Strategy};
use runnel_model::Grant;
use runnel_model::value::{items, text};
use runnel_store::Store;
use runnel_store::runs::{self, JOURNAL_VERSION, RunRow, Summary};
use serde_json::{Value, json};

use crate::{Error, Seeds};

/// A run that has been checked and compiled.
#[derive(Debug, Clone)]
pub struct Start {
    pub plan: Arc<Plan>,
    pub initial: InitialData,
    pub terms: Terms,
    pub library_id: Option<String>,
    /// An ended run whose finished work this one takes over.
    pub continues: Option<String>,
    /// An outside platform started it, and will poll for its ending (OCX-3).
    pub is_invoked: bool,
}

/// Saved with the run, so that no later edit alters it (SG-13).
#[derive(Debug, Clone, Default)]
pub struct Terms {
    pub strategy: Strategy,
    pub settings: Settings,
    pub grants: Vec<Grant>,
    /// About the launch itself. The run reports them when it ends.
    pub warnings: Vec<String>,
    /// They are for the outermost run, not for those that it calls.
    pub seeds: Option<Arc<Seeds>>,
    /// Where relative paths start.
    pub folder: Option<PathBuf>,
    /// Whose kept values the run uses: the same for every run of one workflow.
    pub owner: String,
    /// The id of the session that the run is a turn of (MEM-13).
    pub session: Option<String>,
    /// Whom it runs for. A trigger's run has nobody (MEM-6, MEM-8).
    pub user: Option<String>,
    /// Who launched it. Its approvals go to them (RT-GATE-13).
    pub initiator: Option<String>,
    /// Its state goes with it, and no later run can start from it (SG-11).
    pub is_ephemeral: bool,
    /// For a test, in a store that is thrown away. This is not saved.
    pub replay: Option<Arc<crate::replay::Replay>>,
}

impl Terms {
    /// A workflow's own limits, or the defaults.
    pub fn settings_of(plan: &Plan) -> Settings {
        let own = plan.document.extension(runnel_model::Document::SETTINGS)["max_iterations"].as_f64();
        own.map_or_else(Settings::default, |rounds| Settings { max_rounds: rounds as u32, ..Settings::default() })
    }

    pub(crate) fn to_json(&self) -> Value {
        let grants: Vec<_> = self.grants.iter().map(Grant::to_string).collect();
        let seeds = self.seeds.as_deref().map(Seeds::to_json);
        json!({"strategy": self.strategy.id(), "max_iterations": self.settings.max_rounds, "window": self.settings.window, "grants": grants, "warnings": self.warnings, "seeds": seeds, "folder": self.folder.as_ref().map(|folder| folder.to_string_lossy()), "owner": self.owner, "session": self.session, "user": self.user, "initiator": self.initiator, "ephemeral": self.is_ephemeral})
    }

    fn from_json(stored: &Value) -> Option<Self> {
        Some(Self {
            strategy: stored["strategy"].as_str()?.parse().ok()?,
            settings: Settings {
                max_rounds: stored["max_iterations"].as_u64()? as u32,
                window: stored["window"].as_u64()? as usize,
            },
            warnings: items(&stored["warnings"]).iter().map(|warning| text(warning).to_owned()).collect(),
            grants: items(&stored["grants"]).iter().filter_map(|grant| text(grant).parse().ok()).collect(),
            seeds: Seeds::from_json(&stored["seeds"]).map(Arc::new),
            folder: stored["folder"].as_str().map(PathBuf::from),
            owner: text(&stored["owner"]).to_owned(),
            session: stored["session"].as_str().map(str::to_owned),
            user: stored["user"].as_str().map(str::to_owned),
            initiator: stored["initiator"].as_str().map(str::to_owned),
            is_ephemeral: stored["ephemeral"] == true,
            replay: None,
        })
    }
}

impl Start {
    pub fn stored(store: &Store, row: &RunRow) -> Result<Self, Error> {
        let frozen = store.read(|connection| runs::frozen(connection, &row.id))?;
        let refuse = |cause: &str| Error::Unresumable(cause.to_owned());
        if frozen.plan_version != PLAN_VERSION || frozen.journal_version != JOURNAL_VERSION {
            return Err(refuse("another version recorded it"));
        }
        Ok(Self {
            plan: serde_json::from_str(&frozen.plan).map_err(|_| refuse("its plan cannot be read"))?,
            initial: InitialData::from_node_keyed(&frozen.initial_data),
            terms: Terms::from_json(&frozen.settings).ok_or_else(|| refuse("its strategy is not known"))?,
            library_id: row.library_id.clone(),
            continues: row.continues.clone(),
            is_invoked: false,
        })
    }
}

pub(crate) fn new_row(id: &str, root_id: &str, plan: &Plan) -> RunRow {
    RunRow {
        id: id.to_owned(),
        workflow_id: plan.document.id().to_owned(),
        workflow_name: plan.document.name().to_owned(),
        library_id: None,
        parent_id: None,
        root_id: root_id.to_owned(),
        continues: None,
        initiator: None,
        started_at: crate::now(),
        ended_at: None,
        summary: Summary::of(runs::RUNNING),
    }
}
