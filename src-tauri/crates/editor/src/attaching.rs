//! Wiring a node whose port the user did not pick: one found from a dropped wire, or one dropped on a wire.

use runnel_model::names::free_name;
use runnel_model::value::items;
use runnel_model::{
    Catalog, Direction, Document, DynamicPort, Instance, InstancePort, NodeRef, PortOrigin, lanes, reserved,
};
use serde_json::{Value, json};

use crate::port_lists::dynamic_port;
use crate::tree::config_mut;
use crate::{EditError, PortRef, find_port, ports, ports_of, wires};

/// How well a node takes a wire. The better comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    SameLane,
    /// It has no such port yet, and is given a dynamic one.
    NewPort,
    Compatible,
}

/// The end of a wire that is known, for which a port on another node is sought.
#[derive(Debug, Clone)]
pub struct LooseEnd {
    side: Direction,
    port: PortRef,
    lane: String,
}

impl LooseEnd {
    pub fn at(document: &Document, catalog: &Catalog, side: Direction, port: &PortRef) -> Result<Self, EditError> {
        let ports = ports_of(document.node(&port.node).ok_or(EditError::Gone("node"))?, catalog, side);
        let lane = find_port(&ports, &port.port).map_or(lanes::MIXED, |found| &found.port.lane).to_owned();
        Ok(Self { side, port: port.clone(), lane })
    }

    /// `None` if a new node of this type could not take the wire.
    pub fn fit_of(&self, catalog: &Catalog, node_type: &str) -> Option<Fit> {
        let json = json!({"data": {"metadata": {"node_type_id": node_type}}});
        let instance = catalog.instance(NodeRef { index: 0, json: &json })?;
        match self.best_port(instance, |_| false) {
            Some(found) if found.port.lane == self.lane => Some(Fit::SameLane),
            Some(_) => Some(Fit::Compatible),
            None => self.gets_new_port(instance).then_some(Fit::NewPort),
        }
    }

    fn wanted_side(&self) -> Direction {
        if self.side == Direction::Output { Direction::Input } else { Direction::Output }
    }

    /// Any value may trigger a node, but a wire that carries one is meant for a port that takes it.
    fn best_port(&self, instance: Instance<'_>, is_wired: impl Fn(&str) -> bool) -> Option<InstancePort> {
        let side = self.wanted_side();
        let fits = |entry: &InstancePort| {
            let lane = entry.port.lane.as_str();
            let (output, input) = if side == Direction::Input { (&*self.lane, lane) } else { (lane, &*self.lane) };
            // A node's tool port is hidden until it is used.
            (entry.exposed || lane == lanes::TOOL)
                && ![reserved::ERROR, reserved::LOOP_BACK].contains(&entry.port.id.as_str())
                && lanes::is_control(lane) == lanes::is_control(&self.lane)
                && instance.lanes.compatible(output, input)
        };
        let ports = if instance.definition.is_executable() { instance.ports(side) } else { Vec::new() };
        ports.into_iter().filter(fits).min_by_key(|InstancePort { port, origin, .. }| {
            let is_taken = side == Direction::Input && is_wired(&port.id);
            (is_taken, *origin != PortOrigin::Branch, !port.required, port.lane != self.lane)
        })
    }

    fn gets_new_port(&self, instance: Instance<'_>) -> bool {
        !lanes::is_control(&self.lane) && instance.definition.is_configurable(DynamicPort::key(self.wanted_side()))
    }

    /// Wires the document's node at `index` to this end.
    pub(crate) fn attach(&self, document: &mut Document, catalog: &Catalog, index: usize) -> Result<(), EditError> {
        let (json, side) = (document.json()["nodes"][index].clone(), self.wanted_side());
        let node = NodeRef { index, json: &json };
        let unfit = || EditError::NoFittingPort { node: node.describe(), side, port: self.port.port.clone() };
        let instance = catalog.instance(node).ok_or_else(unfit)?;
        let is_wired = |port: &str| document.edges().any(|edge| edge.end(side) == (node.id(), Some(port)));
        let name = match self.best_port(instance, is_wired) {
            Some(InstancePort { port, exposed, .. }) => {
                if !exposed {
                    ports::set_exposure(document, catalog, node, side, &port.id, true);
                }
                port.id
            }
            None if self.gets_new_port(instance) => self.add_port(document, instance),
            None => return Err(unfit()),
        };
        let own = PortRef { node: node.id().to_owned(), port: name };
        let (from, to) = if side == Direction::Input { (&self.port, &own) } else { (&own, &self.port) };
        wires::connect_named(document, catalog, from, to)
    }

    /// It is named after the port at the wire's other end, where that name will do.
    fn add_port(&self, document: &mut Document, instance: Instance<'_>) -> String {
        let other = self.port.port.as_str();
        let is_usable = DynamicPort::is_well_formed(other) && !reserved::is_reserved_port_name(other);
        let ports = Direction::BOTH.map(|side| instance.ports(side)).concat();
        let name = free_name(if is_usable { other } else { "value" }, |name| find_port(&ports, name).is_some());
        let is_pickable = instance.lanes.pickable().any(|lane| lane.id == self.lane);
        let row = dynamic_port(&name, if is_pickable { &self.lane } else { lanes::MIXED });
        let key = DynamicPort::key(self.wanted_side());
        let rows = [items(instance.setting(key)), &[row]].concat();
        config_mut(document, instance.node).insert(key.to_owned(), Value::Array(rows));
        name
    }
}

/// The wire at index `edge` gives way to two that pass through the node at `index`.
pub(crate) fn insert(document: &mut Document, catalog: &Catalog, index: usize, edge: usize) -> Result<(), EditError> {
    let wire = document.edges().nth(edge).ok_or(EditError::Gone("wire"))?;
    let [target, source] = Direction::BOTH.map(|side| {
        let (node, port) = wire.end(side);
        let port = PortRef { node: node.to_owned(), port: port.unwrap_or_default().to_owned() };
        LooseEnd::at(document, catalog, side, &port)
    });
    wires::retain(document, |other| other.index != edge);
    source?.attach(document, catalog, index)?;
    target?.attach(document, catalog, index)
}
