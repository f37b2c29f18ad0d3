use std::collections::{HashMap, HashSet};

use runnel_model::{Document, NodeRef};

/// A unique name for each node and edge, since in real files ids go missing and repeat.
///
/// The first holder of an id has it as its key. No other key equals an id that the document mentions, so an edge's
/// `source` or `target` is the key of its node, or of no node at all.
#[derive(Debug, Clone)]
pub struct Keys {
    pub nodes: Vec<String>,
    pub edges: Vec<String>,
    node_indexes: HashMap<String, usize>,
}

impl Keys {
    pub fn of(document: &Document) -> Self {
        let ends = document.edges().flat_map(|edge| [edge.source(), edge.target()]);
        let nodes = assign(document.nodes().map(|node| node.id()), ends);
        let node_indexes = nodes.iter().cloned().zip(0..).collect();
        Self { nodes, edges: assign(document.edges().map(|edge| edge.id()), []), node_indexes }
    }

    pub fn node_index(&self, key: &str) -> Option<usize> {
        self.node_indexes.get(key).copied()
    }

    pub fn find_node<'a>(&self, document: &'a Document, key: &str) -> Option<NodeRef<'a>> {
        let index = self.node_index(key)?;
        Some(NodeRef { index, json: document.json()["nodes"].get(index)? })
    }
}

fn assign<'a>(ids: impl Iterator<Item = &'a str> + Clone, mentioned: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mentioned: HashSet<&str> = ids.clone().chain(mentioned).collect();
    let mut repeats: HashMap<&str, u32> = HashMap::new();
    let key_for = |id: &'a str| loop {
        let count = repeats.entry(id).and_modify(|count| *count += 1).or_insert(1);
        if *count == 1 && !id.is_empty() {
            return id.to_owned();
        }
        let key = format!("{id}#{count}");
        if !mentioned.contains(key.as_str()) {
            return key;
        }
    };
    ids.map(key_for).collect()
}
