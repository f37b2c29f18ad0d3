use runnel_model::{
    Catalog, Direction, Document, InstancePort, NodeRef, PortOrigin, branch, placeholder_ports, reserved,
};
use serde_json::{Value, json};

use crate::tree::{as_object, config_mut, list_at, object_at, put};

/// Every port on one side of a node, whether or not Runnel can run it.
pub fn ports_of(node: NodeRef<'_>, catalog: &Catalog, side: Direction) -> Vec<InstancePort> {
    if let Some(instance) = catalog.instance(node) {
        return instance.ports(side);
    }
    let node_type = node.node_type_id().and_then(|id| catalog.node_type(id));
    let ports = placeholder_ports(node, node_type, side).into_iter();
    ports.map(|port| InstancePort { exposed: port.exposed_by_default, port, origin: PortOrigin::Declared }).collect()
}

/// The port that a wire means by `name`. A branch answers to its name in any case (BR-1).
pub fn find_port<'a>(ports: &'a [InstancePort], name: &str) -> Option<&'a InstancePort> {
    let as_branch = |entry: &&InstancePort| entry.origin == PortOrigin::Branch && branch::same(&entry.port.id, name);
    ports.iter().find(|entry| entry.port.id == name).or_else(|| ports.iter().find(as_branch))
}

/// Stores only a choice that differs from the default (EXPO-4), and keeps an entry that fixes an order (EXPO-2).
pub(crate) fn set_exposure(
    document: &mut Document,
    catalog: &Catalog,
    node: NodeRef<'_>,
    side: Direction,
    port: &str,
    exposed: bool,
) {
    let declared = catalog.instance(node).and_then(|instance| instance.definition.metadata.port(side, port));
    let choice = declared.is_none_or(|declared| declared.exposed_by_default != exposed).then_some(exposed);
    if choice == node.exposure_override(side, port) {
        return;
    }
    let config = config_mut(document, node);
    let sides = object_at(config, reserved::PORTS);
    let entries = list_at(sides, side.plural());
    let lists_an_order = entries.iter().any(|entry| entry.get("exposed").is_none());
    let index = entries.iter().position(|entry| entry["id"] == port).unwrap_or_else(|| {
        entries.push(json!({"id": port}));
        entries.len() - 1
    });
    let entry = as_object(&mut entries[index]);
    put(entry, "exposed", choice.map(Value::Bool));
    if entry.len() == 1 && !lists_an_order {
        entries.retain(|entry| entry["id"] != port);
    }
    if entries.is_empty() {
        sides.shift_remove(side.plural());
    }
    if sides.is_empty() {
        config.shift_remove(reserved::PORTS);
    }
}
