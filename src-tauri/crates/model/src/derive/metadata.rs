use serde::Serialize;
use serde_json::{Map, Value};

use super::UiElement;
use crate::document::Direction;
use crate::lanes::PortConfig;
use crate::value::{entries, items, text};

/// All that an editor needs to draw and configure a node of one type. It serializes as a catalog entry (SCH-26).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeMetadata {
    #[serde(rename = "node_type_id")]
    pub node_type_id: String,
    pub name: String,
    pub description: String,
    pub category: String,
    pub version: String,
    #[serde(rename = "type")]
    pub visual_type: String,
    pub supported_types: Vec<String>,
    pub icon: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    pub tags: Vec<String>,
    #[serde(rename = "executor_plugin")]
    pub executor_plugin: String,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub config_schema: Value,
    /// The settings' defaults (CFG-18).
    pub config: Map<String, Value>,
    pub ui_schema: Option<UiElement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_edit: Option<Value>,
}

impl NodeMetadata {
    pub fn ports(&self, direction: Direction) -> &[Port] {
        match direction {
            Direction::Input => &self.inputs,
            Direction::Output => &self.outputs,
        }
    }

    pub fn port(&self, direction: Direction, id: &str) -> Option<&Port> {
        self.ports(direction).iter().find(|port| port.id == id)
    }

    pub fn config_properties(&self) -> &Map<String, Value> {
        entries(&self.config_schema["properties"])
    }
}

/// Three keys are written only when they differ from their default (SCH-27).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Port {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub direction: Direction,
    #[serde(rename = "dataType")]
    pub lane: String,
    pub required: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub default_value: Value,
    #[serde(skip_serializing_if = "Clone::clone")]
    pub exposed_by_default: bool,
    /// For drawing only (EXPO-17).
    #[serde(skip_serializing_if = "is_zero")]
    pub display_order: i32,
}

fn is_zero(order: &i32) -> bool {
    *order == 0
}

impl Port {
    pub(crate) fn plain(id: &str, direction: Direction, lane: &str) -> Self {
        Self {
            id: id.to_owned(),
            name: id.to_owned(),
            direction,
            lane: lane.to_owned(),
            required: false,
            description: String::new(),
            default_value: Value::Null,
            exposed_by_default: true,
            display_order: 0,
        }
    }

    /// The one mapping from a schema's properties to ports (SCH-8).
    pub(super) fn all_of(schema: &Value, direction: Direction, lanes: &PortConfig) -> Vec<Self> {
        let port = |(key, property): (&String, &Value)| Self {
            name: property["title"].as_str().unwrap_or(key).to_owned(),
            required: items(&schema["required"]).iter().any(|name| name == key),
            description: text(&property["description"]).to_owned(),
            default_value: property["default"].clone(),
            exposed_by_default: property["x-exposed-by-default"] != false,
            display_order: property["x-port-order"].as_f64().unwrap_or_default() as i32,
            ..Self::plain(key, direction, lanes.lane_of(property))
        };
        entries(&schema["properties"]).iter().map(port).collect()
    }
}
