use std::collections::HashMap;

use runnel_model::{Catalog, Direction, Document, EdgeRef, Instance, NodeRef, Role};

/// A document with its nodes looked up once, for every check to share.
pub(crate) struct Subject<'a> {
    pub document: &'a Document,
    pub catalog: &'a Catalog,
    pub nodes: Vec<NodeRef<'a>>,
    /// By node position; `None` where the node's type does not resolve.
    pub instances: Vec<Option<Instance<'a>>>,
    by_id: HashMap<&'a str, usize>,
}

impl<'a> Subject<'a> {
    pub fn new(document: &'a Document, catalog: &'a Catalog) -> Self {
        let nodes: Vec<_> = document.nodes().collect();
        let mut by_id = HashMap::with_capacity(nodes.len());
        for node in nodes.iter().filter(|node| !node.id().is_empty()) {
            by_id.entry(node.id()).or_insert(node.index);
        }
        let instances = nodes.iter().map(|node| catalog.instance(*node)).collect();
        Self { document, catalog, nodes, instances, by_id }
    }

    /// The first node with this id.
    pub fn node(&self, id: &str) -> Option<NodeRef<'a>> {
        self.by_id.get(id).map(|index| self.nodes[*index])
    }

    pub fn instance(&self, id: &str) -> Option<Instance<'a>> {
        self.instances[*self.by_id.get(id)?]
    }

    pub fn resolved(&self) -> impl Iterator<Item = Instance<'a>> {
        self.instances.iter().flatten().copied()
    }

    /// The node and port at one end of an edge, if the handle parses and the node resolves (R7.e/f).
    pub fn end(&self, edge: EdgeRef<'a>, direction: Direction) -> Option<(Instance<'a>, &'a str)> {
        let (node, port) = edge.end(direction);
        Some((self.instance(node)?, port?))
    }

    pub fn role(&self, node: usize) -> Role {
        match self.instances[node] {
            Some(instance) => instance.definition.processor.role,
            None if self.nodes[node].node_type_id().is_none() => Role::NonExecutable,
            None => Role::Ordinary,
        }
    }

    pub fn iterates(&self, node: usize) -> bool {
        self.instances[node].is_some_and(|instance| instance.definition.processor.iterates)
    }

    /// A node as a message names it, whether or not it exists.
    pub fn describe(&self, id: &str) -> String {
        self.node(id).map_or_else(|| format!("\"{}\"", runnel_model::value::excerpt(id)), NodeRef::describe)
    }
}
