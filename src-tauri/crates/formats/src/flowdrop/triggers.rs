//! The trigger files that stand beside a workflow: one for each `trigger` node, which holds no settings itself.

use std::path::{Path, PathBuf};

use runnel_model::Document;
use runnel_model::value::{items, text};
use serde_json::Value;

use crate::ReadError;
use crate::text::Source;

const PREFIX: &str = "flowdrop_trigger.trigger_config.";

/// `None` where a name made of the two ids would not be a plain file's.
fn path_of(workflow: &Path, workflow_id: &str, node_id: &str) -> Option<PathBuf> {
    let id = format!("{workflow_id}__{}", node_id.replace('.', "_"));
    let is_safe = id.len() <= 200 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    is_safe.then(|| workflow.with_file_name(format!("{PREFIX}{id}.yml")))
}

/// One that is inside the workflow already wins.
pub(super) fn attach_those_beside(document: &mut Document, workflow: &Path) -> Result<(), ReadError> {
    let inside = items(document.extension(Document::TRIGGERS));
    let mut attached = inside.to_vec();
    for node in document.nodes().filter(|node| node.node_type_id().is_some_and(|id| id.contains("trigger"))) {
        let path = path_of(workflow, document.id(), node.id()).filter(|path| path.is_file());
        if let Some(path) = path.filter(|_| inside.iter().all(|known| known["node_id"] != node.id())) {
            attached.extend(Some(Source::read(&path)?.value().clone()).filter(|record| record["node_id"] == node.id()));
        }
    }
    if attached.len() > inside.len() {
        document.set_extension(Document::TRIGGERS, attached.into());
    }
    Ok(())
}

/// The files to write beside `workflow`, and the records that stay inside it because another file is in their place.
pub(super) fn place_beside(document: &Document, workflow: &Path) -> (Vec<(PathBuf, Value)>, Vec<Value>) {
    let (mut files, mut displaced) = (Vec::new(), Vec::new());
    for record in items(document.extension(Document::TRIGGERS)) {
        match path_of(workflow, document.id(), text(&record["node_id"])) {
            Some(path) if !path.exists() => files.push((path, record.clone())),
            Some(path) if Source::read(&path).is_ok_and(|there| there.value() == record) => {}
            _ => displaced.push(record.clone()),
        }
    }
    (files, displaced)
}

pub(super) fn embed(document: &mut Document, records: Vec<Value>) {
    if records.is_empty() {
        document.take_extension(Document::TRIGGERS);
    } else {
        document.set_extension(Document::TRIGGERS, records.into());
    }
}
