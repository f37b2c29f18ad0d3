//! Puts another node type in a node's place, above all in that of a placeholder.

use runnel_model::value::items;
use runnel_model::{Catalog, Direction, Document, DynamicPort, NodeRef, lanes, reserved};
use serde_json::{Value, json};

use crate::port_lists::dynamic_port;
use crate::tree::{Object, config_mut, data_mut, object_at};
use crate::{EditError, find_port, ports, ports_of};

/// The node keeps its id, and each port in use: as the new type's own port, shown if need be, or as a dynamic one.
/// A wire that finds neither stays, for the validator to point out.
pub(crate) fn replace_type(
    document: &mut Document,
    before: &Document,
    catalog: &Catalog,
    node: NodeRef<'_>,
    node_type: &str,
) -> Result<(), EditError> {
    let definition = catalog.definition(node_type).ok_or_else(|| EditError::UnknownNodeType(node_type.to_owned()))?;
    // How the old type was drawn, and which of its ports showed, mean nothing to the new one.
    let carries_over = |key: &str| {
        definition.metadata.config_properties().contains_key(key)
            && ![reserved::VISUAL_TYPE, reserved::PORTS].contains(&key)
    };
    let (mut kept, left): (Object, Object) = node.config().clone().into_iter().partition(|(key, _)| carries_over(key));
    // A model chooses a tool by its description, which would otherwise become the stand-in's.
    let missing =
        node.node_type_id().filter(|id| catalog.definition(id).is_none()).and_then(|id| catalog.node_type(id));
    if let Some(tool) = missing.filter(|old| old.tool_exposed && !old.description.is_empty()) {
        kept.entry(reserved::DESCRIPTION).or_insert_with(|| tool.description.as_str().into());
    }
    let data = data_mut(document, node);
    data.insert("config".to_owned(), kept.into());
    data.insert("metadata".to_owned(), json!({"node_type_id": node_type}));
    let swap = object_at(object_at(data, "extensions"), "swap");
    swap.insert("previousNodeTypeId".to_owned(), node.node_type_id().into());
    swap.insert("previousConfig".to_owned(), left.into());

    for side in Direction::BOTH {
        let old_ports = ports_of(node, catalog, side);
        let wired = before.edges().map(|edge| edge.end(side));
        let bound = before.manifest(side).map(|entry| (entry.node_id(), Some(entry.port())));
        for name in wired.chain(bound).filter_map(|(id, port)| port.filter(|_| id == node.id())) {
            let lane = find_port(&old_ports, name).map_or(lanes::MIXED, |old| &old.port.lane);
            keep_port(document, catalog, node.index, side, name, lane);
        }
    }
    Ok(())
}

fn keep_port(document: &mut Document, catalog: &Catalog, index: usize, side: Direction, name: &str, lane: &str) {
    let json = document.json()["nodes"][index].clone();
    let node = NodeRef { index, json: &json };
    let Some(instance) = catalog.instance(node) else { return };
    let list = DynamicPort::key(side);
    match find_port(&instance.ports(side), name) {
        Some(found) if !found.exposed => ports::set_exposure(document, catalog, node, side, name, true),
        None if instance.definition.is_configurable(list)
            && DynamicPort::is_well_formed(name)
            && !reserved::is_reserved_port_name(name) =>
        {
            let lane = if catalog.lanes().pickable().any(|known| known.id == lane) { lane } else { lanes::MIXED };
            let rows = [items(instance.setting(list)), &[dynamic_port(name, lane)]].concat();
            config_mut(document, node).insert(list.to_owned(), Value::Array(rows));
        }
        _ => {}
    }
}
