//! Drives runs on tokio: the engine decides, the journal records, and then the nodes are called.

mod door;
mod driver;
mod recorder;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use runnel_compiler::Plan;
use runnel_compiler::interface::InitialData;
use runnel_compiler::plan::PLAN_VERSION;
use runnel_connectors::http::HttpClient;
use runnel_engine::{Directory, Scheduler, Settings, Strategy};
use runnel_model::Grant;
use runnel_nodes::{Registry, RunInfo};
use runnel_store::Store;
use runnel_store::runs::{self, NewRun, RunRow, Summary};
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use door::Door;
use recorder::Recorder;

/// A run that has been checked and compiled, and is ready to start.
#[derive(Debug, Clone)]
pub struct Start {
    pub plan: Arc<Plan>,
    pub initial: InitialData,
    pub strategy: Strategy,
    pub settings: Settings,
    pub grants: Vec<Grant>,
    pub library_id: Option<String>,
}

/// What has been committed of a run so far. Nothing is shown that a crash could take back.
#[derive(Debug, Clone)]
pub struct Progress {
    pub row: RunRow,
    pub directory: Directory,
}

#[derive(Clone)]
pub struct RunHandle {
    pub plan: Arc<Plan>,
    /// Closed once the run has ended.
    pub progress: watch::Receiver<Progress>,
    stop: Arc<Stop>,
}

impl RunHandle {
    /// Drops the work in flight, and ends the run as cancelled.
    pub fn stop(&self) {
        self.stop.asked.store(true, Ordering::Relaxed);
        self.stop.wake.notify_one();
    }
}

/// A flag for a run that is computing, and a signal for one that is waiting.
#[derive(Default)]
struct Stop {
    asked: AtomicBool,
    wake: Notify,
}

#[derive(Clone)]
pub struct Runtime {
    store: Store,
    registry: Registry,
    http: Arc<HttpClient>,
    tokio: tokio::runtime::Handle,
    live: Arc<Mutex<HashMap<String, RunHandle>>>,
}

impl Runtime {
    pub fn new(store: Store, registry: Registry, tokio: tokio::runtime::Handle) -> Self {
        Self { store, registry, http: Arc::new(HttpClient::new()), tokio, live: Arc::default() }
    }

    /// Returns once the run is on disk; it goes on in the background.
    pub fn start(&self, start: Start) -> Result<RunHandle, runnel_store::Error> {
        let Start { plan, initial, strategy, settings, grants, library_id } = start;
        let id = uuid::Uuid::now_v7().to_string();
        let ownership = self.store.own(&id)?;
        let row = RunRow {
            id: id.clone(),
            workflow_id: plan.document.id().to_owned(),
            workflow_name: plan.document.name().to_owned(),
            library_id,
            started_at: jiff::Timestamp::now().as_millisecond(),
            summary: Summary { status: runs::RUNNING.to_owned(), duration: None, failure: Value::Null },
        };
        let info = RunInfo {
            run_id: id.clone(),
            workflow_id: row.workflow_id.clone(),
            initial_data: Arc::new(initial.to_json()),
        };
        let run = NewRun {
            row: row.clone(),
            plan: serde_json::to_string(&plan).map_err(|error| runnel_store::Error::Journal(error.to_string()))?,
            plan_version: PLAN_VERSION,
            settings: json!({
                "strategy": strategy.id(),
                "max_iterations": settings.max_rounds,
                "window": settings.window,
                "grants": grants.iter().map(Grant::to_string).collect::<Vec<_>>(),
            }),
            initial_data: Value::clone(&info.initial_data),
        };
        self.store.write(move |connection| runs::create(connection, &run))?;

        let (publisher, progress) = watch::channel(Progress { row, directory: Directory::default() });
        let handle = RunHandle { plan: plan.clone(), progress, stop: Arc::default() };
        self.live_runs().insert(id.clone(), handle.clone());

        let (runtime, stop) = (self.clone(), handle.stop.clone());
        self.tokio.spawn(async move {
            let door =
                Arc::new(Door::new(plan.clone(), &initial, &runtime.registry, runtime.http.clone(), grants, info));
            let mut recorder = Recorder::new(runtime.store.clone(), plan.clone(), publisher);
            let driven = driver::drive(Scheduler::new(plan, &initial, settings), door, &mut recorder, &stop).await;
            match driven {
                Ok(()) => ownership.into_iter().for_each(runnel_store::Ownership::release_ended),
                Err(error) => recorder.abandon(&error).await,
            }
            runtime.live_runs().remove(&id);
        });
        Ok(handle)
    }

    /// A run that this process is driving.
    pub fn live(&self, run_id: &str) -> Option<RunHandle> {
        self.live_runs().get(run_id).cloned()
    }

    fn live_runs(&self) -> MutexGuard<'_, HashMap<String, RunHandle>> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
