//! What must happen for a node to run, as far as its wires tell.

use std::collections::{BTreeSet, HashMap, HashSet};

use runnel_model::{Catalog, Direction, Document, EdgeRef, branch, reserved};

/// A node, and the way out of it that must be taken: a branch, its error, its success, or an item of its list.
pub(crate) type Condition<'a> = (&'a str, &'a str);
pub(crate) type Conditions<'a> = BTreeSet<Condition<'a>>;

const SUCCESS: &str = "";
const EACH_ITEM: &str = "current_item";
const AFTER_ITEMS: &str = "collected_results";

pub(crate) struct Conditioned<'a> {
    document: &'a Document,
    catalog: &'a Catalog,
    routes_errors: HashSet<&'a str>,
    of_nodes: HashMap<&'a str, Conditions<'a>>,
}

impl<'a> Conditioned<'a> {
    pub fn of(document: &'a Document, catalog: &'a Catalog) -> Self {
        let routes_errors = document.edges().filter(|edge| edge.is_error()).map(EdgeRef::source).collect();
        let mut known = Self { document, catalog, routes_errors, of_nodes: HashMap::new() };
        let mut incoming: HashMap<_, Vec<_>> = document.nodes().map(|node| (node.id(), Vec::new())).collect();
        for edge in document.edges().filter(|edge| !edge.is_loopback() && !edge.is_tool()) {
            incoming.entry(edge.target()).or_default().push(edge);
        }
        // Each node after all that feed it. Those on a cycle are never reached, and count as having no conditions.
        let mut pending: Vec<_> = incoming.into_iter().collect();
        loop {
            let is_ready = |(_, wires): &(_, Vec<EdgeRef<'_>>)| {
                wires.iter().all(|wire| known.of_nodes.contains_key(wire.source()))
            };
            let (ready, waiting): (Vec<_>, Vec<_>) = pending.into_iter().partition(is_ready);
            if ready.is_empty() {
                return known;
            }
            for (node, wires) in ready {
                known.of_nodes.insert(node, known.of_wires(&wires));
            }
            pending = waiting;
        }
    }

    pub fn of_node(&self, id: &str) -> Conditions<'a> {
        self.of_nodes.get(id).cloned().unwrap_or_default()
    }

    /// Every port must be served, and any one wire serves its port (DATA-4).
    pub fn of_wires(&self, wires: &[EdgeRef<'a>]) -> Conditions<'a> {
        let mut by_port: HashMap<_, Conditions<'a>> = HashMap::new();
        for wire in wires {
            let own = self.of_wire(*wire);
            by_port
                .entry(wire.end(Direction::Input))
                .and_modify(|shared| shared.retain(|each| own.contains(each)))
                .or_insert(own);
        }
        by_port.into_values().flatten().collect()
    }

    pub fn of_wire(&self, wire: EdgeRef<'a>) -> Conditions<'a> {
        let (source, port) = (wire.source(), wire.source_port().unwrap_or_default());
        let instance = self.document.node(source).and_then(|node| self.catalog.instance(node));
        let branch = instance.and_then(|node| node.branch_ports().into_iter().find(|name| branch::same(name, port)));
        let iterates = instance.is_some_and(|node| node.definition.processor.iterates);
        let outcome = if wire.is_error() { reserved::ERROR } else { SUCCESS };
        let ways = [
            branch,
            self.routes_errors.contains(source).then_some(outcome),
            (iterates && port != AFTER_ITEMS).then_some(EACH_ITEM),
        ];
        self.of_node(source).into_iter().chain(ways.into_iter().flatten().map(|way| (source, way))).collect()
    }
}
