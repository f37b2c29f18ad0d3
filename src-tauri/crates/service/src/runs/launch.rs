//! The one way that a run starts, so that every shell gets the same checks (VAL-LAUNCH).

use std::path::PathBuf;
use std::sync::Arc;

use runnel_compiler::Plan;
use runnel_compiler::interface::{Contract, InitialData, resolve_inputs};
use runnel_engine::Strategy;
use runnel_model::{Catalog, Direction, Document, Grant};
use runnel_runtime::{Start, Terms};
use serde_json::{Map, Value};

use super::snapshots::{self, Snapshot};
use super::views::TypedInput;
use super::{LiveRun, inputs};
use crate::sessions::{LOCAL_USER, SessionChoice, chat_inputs};
use crate::{Error, Result, Service, paths};

const CHAT_MESSAGE: &str = "message";

#[derive(Debug, Clone)]
pub struct Launch {
    pub document: Document,
    /// The library's workflow that the run is listed under.
    pub library_id: Option<String>,
    /// By declared name (MAN-12).
    pub inputs: Map<String, Value>,
    /// Read as their declared types, and laid over `inputs`.
    pub typed: Vec<TypedInput>,
    /// A chat turn: it goes to each chat input.
    pub message: Option<String>,
    /// A message with none starts a new one.
    pub session: Option<SessionChoice>,
    /// The user gave the inputs in person, so a file that one names is granted. A relative path starts here.
    pub names_files_from: Option<PathBuf>,
    pub grants: Vec<Grant>,
    /// In place of the workflow's own choice.
    pub strategy: Option<Strategy>,
    /// The caller will wait for the result.
    pub waits: bool,
    /// Where the workflow's file is, so that those it calls are found beside it.
    pub path: Option<PathBuf>,
    /// An ended run whose finished steps are taken over, wherever the edits since have left them the same. Its grants
    /// carry over, and so do its inputs unless any are given.
    pub continues: Option<String>,
    /// Its completed nodes are not run again, and its inputs are used unless any are given (INT-10).
    pub snapshot: Option<Snapshot>,
    /// Outputs that stand in for running their nodes. Only the editor's runs of a draft have any.
    pub pins: Option<runnel_runtime::Seeds>,
    pub firing: Option<Firing>,
}

/// What a trigger starts a run with.
#[derive(Debug, Clone)]
pub struct Firing {
    /// Settled beforehand, so that after a crash the trigger can tell whether the run exists.
    pub run_id: String,
    pub node_id: String,
    pub event: Value,
    /// The id of the strategy that the trigger's own settings name.
    pub strategy: Option<String>,
}

impl Launch {
    pub fn new(document: Document) -> Self {
        let (inputs, typed, grants) = Default::default();
        Self {
            document,
            library_id: None,
            inputs,
            typed,
            message: None,
            session: None,
            names_files_from: None,
            grants,
            strategy: None,
            waits: false,
            path: None,
            continues: None,
            snapshot: None,
            pins: None,
            firing: None,
        }
    }
}

impl Service {
    /// Whatever is refused is refused before anything is stored.
    pub fn start_run(&self, mut launch: Launch) -> Result<LiveRun> {
        let catalog = self.catalog()?;
        let catalog = launch.path.as_ref().map_or(catalog.clone(), |path| crate::files::beside(path, &catalog));
        let document = &launch.document;
        Error::unless_valid(runnel_compiler::errors(document, &catalog))?;
        let earlier = launch.continues.as_deref().map(|run_id| self.ended_run(run_id)).transpose()?;
        let has_inputs = !launch.inputs.is_empty() || !launch.typed.is_empty() || launch.message.is_some();
        let firing = launch.firing.take();
        let fired_before = earlier.as_ref().filter(|_| !has_inputs).and_then(|earlier| earlier.initial.fired());
        let fired = firing.as_ref().map(|firing| firing.node_id.as_str()).or(fired_before);
        let plan = runnel_compiler::compile_for(document, &catalog, fired)?;

        let own = document.extension(Document::SETTINGS);
        let named = own["strategy"].as_str().filter(|_| launch.strategy.is_none());
        let declared: Option<Strategy> = named.and_then(|id| id.parse().ok());
        // MAN-19.
        if launch.waits && declared.is_some_and(|strategy| strategy.capabilities().queued) {
            return Err(Error::CannotWait);
        }
        let strategy = match &firing {
            Some(firing) => unattended_strategy(firing, declared, &plan),
            None => launch.strategy.or(declared).unwrap_or_default(),
        };
        // ORC-3.
        let warning = named
            .filter(|_| declared.is_none())
            .map(|id| format!("There is no strategy \"{id}\", so {} was used.", strategy.id()));
        plan.called.values().map(|called| &**called).chain([&plan]).try_for_each(|plan| strategy.admit(plan))?;

        let catalog = catalog.for_document(document).into_owned();
        let seeds = launch.snapshot.as_ref().map(|snapshot| snapshots::seeds(snapshot, &plan)).transpose()?;
        if let Some(snapshot) = launch.snapshot.as_ref().filter(|_| !has_inputs) {
            let takes_turn =
                |id: &str, port: &str| port == CHAT_MESSAGE && chat_inputs(document, &catalog).contains(&id);
            (launch.inputs, launch.message) = snapshots::inputs(snapshot, document, takes_turn)?;
        }
        let mut initial = match &earlier {
            Some(earlier) if !has_inputs => earlier.initial.clone(),
            _ => initial_data(&mut launch, &catalog)?,
        };
        // Inputs that come from a snapshot are a file's word, not the user's.
        if let Some(from) = launch.names_files_from.as_ref().filter(|_| has_inputs) {
            launch.grants.extend(paths::grant_named(&launch.document, &catalog, &mut initial, from));
        } else if let Some(earlier) = earlier.as_ref().filter(|_| !has_inputs) {
            // The files that were named for the earlier run are named for this one.
            let named = paths::grant_named(&launch.document, &catalog, &mut initial.clone(), "".as_ref());
            launch.grants.extend(named.into_iter().filter(|grant| earlier.terms.grants.contains(grant)));
        }
        let base = self.base_of(launch.library_id.as_deref(), launch.path.as_deref());
        let file = launch.path.as_ref().and_then(|path| std::fs::canonicalize(path).ok());
        let owner = launch.library_id.clone().or(file.map(|file| file.display().to_string()));
        if let Some(Firing { node_id, event, .. }) = &firing {
            initial.insert(node_id, runnel_model::reserved::EVENT, Arc::new(event.clone()));
        }
        let continued = earlier.as_ref().and_then(|earlier| earlier.terms.session.clone());
        let continued = continued.filter(|id| self.chat_state(id).is_ok()).map(SessionChoice::Id);
        let session = launch.session.take().or(continued).or(launch.message.as_ref().map(|_| SessionChoice::New));
        // Only those that were given for that run alone: the library's may have been revoked since.
        let carried = earlier.filter(|earlier| earlier.library_id.is_none()).map(|earlier| earlier.terms.grants);
        let terms = Terms {
            warnings: warning.into_iter().collect(),
            strategy,
            settings: Terms::settings_of(&plan),
            folder: base.folder,
            session: None,
            user: firing.is_none().then(|| LOCAL_USER.to_owned()),
            owner: owner.unwrap_or_else(|| launch.document.id().to_owned()),
            grants: [launch.grants, base.grants, carried.unwrap_or_default()].concat(),
            seeds: seeds.or(launch.pins).map(Arc::new),
        };
        let start =
            Start { plan: Arc::new(plan), initial, terms, library_id: launch.library_id, continues: launch.continues };
        let run_id = firing.map_or_else(|| uuid::Uuid::now_v7().to_string(), |firing| firing.run_id);
        Ok(LiveRun::new(match session {
            Some(choice) => self.start_turn(run_id, start, choice, launch.message)?,
            None => self.runtime.start_as(run_id, None, start)?,
        }))
    }

    /// One that could still go on must not be continued as well, or both would do the rest.
    fn ended_run(&self, run_id: &str) -> Result<Start> {
        let row = self.run_row(run_id)?;
        if row.summary.has_ended() { Ok(Start::stored(&self.store, &row)?) } else { Err(Error::RunNotEnded) }
    }
}

/// ORC-2: the trigger's, the workflow's, or else the background one. One that cannot run the plan is passed over.
fn unattended_strategy(firing: &Firing, declared: Option<Strategy>, plan: &Plan) -> Strategy {
    let named = firing.strategy.as_deref().and_then(|id| id.rsplit(':').next()?.parse().ok());
    let is_usable = |strategy: &Strategy| {
        plan.called.values().map(|called| &**called).chain([plan]).all(|plan| strategy.admit(plan).is_ok())
    };
    [named, declared].into_iter().flatten().find(is_usable).unwrap_or(Strategy::Asynchronous)
}

fn initial_data(launch: &mut Launch, catalog: &Catalog) -> Result<InitialData> {
    let (document, mut values) = (&launch.document, std::mem::take(&mut launch.inputs));
    let contract = Contract::effective(document, catalog);
    for TypedInput { name, text } in &launch.typed {
        values.insert(name.clone(), inputs::read(inputs::kind(document, catalog, &contract, name), text));
    }
    let Some(message) = launch.message.as_deref() else { return Ok(resolve_inputs(document, &contract, values)?) };

    let chats = chat_inputs(document, catalog);
    if chats.is_empty() {
        return Err(Error::NoChatInput);
    }
    // The turn also stands for any declared input that is bound where it goes.
    for entry in document
        .manifest(Direction::Input)
        .filter(|entry| entry.port() == CHAT_MESSAGE && chats.contains(&entry.node_id()))
    {
        values.entry(entry.name()).or_insert_with(|| message.into());
    }
    let mut initial = resolve_inputs(document, &contract, values)?;
    for chat in chats {
        if initial.of(chat).all(|(port, _)| port != CHAT_MESSAGE) {
            initial.insert(chat, CHAT_MESSAGE, Arc::new(message.into()));
        }
    }
    Ok(initial)
}
