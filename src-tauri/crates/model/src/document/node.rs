use serde_json::{Map, Value};

use super::Direction;
use crate::reserved;
use crate::value::{at, entries, excerpt, items, text};

/// One element of a document's node list, whatever it holds.
#[derive(Debug, Clone, Copy)]
pub struct NodeRef<'a> {
    pub index: usize,
    pub json: &'a Value,
}

impl<'a> NodeRef<'a> {
    /// Empty when missing or not a string (R5.c).
    pub fn id(self) -> &'a str {
        text(at(self.json, ["id"]))
    }

    /// The anchor: `node_type_id`, or `id` as 1.x files spell it (STORE-6).
    pub fn node_type_id(self) -> Option<&'a str> {
        let metadata = at(self.json, ["data", "metadata"]);
        [text(at(metadata, ["node_type_id"])), text(at(metadata, ["id"]))].into_iter().find(|anchor| !anchor.is_empty())
    }

    /// What the node is called on the canvas.
    pub fn title(self) -> &'a str {
        let data = at(self.json, ["data"]);
        let names = [text(at(data, ["config", reserved::TITLE])), text(at(data, ["label"]))];
        names.into_iter().find(|name| !name.trim().is_empty()).unwrap_or(self.id())
    }

    /// The node as a message names it: `"Fetch" (http_request.1)`.
    pub fn describe(self) -> String {
        match (excerpt(self.title()), self.id()) {
            (title, "") if title.is_empty() => format!("node number {}", self.index + 1),
            (title, id) if title == id || id.is_empty() => format!("\"{title}\""),
            (title, id) => format!("\"{title}\" ({})", excerpt(id)),
        }
    }

    pub fn position(self) -> Option<(f64, f64)> {
        let position = at(self.json, ["position"]);
        Some((position["x"].as_f64()?, position["y"].as_f64()?))
    }

    /// `data.config` whatever its type, or null.
    pub fn raw_config(self) -> &'a Value {
        at(self.json, ["data", "config"])
    }

    pub fn config(self) -> &'a Map<String, Value> {
        entries(self.raw_config())
    }

    /// This node's own choice to show or hide a port, if it made one (EXPO-2, EXPO-3).
    pub fn exposure_override(self, direction: Direction, port: &str) -> Option<bool> {
        let overrides = items(at(self.raw_config(), [reserved::PORTS, direction.plural()]));
        overrides.iter().find(|entry| entry["id"] == port)?["exposed"].as_bool()
    }
}
