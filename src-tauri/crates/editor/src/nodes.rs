use std::collections::HashSet;

use runnel_model::names::first_free;
use runnel_model::value::{items, text};
use runnel_model::{Catalog, Direction, Document, NodeRef, reserved};
use serde_json::{Value, json};

use crate::tree::{Object, config_mut, data_mut, list_at, node_mut, object_at, put, retain};
use crate::{EditError, Keys, Point, interface, wires};

/// An id that a leftover wire or entry still names would hand that to a new node, so it counts too.
pub(crate) fn ids_in_use(document: &Document) -> impl Iterator<Item = &str> {
    let ends = document.edges().flat_map(|edge| [edge.source(), edge.target()]);
    let bound = Direction::BOTH.into_iter().flat_map(|side| document.interface(side).map(|entry| entry.node_id()));
    document.nodes().map(|node| node.id()).chain(ends).chain(bound)
}

pub(crate) fn free_title(document: &Document, wanted: &str) -> String {
    let taken: HashSet<_> = document.nodes().map(|node| node.title()).collect();
    let numbered = |number| if number == 1 { wanted.to_owned() } else { format!("{wanted} {number}") };
    first_free(numbered, |title| taken.contains(title))
}

/// Gives the new node's index.
pub(crate) fn add(document: &mut Document, catalog: &Catalog, node_type: &str, at: Point) -> Result<usize, EditError> {
    let definition = catalog.definition(node_type).ok_or_else(|| EditError::UnknownNodeType(node_type.to_owned()))?;
    let metadata = &definition.metadata;

    let taken: HashSet<&str> = ids_in_use(document).collect();
    // A hyphen could make a handle's marker part of the id (EDGE-1).
    let stem = node_type.replace('-', "_");
    let id = first_free(|number| format!("{stem}.{number}"), |id| taken.contains(id));
    let label = free_title(document, &metadata.name);
    // Other defaults stay with the node type, but FlowDrop's editor draws these ports from the node's own config.
    let is_port_list = |key: &str, value: &Value| reserved::CONFIG_ONLY.contains(&key) && !items(value).is_empty();
    let config: Object = metadata.config.clone().into_iter().filter(|(key, value)| is_port_list(key, value)).collect();

    list_at(document.map_mut(), "nodes").push(json!({
        "id": id,
        "position": at,
        "data": {"label": label, "config": config, "metadata": {"node_type_id": node_type}},
    }));
    Ok(document.nodes().len() - 1)
}

pub(crate) fn move_to(document: &mut Document, node: NodeRef<'_>, to: Point) {
    let position = object_at(node_mut(document, node), "position");
    position.insert("x".to_owned(), to.x.into());
    position.insert("y".to_owned(), to.y.into());
}

/// Changes whichever of its two names the node shows.
pub(crate) fn rename(document: &mut Document, node: NodeRef<'_>, title: &str) {
    if text(&node.raw_config()[reserved::TITLE]).trim().is_empty() {
        data_mut(document, node).insert("label".to_owned(), title.into());
    } else {
        config_mut(document, node).insert(reserved::TITLE.to_owned(), title.into());
    }
}

pub(crate) fn configure(
    document: &mut Document,
    catalog: &Catalog,
    node: NodeRef<'_>,
    key: &str,
    value: Option<Value>,
) {
    // An emptied text is stored only where it has a default to override.
    let default = catalog.instance(node).and_then(|instance| instance.definition.metadata.config.get(key));
    let value = value.filter(|value| value != "" || default.is_some_and(|default| default != ""));
    if value.is_some() || node.config().contains_key(key) {
        put(config_mut(document, node), key, value);
    }
}

/// What refers to a removed node goes with it, unless a twin with the same id remains.
pub(crate) fn remove(document: &mut Document, keys: &Keys, nodes: &[String], edges: &[String]) {
    let edges: HashSet<&String> = edges.iter().collect();
    wires::retain(document, |edge| !edges.contains(&keys.edges[edge.index]));

    let mut orphaned: HashSet<&str> = nodes.iter().map(String::as_str).collect();
    retain(document.map_mut().get_mut("nodes"), |index, _| !orphaned.contains(keys.nodes[index].as_str()));
    for node in document.nodes().filter(|node| !node.id().is_empty()) {
        orphaned.remove(node.id());
    }
    wires::retain(document, |edge| !orphaned.contains(edge.source()) && !orphaned.contains(edge.target()));
    for side in Direction::BOTH {
        interface::retain(document, side, |_, entry| entry.is_draft() || !orphaned.contains(entry.node_id()));
    }
}
