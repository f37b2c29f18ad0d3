//! The saved workflows that were used last, kept parsed and checked, so that one that fires often costs only its run.
//!
//! The store is asked every time, and what is kept counts only if the store's text is the same. So a save by any
//! process shows at once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use runnel_model::{Catalog, Document};
use runnel_store::{Connection, library};

use crate::Result;
use crate::runs::Checked;

/// Of JSON text. Parsed and compiled, it takes some tens of times as much.
const MOST_BYTES: usize = 1 << 20;

/// By id, the one used longest ago first.
#[derive(Default)]
pub(crate) struct Saved(Mutex<IndexMap<String, Entry>>);

struct Entry {
    text: String,
    document: Document,
    checked: Option<Arc<Checked>>,
}

impl Saved {
    fn entries(&self) -> MutexGuard<'_, IndexMap<String, Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The newest version, unless the workflow has none or is deleted.
    pub fn document(&self, connection: &Connection, id: &str) -> Result<Option<Document>> {
        let read = |text: &str| {
            if let Some(known) = self.recall(id, text) {
                return Ok(Some(known));
            }
            Ok(Document::from_json(text.parse()?).inspect(|document| self.keep(id, text, document)))
        };
        Ok(library::with_newest_text(connection, id, read)?.flatten())
    }

    fn recall(&self, id: &str, text: &str) -> Option<Document> {
        let mut entries = self.entries();
        let (place, _, entry) = entries.get_full(id).filter(|(.., entry)| entry.text == text)?;
        let (document, last) = (entry.document.clone(), entries.len() - 1);
        entries.move_index(place, last);
        Some(document)
    }

    fn keep(&self, id: &str, text: &str, document: &Document) {
        let mut entries = self.entries();
        entries.shift_remove(id);
        let Some(room) = MOST_BYTES.checked_sub(text.len()) else { return };
        let mut held: usize = entries.values().map(|entry| entry.text.len()).sum();
        while held > room {
            held -= entries.shift_remove_index(0).map_or(held, |(_, oldest)| oldest.text.len());
        }
        entries.insert(id.to_owned(), Entry { text: text.to_owned(), document: document.clone(), checked: None });
    }

    /// Checks any document, though not again if it is one of these and nothing that it depends on has changed.
    pub fn check(&self, document: Document, catalog: &Catalog) -> Result<Arc<Checked>> {
        let is_it = |entry: &Entry| entry.document.is_same(&document);
        let known = self.entries().values().rfind(|entry| is_it(entry)).and_then(|entry| entry.checked.clone());
        if let Some(known) = known.filter(|known| known.holds_for(catalog)) {
            return Ok(known);
        }
        let checked = Arc::new(Checked::new(document.clone(), catalog)?);
        if let Some(entry) = self.entries().values_mut().rfind(|entry| is_it(entry)) {
            entry.checked = Some(checked.clone());
        }
        Ok(checked)
    }
}
