//! The node type files that stand beside a workflow.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use runnel_model::value::text;
use runnel_model::{Catalog, Document};
use serde_json::Value;

use crate::text::{Source, Syntax};
use crate::{Cause, ReadError, write_atomically};

pub(super) const PREFIX: &str = "flowdrop_node_type.flowdrop_node_type.";

pub(super) fn used_ids(document: &Document) -> HashSet<&str> {
    document.nodes().filter_map(|node| node.node_type_id()).collect()
}

/// Those of the node types that came with a workflow that its nodes use.
pub fn used_node_types(document: &Document) -> Vec<Value> {
    let used = used_ids(document);
    document.node_types().iter().filter(|node_type| used.contains(text(&node_type["id"]))).cloned().collect()
}

/// Each node type file in the folder of `workflow`, with the id in its name; sorted.
fn files_beside(workflow: &Path) -> Vec<(String, PathBuf)> {
    let folder = workflow.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let named = |path: PathBuf| {
        let (prefix, id) = path.file_stem()?.to_str()?.split_at_checked(PREFIX.len())?;
        let matches = prefix.eq_ignore_ascii_case(PREFIX) && Syntax::of_extension(&path) == Some(Syntax::Yaml);
        matches.then(|| (id.to_owned(), path.clone()))
    };
    let mut files: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| named(entry.path())).collect();
    files.sort();
    files
}

/// Adds the types that the workflow uses, and those that replace one of ours, so that a node added later means here
/// what it will mean when the file is next opened. One that is inside the workflow already wins.
pub(super) fn attach_those_beside(
    document: &mut Document,
    workflow: &Path,
    catalog: &Catalog,
) -> Result<(), ReadError> {
    let used = used_ids(document);
    let mut attached = document.node_types().to_vec();
    for (id, path) in files_beside(workflow) {
        let is_used = used.contains(id.as_str());
        if !(is_used || catalog.node_type(&id).is_some()) || attached.iter().any(|known| known["id"] == id) {
            continue;
        }
        match read(&path, &id) {
            Ok(node_type) => attached.push(node_type),
            Err(error) if is_used => return Err(error),
            Err(_) => {}
        }
    }
    if attached.len() > document.node_types().len() {
        document.set_extension(Document::NODE_TYPES, attached.into());
    }
    Ok(())
}

fn read(path: &Path, id: &str) -> Result<Value, ReadError> {
    let source = Source::read(path)?;
    if source.value()["id"] != id {
        let cause = Cause::Shape(format!("a node type file of this name must have the id \"{id}\""));
        return Err(source.fault(&["id"], cause).in_file(path));
    }
    Ok(source.value().clone())
}

/// Splits node types into the files to write beside `workflow`, and those that cannot stand there.
pub(super) fn place_beside(node_types: Vec<Value>, workflow: &Path) -> (Vec<(PathBuf, Value)>, Vec<Value>) {
    let existing = files_beside(workflow);
    let (mut files, mut displaced) = (Vec::new(), Vec::new());
    for node_type in node_types {
        let id = text(&node_type["id"]);
        // The id comes from a file, and must not steer where we write.
        let is_safe = id.len() <= 200 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        match existing.iter().find(|(known, _)| known == id) {
            Some((_, path)) if read(path, id).is_ok_and(|there| there == node_type) => {}
            None if is_safe => files.push((workflow.with_file_name(format!("{PREFIX}{id}.yml")), node_type)),
            _ => displaced.push(node_type),
        }
    }
    (files, displaced)
}

pub(super) fn write_files(files: &[(PathBuf, Value)]) -> io::Result<()> {
    files.iter().try_for_each(|(path, node_type)| write_atomically(path, Syntax::Yaml.render(node_type).as_bytes()))
}
