use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Lane, Rule};

/// The user's patch over the composed lanes: it can restyle and add, never subtract (SCH-10.a).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Overlay {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_data_type: Option<String>,
    pub data_types: Vec<Lane>,
    pub compatibility_rules: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("These lane settings cannot be saved: {0}.")]
pub struct MalformedOverlay(String);

impl Overlay {
    /// Refuses what is malformed when it is written, not when it is drawn (SCH-45).
    pub fn parse(value: &Value) -> Result<Self, MalformedOverlay> {
        // Serde would also read a struct from a list.
        let holds_objects = |key| crate::value::items(&value[key]).iter().all(Value::is_object);
        if !value.is_object() || !holds_objects("dataTypes") || !holds_objects("compatibilityRules") {
            return Err(MalformedOverlay("the settings, each lane and each rule must be objects".to_owned()));
        }
        let overlay = Self::deserialize(value).map_err(|error| MalformedOverlay(error.to_string()))?;
        check_ids(&overlay.data_types)?;
        Ok(overlay)
    }
}

/// Each lane or shape of a list needs an id of its own.
pub fn check_ids(lanes: &[Lane]) -> Result<(), MalformedOverlay> {
    let mut seen = HashSet::new();
    for lane in lanes {
        if lane.id.is_empty() {
            return Err(MalformedOverlay("a lane has no id".to_owned()));
        }
        if !seen.insert(&lane.id) {
            return Err(MalformedOverlay(format!("the lane \"{}\" is listed twice", lane.id)));
        }
    }
    Ok(())
}
