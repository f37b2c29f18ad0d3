use serde_json::Value;

use super::Direction;
use crate::value::{items, text};

/// One of a workflow's declared inputs or outputs, in the editor's spelling (MAN-20).
#[derive(Debug, Clone, Copy)]
pub struct InterfaceEntry<'a> {
    pub side: Direction,
    pub index: usize,
    pub json: &'a Value,
}

impl<'a> InterfaceEntry<'a> {
    /// What callers use; the editor calls it `id`.
    pub fn name(self) -> &'a str {
        text(&self.json["id"])
    }

    pub fn node_id(self) -> &'a str {
        text(&self.json["bindings"][0]["nodeId"])
    }

    pub fn port(self) -> &'a str {
        text(&self.json["bindings"][0]["portId"])
    }

    pub fn binding_count(self) -> usize {
        items(&self.json["bindings"]).len()
    }

    /// An entry that its author has not bound to a port yet.
    pub fn is_draft(self) -> bool {
        self.json.is_object() && self.binding_count() == 0
    }

    /// Has a name, a node and a port (MAN-8, MAN-14).
    pub fn is_complete(self) -> bool {
        ![self.name(), self.node_id(), self.port()].contains(&"")
    }

    pub fn is_required(self) -> bool {
        self.side == Direction::Input && self.json["required"] == true
    }

    /// The author's `title`, `description` and `examples` that are not empty. Outputs have none (MAN-6).
    pub fn annotations(self) -> impl Iterator<Item = (&'static str, &'a Value)> {
        [("title", "name"), ("description", "description"), ("examples", "examples")]
            .into_iter()
            .map(move |(keyword, key)| (keyword, &self.json[key]))
            .filter(move |(_, value)| self.side == Direction::Input && !is_blank(value))
    }
}

fn is_blank(value: &Value) -> bool {
    text(value).trim().is_empty() && items(value).is_empty()
}
