//! Lanes: the kinds of value that ports carry, and which may be wired to which.

mod overlay;
mod shipped;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use overlay::{MalformedOverlay, Overlay, check_ids};
pub use shipped::RETIRED;

use crate::value::items;

pub const MIXED: &str = "mixed";
pub const TRIGGER: &str = "trigger";
pub const TOOL: &str = "tool";
pub const JSON: &str = "json";
pub const ANY: &str = "any";

/// No shape may take one of these ids (SCH-44).
pub const RESERVED: [&str; 4] = [TRIGGER, TOOL, MIXED, ANY];

/// A lane; with a `schema`, a shape. No value is ever validated against that schema (SCH-42).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lane {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Any CSS colour. Shipped lanes use `var(--fd-node-<hue>)`.
    pub color: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    pub enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
}

impl Default for Lane {
    fn default() -> Self {
        Self {
            id: String::new(),
            name: String::new(),
            description: None,
            color: "var(--fd-node-slate)".to_owned(),
            category: None,
            aliases: Vec::new(),
            enabled: true,
            schema: None,
        }
    }
}

/// An output on lane `from` may enter an input on lane `to`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub from: String,
    pub to: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// What is laid over the shipped lanes, each field outranking the one before it (SCH-41).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LaneSources {
    pub code_shapes: Vec<Lane>,
    pub user_shapes: Vec<Lane>,
    pub overlay: Overlay,
}

/// The composed lanes. It serializes as the payload that editors are served (SCH-41).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PortConfig {
    pub version: String,
    pub default_data_type: String,
    pub data_types: Vec<Lane>,
    pub compatibility_rules: Vec<Rule>,
    #[serde(skip)]
    enters: HashMap<String, HashSet<String>>,
}

impl Default for PortConfig {
    fn default() -> Self {
        Self::compose(&LaneSources::default())
    }
}

impl PortConfig {
    pub fn compose(sources: &LaneSources) -> Self {
        let mut lanes: IndexMap<String, Lane> = shipped::lanes().map(|lane| (lane.id.clone(), lane)).collect();
        let mut shaped: HashSet<String> =
            lanes.values().filter(|lane| lane.schema.is_some()).map(|lane| lane.id.clone()).collect();
        for layer in [&sources.code_shapes, &sources.user_shapes] {
            // Sorted, so that the order of registration cannot show in the result (SCH-44).
            let mut shapes: Vec<_> = layer.iter().collect();
            shapes.sort_by_key(|shape| &shape.id);
            for shape in shapes {
                if RESERVED.contains(&shape.id.as_str()) || shape.id.is_empty() {
                    tracing::warn!(id = shape.id, "skipping a shape whose id is reserved");
                    continue;
                }
                shaped.insert(shape.id.clone());
                lanes.insert(shape.id.clone(), shape.clone());
            }
        }

        let overlay = &sources.overlay;
        let mut pairs = HashSet::new();
        let mut rules = overlay.compatibility_rules.clone();
        rules.extend(generated_rules(lanes.keys(), &shaped));
        rules.retain(|rule| pairs.insert((rule.from.clone(), rule.to.clone())));

        let mut data_types = overlay.data_types.clone();
        data_types.extend(lanes.into_values().filter(|lane| overlay.data_types.iter().all(|own| own.id != lane.id)));
        for lane in data_types.iter_mut().filter(|lane| lane.name.is_empty()) {
            lane.name = lane.id.clone();
        }

        let mut enters: HashMap<_, _> =
            data_types.iter().map(|lane| (lane.id.clone(), HashSet::from([lane.id.clone()]))).collect();
        let aliases =
            data_types.iter().flat_map(|lane| lane.aliases.iter().map(|alias| (lane.id.clone(), alias.clone())));
        for (from, to) in pairs.into_iter().chain(aliases) {
            enters.entry(from).and_modify(|targets| _ = targets.insert(to));
        }
        Self {
            version: overlay.version.clone().unwrap_or_else(|| "1.0.0".to_owned()),
            default_data_type: overlay.default_data_type.clone().unwrap_or_else(|| MIXED.to_owned()),
            data_types,
            compatibility_rules: rules,
            enters,
        }
    }

    pub fn serves(&self, lane: &str) -> bool {
        self.enters.contains_key(lane)
    }

    pub fn lane(&self, id: &str) -> Option<&Lane> {
        self.data_types.iter().find(|lane| lane.id == id)
    }

    /// One hop; rules do not chain (SCH-39). It guides authors, and never refuses a workflow (SCH-38).
    pub fn compatible(&self, output: &str, input: &str) -> bool {
        self.enters.get(output).is_some_and(|targets| targets.contains(input))
    }

    /// The lanes that an author may give a dynamic port (DYN-2, SCH-37).
    pub fn pickable(&self) -> impl Iterator<Item = &Lane> {
        self.data_types.iter().filter(|lane| lane.enabled && !is_control(&lane.id) && !RETIRED.contains(&&*lane.id))
    }

    /// The lane of a schema property (SCH-9, SCH-10).
    pub fn lane_of<'a>(&self, property: &'a Value) -> &'a str {
        property["x-data-type"].as_str().filter(|lane| self.serves(lane)).unwrap_or_else(|| lane_of_type(property))
    }
}

/// A lane that carries no value (SCH-37).
pub fn is_control(lane: &str) -> bool {
    lane == TRIGGER || lane == TOOL
}

/// SCH-10's closed table.
pub fn lane_of_type(property: &Value) -> &'static str {
    match first_type(property) {
        Some("string") => "string",
        Some("number" | "integer") => "number",
        Some("boolean") => "boolean",
        Some("array") => "array",
        Some("object") => JSON,
        _ => MIXED,
    }
}

/// A property's `type`; of a list, the first that is not `null` (SCH-9).
pub fn first_type(property: &Value) -> Option<&str> {
    property["type"].as_str().or_else(|| items(&property["type"]).iter().find(|word| *word != "null")?.as_str())
}

/// One pass over the whole list, shapes included (SCH-43).
fn generated_rules<'a>(lanes: impl Iterator<Item = &'a String>, shaped: &HashSet<String>) -> Vec<Rule> {
    let mut pairs = Vec::new();
    for lane in lanes.map(String::as_str).filter(|lane| *lane != TOOL) {
        // `mixed` is the data sink and occurs on outputs too, and the retired `any` was used the same way.
        pairs.extend([(lane, MIXED), (MIXED, lane), (lane, ANY), (ANY, lane)]);
        // Any output can say "my node is done"; the value is dropped.
        pairs.push((lane, TRIGGER));
        if shaped.contains(lane) {
            pairs.push((lane, JSON));
        }
    }
    pairs.extend(shipped::WIDENINGS);
    let rules = pairs.into_iter().filter(|(from, to)| from != to);
    rules.map(|(from, to)| Rule { from: from.to_owned(), to: to.to_owned(), description: None }).collect()
}
