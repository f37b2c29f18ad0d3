use runnel_model::names::free_name;
use runnel_model::{Catalog, Direction, Document, EdgeRef, NodeRef, Port, handle, lanes};
use serde_json::{Value, json};

use crate::tree::{self, as_object, list_at};
use crate::{EditError, PortRef, ports_of};

type End<'a> = (NodeRef<'a>, &'a str);

/// The editor's wire check. A file may hold wires that it would refuse, and they are accepted there (SCH-38).
pub(crate) fn connect(document: &mut Document, catalog: &Catalog, from: End<'_>, to: End<'_>) -> Result<(), EditError> {
    if from.0.index == to.0.index {
        return Err(EditError::WiredToItself);
    }
    if let (Some(output), Some(input)) =
        (shown_port(catalog, from, Direction::Output)?, shown_port(catalog, to, Direction::Input)?)
        && !catalog.lanes().compatible(&output.lane, &input.lane)
    {
        let name = |lane: &str| catalog.lanes().lane(lane).map_or(lanes::MIXED, |lane| &lane.name).to_owned();
        let (gives, takes) = (name(&output.lane), name(&input.lane));
        return Err(EditError::LanesDiffer { output: output.name, gives, input: input.name, takes });
    }
    let names = |edge: EdgeRef<'_>, (node, port): End<'_>, side| edge.end(side) == (node.id(), Some(port));
    if document.edges().any(|edge| names(edge, from, Direction::Output) && names(edge, to, Direction::Input)) {
        return Err(EditError::AlreadyWired);
    }
    add(document, from, to);
    Ok(())
}

/// As `connect`, between nodes that are named by their ids.
pub(crate) fn connect_named(
    document: &mut Document,
    catalog: &Catalog,
    from: &PortRef,
    to: &PortRef,
) -> Result<(), EditError> {
    let copy = |port: &PortRef| {
        document.node(&port.node).map(|node| (node.index, node.json.clone())).ok_or(EditError::Gone("node"))
    };
    let (source, target) = (copy(from)?, copy(to)?);
    let [source, target] = [&source, &target].map(|(index, json)| NodeRef { index: *index, json });
    connect(document, catalog, (source, &from.port), (target, &to.port))
}

/// `None` on a placeholder, whose ports nobody can vouch for.
fn shown_port(catalog: &Catalog, (node, id): End<'_>, side: Direction) -> Result<Option<Port>, EditError> {
    if catalog.instance(node).is_none() {
        return Ok(None);
    }
    let shown = ports_of(node, catalog, side).into_iter().find(|entry| entry.exposed && entry.port.id == id);
    let refusal = || EditError::NoSuchPort { node: node.describe(), side, port: id.to_owned() };
    shown.map(|entry| Some(entry.port)).ok_or_else(refusal)
}

pub(crate) fn add(document: &mut Document, (source, output): End<'_>, (target, input): End<'_>) {
    add_like(document, &json!({}), (source.id(), output), (target.id(), input));
}

/// Between nodes that are named by their ids, and with all else that the edge `like` holds.
pub(crate) fn add_like(
    document: &mut Document,
    like: &Value,
    (source, output): (&str, &str),
    (target, input): (&str, &str),
) {
    // Named after its ends, so that wires added in two copies of a file merge without a clash.
    let id = free_name(&format!("{source}.{output}--{target}.{input}"), |id| document.edges().any(|e| e.id() == id));
    let mut edge = like.clone();
    let ends = [
        ("id", id),
        ("source", source.to_owned()),
        ("target", target.to_owned()),
        ("sourceHandle", handle(source, Direction::Output, output)),
        ("targetHandle", handle(target, Direction::Input, input)),
    ];
    as_object(&mut edge).extend(ends.map(|(key, value)| (key.to_owned(), value.into())));
    list_at(document.map_mut(), "edges").push(edge);
}

pub(crate) fn retain(document: &mut Document, keep: impl Fn(EdgeRef<'_>) -> bool) {
    tree::retain(document.map_mut().get_mut("edges"), |index, json| keep(EdgeRef { index, json }));
}

/// Moves one end of each chosen edge to another port of the same node.
pub(crate) fn repoint(document: &mut Document, side: Direction, port: &str, chosen: impl Fn(EdgeRef<'_>) -> bool) {
    let key = if side == Direction::Output { "sourceHandle" } else { "targetHandle" };
    let moved = document.edges().filter(|edge| chosen(*edge));
    let handles: Vec<_> = moved.map(|edge| (edge.index, handle(edge.end(side).0, side, port))).collect();
    for (index, handle) in handles {
        as_object(&mut list_at(document.map_mut(), "edges")[index]).insert(key.to_owned(), handle.into());
    }
}
