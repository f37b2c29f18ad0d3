//! Reading saved workflows.

use runnel_compiler::interface::Contract;
use runnel_model::value::{entries, excerpt, items};
use runnel_model::{Catalog, Direction, Document};
use runnel_store::library::{self, SavedRow};
use serde_json::{Map, Value, json};

use super::catalog::with_both_ids;
use super::{Page, Window};
use crate::{Error, Result, Service};

/// Every workflow is the one user's (STORE-14).
const OWNER: u32 = 1;

#[derive(Debug, Clone, Default)]
pub struct WorkflowFilter<'a> {
    /// A part of the name, in any case (STORE-15).
    pub search: &'a str,
    /// It must have each.
    pub tags: Vec<&'a str>,
    /// `name` or `created`. Otherwise the last changed comes first.
    pub sort: &'a str,
    /// `asc` or `desc`.
    pub order: &'a str,
}

/// A workflow's stored contract, which is only put together when it is asked for (META-7).
pub struct SchemaDocument {
    pub version: String,
    document: Document,
}

fn lower(text: &str) -> String {
    // By character, so that a final sigma is no different from any other.
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

impl Service {
    pub(super) fn newest_version(&self, id: &str) -> Result<(SavedRow, Document)> {
        let found = self.store.read(|db| -> Result<_> {
            let Some(row) = library::saved_rows(db, Some(id))?.pop() else { return Ok(None) };
            Ok(library::version(db, id, row.number)?.and_then(Document::from_json).map(|document| (row, document)))
        })?;
        found.ok_or_else(|| not_saved(id))
    }

    pub fn workflow_object(&self, id: &str) -> Result<Value> {
        let (row, document) = self.newest_version(id)?;
        Ok(object(&row, document, &self.catalog()?))
    }

    pub fn workflow_objects(&self, filter: &WorkflowFilter<'_>, window: Window) -> Result<Page> {
        let (catalog, term) = (self.catalog()?, lower(filter.search));
        self.store.read(|db| {
            let mut rows = library::saved_rows(db, None)?;
            let has_tags = |row: &SavedRow| filter.tags.iter().all(|tag| items(&row.tags).iter().any(|own| own == tag));
            rows.retain(|row| lower(&row.name).contains(&term) && has_tags(row));
            match filter.sort {
                "name" => rows.sort_by_cached_key(|row| lower(&row.name)),
                "created" | "created_at" => rows.sort_by_key(|row| -row.created_at),
                _ => {}
            }
            if filter.order == if filter.sort == "name" { "desc" } else { "asc" } {
                rows.reverse();
            }
            window.cut(rows, |row| {
                let document = library::version(db, &row.id, row.number)?.and_then(Document::from_json);
                Ok(object(&row, document.unwrap_or_else(|| Document::new(&row.id, &row.name)), &catalog))
            })
        })
    }

    pub fn workflow_schema(&self, id: &str) -> Result<SchemaDocument> {
        let (_, document) = self.newest_version(id)?;
        Ok(SchemaDocument { version: Contract::stored(&document).version_text(), document })
    }
}

impl SchemaDocument {
    /// META-4. Annotations come from the live node types.
    pub fn assemble(&self, service: &Service, annotated: bool) -> Result<Value> {
        let (contract, catalog) = (Contract::stored(&self.document), annotated.then(|| service.catalog()).transpose()?);
        let [inputs, outputs] = Direction::BOTH.map(|side| {
            let mut schema = contract.schema(side).clone();
            for described in catalog.iter().flat_map(|catalog| contract.describe(&self.document, catalog, side)) {
                let fragment =
                    schema.get_mut("properties").and_then(|all| all.get_mut(&described.name)?.as_object_mut());
                fragment.into_iter().for_each(|fragment| fragment.extend(described.annotations.clone()));
            }
            schema
        });
        Ok(json!({"schema_version": self.version, "parameter_schema": inputs, "output_schema": outputs}))
    }
}

/// The one serialiser (STORE-14).
fn object(row: &SavedRow, mut document: Document, catalog: &Catalog) -> Value {
    let (interface, own) = (interface(&document, catalog), catalog.for_document(&document).into_owned());
    own.enrich(&mut document);
    for node in document.nodes_mut().filter(|node| node["data"]["metadata"]["executor_plugin"].is_string()) {
        with_both_ids(&mut node["data"]["metadata"]);
    }
    // It has a route of its own, and is never the client's to send back.
    document.take_extension(Document::CONTRACT);
    let stored = document.json();
    let mut object = json!({
        "id": row.id,
        "name": document.name(),
        "description": document.description(),
        "nodes": items(&stored["nodes"]),
        "edges": items(&stored["edges"]),
        "metadata": entries(&stored["metadata"]),
    });
    if !interface.is_empty() {
        object["interface"] = interface.into();
    }
    object["created"] = (row.created_at / 1000).into();
    object["changed"] = (row.changed_at / 1000).into();
    object["uid"] = OWNER.into();
    object
}

/// MAN-20, MAN-21. It has the author's words only, so that saving it back changes nothing.
fn interface(document: &Document, catalog: &Catalog) -> Map<String, Value> {
    let contract = Contract::stored(document);
    let side = |side: Direction| {
        let declared = document.manifest(side).filter(|entry| entry.is_complete());
        let entries = declared.zip(contract.describe(document, catalog, side)).map(|(entry, described)| {
            let mut published = json!({"id": entry.name()});
            if side == Direction::Input {
                // Older contracts hold the description that their manifest lacks.
                let inherited =
                    contract.fragment(side, entry.name()).get("description").map(|words| ("description", words));
                for (keyword, value) in inherited.into_iter().chain(entry.annotations()) {
                    published[if keyword == "title" { "name" } else { keyword }] = value.clone();
                }
                published["required"] = described.required.into();
            }
            published["dataType"] = described.lane.into();
            published["schema"] = described.schema;
            published["bindings"] = json!([{"nodeId": entry.node_id(), "portId": entry.port()}]);
            published
        });
        Some((side.plural().to_owned(), entries.collect::<Value>())).filter(|(_, entries)| !items(entries).is_empty())
    };
    Direction::BOTH.into_iter().filter_map(side).collect()
}

pub(super) fn not_saved(id: &str) -> Error {
    Error::NotFound(format!("saved workflow \"{}\"", excerpt(id)))
}
