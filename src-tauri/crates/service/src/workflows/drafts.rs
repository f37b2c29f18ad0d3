//! Changing a draft. Each change is one commit that holds the draft and its undo step.

use std::sync::{Arc, Mutex, PoisonError};

use runnel_editor::{Patch, PatchMismatch};
use runnel_model::Document;
use runnel_store::Connection;
use runnel_store::library::{self, Step};

use super::WorkflowError;
use crate::{Error, Service};

pub(super) struct Draft {
    pub id: String,
    pub document: Arc<Document>,
    pub unsaved: bool,
    pub step: i64,
    pub revision: i64,
}

/// The document last read or written, with its workflow and revision. Each edit and each key asks for it several times.
#[derive(Default)]
pub(crate) struct LastDraft(Mutex<Option<(String, i64, Arc<Document>)>>);

impl LastDraft {
    fn get(&self, id: &str, revision: i64) -> Option<Arc<Document>> {
        let last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.as_ref().filter(|last| (last.0.as_str(), last.1) == (id, revision)).map(|last| last.2.clone())
    }

    pub(super) fn keep(&self, id: &str, revision: i64, document: Arc<Document>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((id.to_owned(), revision, document));
    }
}

/// A step that is worked out but not stored yet.
pub(super) struct Change {
    step: Step,
    after: Arc<Document>,
    amends: bool,
}

impl Change {
    /// `None` if nothing would change.
    pub fn between(label: &str, before: &Document, after: Document) -> Option<Self> {
        let patch = Patch::between(before.json(), after.json());
        (!patch.is_empty()).then(|| Self { step: step(label, &patch), after: Arc::new(after), amends: false })
    }

    pub fn document(&self) -> Arc<Document> {
        self.after.clone()
    }

    pub fn write(&self, tx: &Connection, id: &str) -> library::SqlResult<()> {
        let write = if self.amends { library::amend_step } else { library::push_step };
        write(tx, id, &self.step, self.after.json())
    }
}

fn step(label: &str, patch: &Patch) -> Step {
    Step { label: label.to_owned(), patch: serde_json::json!(patch).to_string() }
}

fn patched(document: &Document, step: &Step, backwards: bool) -> Result<Document, WorkflowError> {
    let patch: Patch = serde_json::from_str(&step.patch).map_err(|_| PatchMismatch)?;
    let json = if backwards { patch.reversed() } else { patch }.apply(document.json().clone())?;
    Ok(Document::from_json(json).ok_or(PatchMismatch)?)
}

impl Service {
    /// The workflow as it is being edited, which may be invalid.
    pub fn draft_document(&self, id: &str) -> Result<Document, Error> {
        Ok(Arc::unwrap_or_clone(self.draft(id)?.document))
    }

    pub(super) fn draft(&self, id: &str) -> Result<Draft, Error> {
        let not_found = || WorkflowError::NotFound(id.to_owned());
        let (revision, step, unsaved) = self.store.read(|db| library::draft_state(db, id))?.ok_or_else(not_found)?;
        if let Some(document) = self.last_draft.get(id, revision) {
            return Ok(Draft { id: id.to_owned(), document, unsaved, step, revision });
        }
        let stored = self.store.read(|db| library::draft(db, id))?.ok_or_else(not_found)?;
        let library::Draft { document, revision, step, unsaved } = stored;
        let document = Arc::new(Document::from_json(document).ok_or_else(not_found)?);
        self.last_draft.keep(id, revision, document.clone());
        Ok(Draft { id: id.to_owned(), document, unsaved, step, revision })
    }

    /// Commits `work`, unless the draft has changed since it was read.
    pub(super) fn write_draft(
        &self,
        draft: &Draft,
        work: impl FnOnce(&Connection, &str) -> library::SqlResult<()> + Send + 'static,
    ) -> Result<(), Error> {
        let (id, revision) = (draft.id.clone(), draft.revision);
        let written = self.store.write(move |tx| {
            let is_current = library::revision(tx, &id)? == Some(revision);
            is_current.then(|| work(tx, &id)).transpose()
        })?;
        Ok(written.ok_or(WorkflowError::Overtaken)?)
    }

    /// `change`, joined to the draft's last step, so that one undo takes both back.
    pub(super) fn amending(&self, draft: &Draft, change: Change) -> Result<Change, Error> {
        let Some(last) = self.store.read(|db| library::step(db, &draft.id, draft.step))? else { return Ok(change) };
        let patch = Patch::between(patched(&draft.document, &last, true)?.json(), change.after.json());
        Ok(Change { step: step(&last.label, &patch), amends: true, ..change })
    }

    /// Undo, or redo. At either end of the history it does nothing.
    pub(super) fn take_step(&self, id: &str, backwards: bool) -> Result<(), Error> {
        let draft = self.draft(id)?;
        let (taken, reached) = if backwards { (draft.step, draft.step - 1) } else { (draft.step + 1, draft.step + 1) };
        let Some(step) = self.store.read(|db| library::step(db, id, taken))? else { return Ok(()) };
        let document = patched(&draft.document, &step, backwards)?;
        self.write_draft(&draft, move |tx, id| library::move_to_step(tx, id, reached, document.json()))
    }
}
