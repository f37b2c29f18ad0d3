use runnel_editor::Keys;
use runnel_model::{Catalog, Document};
use runnel_store::Connection;
use runnel_store::library::SqlResult;
use runnel_store::library::{self, WorkflowRow};

use super::views::{LibraryEntry, Sketch, SketchNode};
use super::{WorkflowError, canvas, looks};
use crate::{Error, Service};

const NEW_NAME: &str = "Untitled workflow";

const MOST_SKETCHED: usize = 80;

/// Lower-case letters, digits and underscores, as an id must be (STORE-3).
pub(super) fn slug(text: &str) -> String {
    let slug = runnel_model::names::slug(text, "_");
    if slug.is_empty() { "workflow".to_owned() } else { slug }
}

/// An id like `wanted` that no workflow has.
pub(super) fn free_id(tx: &Connection, wanted: &str) -> SqlResult<String> {
    let stem = slug(wanted);
    let (mut id, mut number) = (stem.clone(), 1);
    while library::is_id_taken(tx, &id)? {
        number += 1;
        id = format!("{stem}_{number}");
    }
    Ok(id)
}

impl Service {
    pub fn list_workflows(&self) -> Result<Vec<LibraryEntry>, Error> {
        self.entries_of(self.store.read(library::workflows)?)
    }

    /// Last deleted first. An entry's time is that of its deletion.
    pub fn list_deleted_workflows(&self) -> Result<Vec<LibraryEntry>, Error> {
        self.entries_of(self.store.read(library::deleted_workflows)?)
    }

    fn entries_of(&self, rows: Vec<WorkflowRow>) -> Result<Vec<LibraryEntry>, Error> {
        let catalog = self.catalog()?;
        let entry = |WorkflowRow { id, draft, unsaved, changed_at, path }| {
            let document = Document::from_json(draft)?;
            Some(LibraryEntry { path, unsaved, changed_at: changed_at as f64, ..entry_of(id, &document, &catalog) })
        };
        Ok(rows.into_iter().filter_map(entry).collect())
    }

    /// Gives its id.
    pub fn create_workflow(&self) -> Result<String, Error> {
        self.add_to_library(Document::new(&slug(NEW_NAME), NEW_NAME))
    }

    /// The copy has the draft, and none of the original's history, file or grants.
    pub fn duplicate_workflow(&self, id: &str) -> Result<String, Error> {
        let mut document = self.draft_document(id)?;
        let name = format!("{} (copy)", display_name(&document).chars().take(240).collect::<String>());
        document.map_mut().insert("name".to_owned(), name.into());
        self.add_to_library(document)
    }

    /// A deleted workflow keeps all that it had, and a linked file is never touched.
    pub fn set_workflow_deleted(&self, id: &str, deleted: bool) -> Result<(), Error> {
        let owned = id.to_owned();
        let found = self.store.write(move |tx| library::set_deleted(tx, &owned, deleted))?;
        if found { Ok(()) } else { Err(WorkflowError::NotFound(id.to_owned()).into()) }
    }

    /// The document takes the id that it gets in the library.
    pub(crate) fn add_to_library(&self, mut document: Document) -> Result<String, Error> {
        Ok(self.store.write(move |tx| {
            let id = free_id(tx, document.id())?;
            document.map_mut().insert("id".to_owned(), id.as_str().into());
            library::create_workflow(tx, &id, document.json())?;
            SqlResult::<_>::Ok(id)
        })?)
    }
}

/// A file may hold no name.
pub(crate) fn display_name(document: &Document) -> &str {
    [document.name(), document.id()].into_iter().find(|name| !name.is_empty()).unwrap_or(NEW_NAME)
}

pub(super) fn entry_of(id: String, document: &Document, catalog: &Catalog) -> LibraryEntry {
    let catalog = catalog.for_document(document);
    let steps: Vec<_> = document.nodes().filter(|node| !looks::is_note(*node, &catalog)).collect();
    let sketched = &steps[..steps.len().min(MOST_SKETCHED)];
    let keys = Keys::of(document);
    let place = |id: &str| Some(sketched.binary_search_by_key(&keys.node_index(id)?, |node| node.index).ok()? as u32);
    let mut wires: Vec<_> =
        document.edges().filter_map(|edge| place(edge.source()).zip(place(edge.target()))).collect();
    wires.sort_unstable();
    wires.dedup();
    let nodes =
        sketched.iter().map(|node| SketchNode { at: canvas::position(*node), look: looks::of_node(*node, &catalog) });
    LibraryEntry {
        id,
        name: display_name(document).to_owned(),
        description: document.description().to_owned(),
        path: None,
        unsaved: false,
        changed_at: 0.0,
        node_count: steps.len() as u32,
        sketch: Sketch { nodes: nodes.collect(), wires },
    }
}
