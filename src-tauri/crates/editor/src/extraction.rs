//! Moves some of a workflow's nodes into a workflow of their own, and puts a call of it in their place.

use std::collections::HashSet;

use runnel_model::names::free_name;
use runnel_model::{Catalog, Direction, Document, EdgeRef, PortOrigin, Role, lanes, reserved};
use serde_json::json;

use crate::conditions::Conditioned;
use crate::reach::reach;
use crate::tree::{as_object, list_at, object_at};
use crate::{EditError, Keys, Point, PortRef, excerpt_of, find_port, nodes, ports_of, wires};

/// How far from its node a relay stands.
const RELAY_DISTANCE: i32 = 300;

/// A node type that passes any value on unchanged, and the name of both its ports. A workflow's inputs and outputs
/// cannot name a dynamic port (DYN-6), so one of these stands between.
#[derive(Debug, Clone, Copy)]
pub struct Relay<'a> {
    pub node_type: &'a str,
    pub port: &'a str,
}

pub struct Extraction {
    /// The new workflow. It has its parent's id and name until it is given its own.
    pub extracted: Document,
    ids: Vec<String>,
    /// Each inner port that is reached from outside, with the port of the call that stands for it.
    boundary: Vec<(Direction, PortRef, String)>,
}

fn refuse<T>(reason: String) -> Result<T, EditError> {
    Err(EditError::NotExtractable(reason))
}

fn port_ref(edge: EdgeRef<'_>, side: Direction) -> PortRef {
    let (node, port) = edge.end(side);
    PortRef { node: node.to_owned(), port: port.unwrap_or_default().to_owned() }
}

fn name(document: &Document, id: &str) -> String {
    document.node(id).map_or(id.to_owned(), |node| node.describe())
}

/// The wires that enter or leave the chosen nodes by that side.
fn crossing<'a>(document: &'a Document, inside: &HashSet<&str>, side: Direction) -> Vec<EdgeRef<'a>> {
    let crosses = |edge: &EdgeRef<'_>| inside.contains(edge.source()) != inside.contains(edge.target());
    document.edges().filter(crosses).filter(|edge| inside.contains(edge.end(side).0)).collect()
}

/// A way that leaves the chosen nodes and comes back would become a cycle.
fn check_order(document: &Document, inside: &HashSet<&str>) -> Result<(), EditError> {
    let onward = crossing(document, inside, Direction::Output).into_iter().filter(|edge| !edge.is_loopback());
    let later = reach(document, onward.map(EdgeRef::target), Direction::Output, |edge| !edge.is_loopback());
    match crossing(document, inside, Direction::Input).iter().find(|edge| later.contains(edge.source())) {
        Some(back) => refuse(format!("{} lies between them. Select it too", name(document, back.source()))),
        None => Ok(()),
    }
}

/// A call runs as a whole or not at all, and what follows it then runs too. So must the nodes that it stands for.
fn check_conditions(document: &Document, catalog: &Catalog, inside: &HashSet<&str>) -> Result<(), EditError> {
    let (known, entering) = (Conditioned::of(document, catalog), crossing(document, inside, Direction::Input));
    let of_call = known.of_wires(&entering);
    let is_step = |node: &_| catalog.instance(*node).is_some_and(|instance| instance.definition.is_executable());
    let is_tool = |id: &str| document.edges().any(|edge| edge.is_tool() && edge.source() == id);
    for node in document.nodes().filter(is_step).filter(|node| inside.contains(node.id()) && !is_tool(node.id())) {
        if let Some((decider, _)) = of_call.difference(&known.of_node(node.id())).next() {
            let (decider, node) = (name(document, decider), node.describe());
            return refuse(format!(
                "{decider} decides whether some of them run, but not {node}. Select it too, or fewer"
            ));
        }
    }
    for edge in document.edges().filter(|edge| inside.contains(edge.source())) {
        let (target, port) = edge.end(Direction::Input);
        if entering.iter().any(|other| other.end(Direction::Input) == (target, port)) {
            return refuse(format!(
                "one port of {} is fed both by them and by others. Leave it out",
                name(document, target)
            ));
        }
        let decider = known.of_wire(edge).into_iter().find(|(decider, _)| inside.contains(decider));
        if let Some((decider, _)) = decider.filter(|_| !inside.contains(target)) {
            let (decider, target) = (name(document, decider), name(document, target));
            return refuse(format!("{decider} decides whether {target} runs. Select that too"));
        }
    }
    Ok(())
}

impl Extraction {
    pub fn of(document: &Document, catalog: &Catalog, keys: &[String], relay: Relay<'_>) -> Result<Self, EditError> {
        let mut extraction = Self { extracted: excerpt_of(document, keys), ids: keys.to_vec(), boundary: Vec::new() };
        let inside: HashSet<_> = keys.iter().map(String::as_str).collect();
        for node in extraction.extracted.nodes() {
            let role = catalog.instance(node).map(|instance| instance.definition.processor.role);
            if matches!(role, Some(Role::Start | Role::Terminal)) {
                return refuse(format!("{} starts or ends the whole run. Leave it out", node.describe()));
            }
        }
        check_order(document, &inside)?;
        check_conditions(document, catalog, &inside)?;

        for side in Direction::BOTH {
            let wired = crossing(document, &inside, side).into_iter().map(|edge| port_ref(edge, side));
            let declared = document.manifest(side).filter(|entry| inside.contains(entry.node_id()));
            let declared = declared.map(|entry| PortRef { node: entry.node_id().into(), port: entry.port().into() });
            for port in wired.chain(declared) {
                if extraction.name_of(side, &port).is_none() {
                    let name = extraction.open_up(catalog, side, &port, relay)?;
                    extraction.boundary.push((side, port, name));
                }
            }
        }
        Ok(extraction)
    }

    fn name_of(&self, side: Direction, port: &PortRef) -> Option<&str> {
        self.boundary.iter().find(|known| (known.0, &known.1) == (side, port)).map(|(_, _, name)| name.as_str())
    }

    /// Declares an inner port, and gives the name that the call has for it.
    fn open_up(
        &mut self,
        catalog: &Catalog,
        side: Direction,
        at: &PortRef,
        relay: Relay<'_>,
    ) -> Result<String, EditError> {
        if at.port == reserved::TRIGGER {
            return Ok(at.port.clone());
        }
        let node = self.extracted.node(&at.node).ok_or(EditError::Gone("node"))?;
        let ports = ports_of(node, catalog, side);
        let carries_value = |lane: &str| !lanes::is_control(lane) && at.port != reserved::ERROR;
        let Some(found) = find_port(&ports, &at.port).filter(|found| carries_value(&found.port.lane)) else {
            return refuse(format!(
                "only values and plain triggers can pass in and out, and \"{}\" of {} is neither. Select what is \
                 wired to it too, or leave it out",
                at.port,
                node.describe()
            ));
        };
        let spelled: String =
            at.port.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' }).collect();
        let stem =
            Some(spelled.trim_matches('_')).filter(|stem| !stem.is_empty() && !reserved::is_reserved_port_name(stem));
        let name =
            free_name(stem.unwrap_or("value"), |name| self.extracted.interface(side).any(|entry| entry.name() == name));

        let mut bound = at.clone();
        if found.origin != PortOrigin::Declared {
            let (x, y) = node.position().unwrap_or_default();
            let step = if side == Direction::Input { -RELAY_DISTANCE } else { RELAY_DISTANCE };
            let lower = self.boundary.iter().filter(|known| known.0 == side && known.1.node == at.node).count() as i32;
            let place = Point { x: (x as i32).saturating_add(step), y: (y as i32).saturating_add(lower * 160) };
            let added = nodes::add(&mut self.extracted, catalog, relay.node_type, place)?;
            let json = &mut list_at(self.extracted.map_mut(), "nodes")[added];
            json["data"]["label"] =
                format!("{} {name}", if side == Direction::Input { "Input" } else { "Output" }).into();
            bound = PortRef { node: json["id"].as_str().unwrap_or_default().to_owned(), port: relay.port.to_owned() };
            let (from, to) = if side == Direction::Input { (&bound, at) } else { (at, &bound) };
            wires::add_like(&mut self.extracted, &json!({}), (&from.node, &from.port), (&to.node, &to.port));
        }
        let entry = json!({"id": name, "bindings": [{"nodeId": bound.node, "portId": bound.port}]});
        list_at(object_at(self.extracted.map_mut(), "interface"), side.plural()).push(entry);
        Ok(name)
    }

    /// `document` with one node of `node_type`, which calls the new workflow, in place of the nodes that moved there.
    pub fn replaced_in(&self, document: &Document, catalog: &Catalog, node_type: &str) -> Result<Document, EditError> {
        let moved = || document.nodes().filter(|node| self.ids.iter().any(|id| id == node.id()));
        let leftmost = moved().filter_map(|node| node.position()).min_by(|a, b| a.0.total_cmp(&b.0));
        let (x, y) = leftmost.unwrap_or_default();
        let mut after = document.clone();
        let added = nodes::add(&mut after, catalog, node_type, Point { x: x as i32, y: y as i32 })?;
        let call = after.nodes().nth(added).map(|node| node.id().to_owned()).unwrap_or_default();

        let mut drawn = HashSet::new();
        for edge in document.edges() {
            let [to, from] = Direction::BOTH.map(|side| port_ref(edge, side));
            let ends = match (self.ids.contains(&from.node), self.ids.contains(&to.node)) {
                (true, false) => {
                    self.name_of(Direction::Output, &from).map(|name| ((&*call, name), (&*to.node, &*to.port)))
                }
                (false, true) => {
                    self.name_of(Direction::Input, &to).map(|name| ((&*from.node, &*from.port), (&*call, name)))
                }
                _ => None,
            };
            if let Some((from, to)) = ends.filter(|ends| drawn.insert(format!("{ends:?}"))) {
                wires::add_like(&mut after, edge.json, from, to);
            }
        }
        for entry in Direction::BOTH.into_iter().flat_map(|side| document.manifest(side)) {
            let port = PortRef { node: entry.node_id().to_owned(), port: entry.port().to_owned() };
            if let Some(name) = self.name_of(entry.side, &port) {
                let entries = list_at(object_at(after.map_mut(), "interface"), entry.side.plural());
                as_object(&mut entries[entry.index])
                    .insert("bindings".to_owned(), json!([{"nodeId": call, "portId": name}]));
            }
        }
        let keys = Keys::of(&after);
        nodes::remove(&mut after, &keys, &self.ids, &[]);
        Ok(after)
    }
}
