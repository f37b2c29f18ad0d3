//! The layout of a settings form (SCH-23, SCH-31).

use serde::Serialize;
use serde_json::{Map, Value};

use crate::value::{empty_map, equal};

/// The groups that `x-group` may name, in the order they are drawn.
const GROUPS: [(&str, &str); 7] = [
    ("general", "General"),
    ("authentication", "Authentication"),
    ("pacing", "Retries and rate"),
    ("paging", "Paging"),
    ("advanced", "Advanced"),
    ("execution", "Execution"),
    ("ports", "Ports"),
];
const SCOPE_PREFIX: &str = "#/properties/";

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum UiElement {
    VerticalLayout { elements: Vec<UiElement> },
    Group { label: String, elements: Vec<UiElement>, collapsible: bool, default_open: bool },
    Control { scope: String },
}

impl UiElement {
    /// `None`, for a flat form, unless a property names a registered group.
    pub(super) fn generate(properties: &Map<String, Value>) -> Option<Self> {
        let order = |property: &Value| property["x-config-order"].as_f64().unwrap_or_default();
        let mut fields: Vec<_> = properties.iter().collect();
        fields.sort_by(|(_, a), (_, b)| order(a).total_cmp(&order(b)));
        let controls = |group: Option<&str>| -> Vec<Self> {
            let group_of = |property: &Value| GROUPS.iter().map(|(id, _)| *id).find(|id| property["x-group"] == *id);
            let members = fields.iter().filter(|(_, property)| group_of(property) == group);
            members.map(|(key, _)| Self::Control { scope: format!("{SCOPE_PREFIX}{key}") }).collect()
        };
        let groups: Vec<_> = GROUPS
            .into_iter()
            .map(|(id, label)| (label.to_owned(), controls(Some(id))))
            .filter(|(_, elements)| !elements.is_empty())
            .map(|(label, elements)| Self::Group { label, elements, collapsible: true, default_open: false })
            .collect();
        (!groups.is_empty()).then(|| Self::VerticalLayout { elements: [controls(None), groups].concat() })
    }

    /// The setting that a control edits.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Control { scope } => scope.strip_prefix(SCOPE_PREFIX),
            _ => None,
        }
    }

    /// The layout for one node: a group is open if the node sets one of its fields.
    pub fn opened_for(&self, config: &Map<String, Value>, defaults: &Map<String, Value>) -> Self {
        let is_set = |key: &str| {
            config.get(key).is_some_and(|value| {
                let empty = value.is_null() || value == "" || value == &Value::Array(Vec::new());
                !empty && value.as_object() != Some(empty_map()) && !defaults.get(key).is_some_and(|d| equal(d, value))
            })
        };
        let mut layout = self.clone();
        if let Self::VerticalLayout { elements } = &mut layout {
            for element in elements {
                if let Self::Group { elements, default_open, .. } = element {
                    *default_open = elements.iter().filter_map(Self::key).any(is_set);
                }
            }
        }
        layout
    }
}
