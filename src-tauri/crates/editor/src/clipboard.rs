//! Nodes as JSON text, to be pasted into this workflow or another. The text is itself a workflow file.

use std::collections::{HashMap, HashSet};

use runnel_model::names::first_free;
use runnel_model::value::text;
use runnel_model::{Direction, Document, NodeRef};
use serde_json::{Value, json};

use crate::tree::{as_object, list_at, object_at};
use crate::{EditError, Keys, Point, nodes, wires};

/// These nodes as a workflow of their own: with the wires between them, and the node types that came with them.
pub fn excerpt_of(document: &Document, keys: &[String]) -> Document {
    let all = Keys::of(document);
    let mut chosen: Vec<_> = keys.iter().filter_map(|key| all.find_node(document, key)).collect();
    chosen.sort_by_key(|node| node.index);
    chosen.dedup_by_key(|node| node.index);
    let ids: HashSet<_> = keys.iter().map(String::as_str).filter(|key| all.node_index(key).is_some()).collect();
    let edges = document.edges().filter(|edge| ids.contains(edge.source()) && ids.contains(edge.target()));
    let is_used = |record: &&Value| chosen.iter().any(|node| node.node_type_id() == record["id"].as_str());
    let node_types: Vec<_> = document.node_types().iter().filter(is_used).cloned().collect();

    let mut excerpt = Document::new(document.id(), document.name());
    excerpt.map_mut().insert("nodes".to_owned(), chosen.iter().map(|node| node.json.clone()).collect());
    excerpt.map_mut().insert("edges".to_owned(), edges.map(|edge| edge.json.clone()).collect());
    if !node_types.is_empty() {
        excerpt.set_extension(Document::NODE_TYPES, node_types.into());
    }
    excerpt
}

/// The nodes keep their places among themselves, with their top left corner at `at`. Ids that are taken are replaced.
pub(crate) fn paste(document: &mut Document, written: &str, at: Point) -> Result<(), EditError> {
    let pasted: Document =
        serde_json::from_str(written.trim_start_matches('\u{feff}')).map_err(|_| EditError::NothingToPaste)?;
    let arrivals: Vec<_> = pasted.nodes().filter(|node| node.json.is_object()).collect();
    if arrivals.is_empty() {
        return Err(EditError::NothingToPaste);
    }
    let places = || arrivals.iter().filter_map(|node| node.position());
    let corner = places().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap_or_default();

    let mut taken: HashSet<String> = nodes::ids_in_use(document).map(str::to_owned).collect();
    let mut new_ids = HashMap::new();
    for node in &arrivals {
        let id = free_id(*node, &taken);
        let (x, y) = node.position().unwrap_or(corner);
        let moved = |origin: i32, offset: f64| origin.saturating_add(offset.round() as i32);
        let mut json = node.json.clone();
        let object = as_object(&mut json);
        object.insert("id".to_owned(), id.as_str().into());
        object.insert("position".to_owned(), json!({"x": moved(at.x, x - corner.0), "y": moved(at.y, y - corner.1)}));
        // FlowDrop's editor repeats the id here.
        object_at(object, "data").shift_remove("nodeId");
        list_at(document.map_mut(), "nodes").push(json);

        let added = document.json()["nodes"][document.nodes().len() - 1].clone();
        let added = NodeRef { index: document.nodes().len() - 1, json: &added };
        if document.nodes().any(|other| other.index != added.index && other.title() == added.title()) {
            let title = nodes::free_title(document, without_number(added.title(), ' '));
            nodes::rename(document, added, &title);
        }
        new_ids.entry(node.id()).or_insert_with(|| id.clone());
        taken.insert(id);
    }

    for edge in pasted.edges() {
        let end = |side| Some((new_ids.get(edge.end(side).0)?.as_str(), edge.end(side).1?));
        if let Some((from, to)) = end(Direction::Output).zip(end(Direction::Input)) {
            wires::add_like(document, edge.json, from, to);
        }
    }

    let known = |record: &&Value| document.node_types().iter().any(|own| own["id"] == record["id"]);
    let brought: Vec<_> = pasted.node_types().iter().filter(|record| !known(record)).cloned().collect();
    // One that this workflow's nodes already use would change under them.
    let is_new = |record: &Value| {
        let own = document.nodes().take(document.nodes().len() - arrivals.len());
        own.filter_map(NodeRef::node_type_id).all(|id| id != text(&record["id"]))
    };
    let brought: Vec<_> = brought.into_iter().filter(is_new).collect();
    if !brought.is_empty() {
        document.set_extension(Document::NODE_TYPES, [document.node_types(), &brought].concat().into());
    }
    Ok(())
}

fn free_id(node: NodeRef<'_>, taken: &HashSet<String>) -> String {
    if !node.id().is_empty() && !taken.contains(node.id()) {
        return node.id().to_owned();
    }
    let stem = if node.id().is_empty() { node.node_type_id().unwrap_or("node") } else { node.id() };
    first_free(|number| format!("{}.{number}", without_number(stem, '.')), |id| taken.contains(id))
}

fn without_number(name: &str, separator: char) -> &str {
    let is_number = |tail: &str| tail.parse::<u16>().is_ok_and(|number| number < 1000);
    name.rsplit_once(separator).filter(|(_, tail)| is_number(tail)).map_or(name, |(stem, _)| stem)
}
