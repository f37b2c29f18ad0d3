//! A workflow exactly as it was written, in the shape of FlowDrop's editor JSON.
//!
//! Broken input is normal, so nothing here fails: a missing or mistyped part reads as empty, and stays in the document.

mod edge;
mod interface;
mod node;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use edge::{EdgeRef, handle, port_of_handle};
pub use interface::InterfaceEntry;
pub use node::NodeRef;

use crate::value::{items, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Input,
    Output,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Input, Self::Output];

    pub fn singular(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
        }
    }

    /// The key of this side's list in `interface` and in `config.ports`.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Input => "inputs",
            Self::Output => "outputs",
        }
    }
}

/// Always a JSON object.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Map<String, Value>")]
pub struct Document(Arc<Value>);

impl From<Map<String, Value>> for Document {
    fn from(map: Map<String, Value>) -> Self {
        Self(Value::Object(map).into())
    }
}

impl Document {
    /// Keys under `metadata.runnel`, which holds what the editor JSON has no place for.
    pub const NODE_TYPES: &str = "nodeTypes";
    pub const CONTRACT: &str = "contract";
    pub const SETTINGS: &str = "settings";
    /// The records of FlowDrop's trigger files.
    pub const TRIGGERS: &str = "triggers";

    pub fn new(id: &str, name: &str) -> Self {
        Self(json!({"id": id, "name": name, "description": "", "nodes": [], "edges": [], "metadata": {}}).into())
    }

    /// `None` unless the value is an object.
    pub fn from_json(value: Value) -> Option<Self> {
        value.is_object().then(|| Self(value.into()))
    }

    pub fn json(&self) -> &Value {
        &self.0
    }

    pub fn into_json(self) -> Value {
        Arc::unwrap_or_clone(self.0)
    }

    /// Whether one is a clone of the other, and neither was changed since. Unlike `==`, this minds the order of keys.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Clones share their content until one is changed.
    fn json_mut(&mut self) -> &mut Value {
        Arc::make_mut(&mut self.0)
    }

    pub fn map_mut(&mut self) -> &mut Map<String, Value> {
        as_object(self.json_mut())
    }

    pub fn id(&self) -> &str {
        text(&self.0["id"])
    }

    pub fn name(&self) -> &str {
        text(&self.0["name"])
    }

    pub fn description(&self) -> &str {
        text(&self.0["description"])
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeRef<'_>> + Clone {
        items(&self.0["nodes"]).iter().enumerate().map(|(index, json)| NodeRef { index, json })
    }

    /// The first node with this id. An empty id names no node (R8.a).
    pub fn node(&self, id: &str) -> Option<NodeRef<'_>> {
        self.nodes().find(|node| !id.is_empty() && node.id() == id)
    }

    pub fn edges(&self) -> impl ExactSizeIterator<Item = EdgeRef<'_>> + Clone {
        items(&self.0["edges"]).iter().enumerate().map(|(index, json)| EdgeRef { index, json })
    }

    /// Every entry of one side of the interface, unbound drafts included.
    pub fn interface(&self, side: Direction) -> impl Iterator<Item = InterfaceEntry<'_>> + Clone {
        let entries = items(&self.0["interface"][side.plural()]).iter().enumerate();
        entries.map(move |(index, json)| InterfaceEntry { side, index, json })
    }

    /// The declared inputs or outputs: the interface less its unbound drafts (MAN-20).
    pub fn manifest(&self, side: Direction) -> impl Iterator<Item = InterfaceEntry<'_>> + Clone {
        self.interface(side).filter(|entry| !entry.is_draft())
    }

    /// `metadata.runnel.<key>`, or null.
    pub fn extension(&self, key: &str) -> &Value {
        &self.0["metadata"]["runnel"][key]
    }

    pub fn set_extension(&mut self, key: &str, value: Value) {
        let metadata = as_object(self.map_mut().entry("metadata").or_insert(Value::Null));
        as_object(metadata.entry("runnel").or_insert(Value::Null)).insert(key.to_owned(), value);
    }

    pub fn take_extension(&mut self, key: &str) -> Option<Value> {
        let metadata = self.json_mut().get_mut("metadata")?.as_object_mut()?;
        let runnel = metadata.get_mut("runnel")?.as_object_mut()?;
        let taken = runnel.shift_remove(key)?;
        if runnel.is_empty() {
            metadata.shift_remove("runnel");
        }
        Some(taken)
    }

    /// The node types that came with this workflow, as written.
    pub fn node_types(&self) -> &[Value] {
        items(self.extension(Self::NODE_TYPES))
    }

    /// Each node that is an object, for changing in place.
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.json_mut()
            .get_mut("nodes")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter(|node| node.is_object())
    }
}

/// The value as an object, replacing it with an empty one if it is anything else.
fn as_object(value: &mut Value) -> &mut Map<String, Value> {
    match value {
        Value::Object(map) => map,
        other => {
            *other = Value::Object(Map::new());
            as_object(other)
        }
    }
}
