//! The part of the node type form that depends on the processor: what it starts with, and what saving it stores.

use serde_json::Value;

use crate::derive::RESERVED_PORTS;
use crate::document::Direction;
use crate::node_type::{NodeType, OutputSettings, ParameterSettings};
use crate::processor::{ProcessorSpec, is_hidden_parameter, suggests_exposed};
use crate::reserved;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct NodeTypeForm {
    pub parameters: Vec<ParameterRow>,
    pub outputs: Vec<OutputRow>,
    pub reserved_ports: Vec<ReservedRow>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ParameterRow {
    pub key: String,
    /// The processor's property, for its title, type and own default.
    pub schema: Value,
    /// False for a parameter that is a setting only (SCH-5).
    pub may_connect: bool,
    pub connectable: bool,
    pub configurable: bool,
    pub required: bool,
    pub exposed_by_default: bool,
    /// Null leaves the processor's default.
    pub default: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OutputRow {
    pub key: String,
    pub schema: Value,
    pub exposed: bool,
    pub exposed_by_default: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ReservedRow {
    pub key: String,
    pub title: String,
    pub direction: Direction,
    pub exposed_by_default: bool,
}

/// SCH-33.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("The processor \"{0}\" is not available, so saving would lose this node type's parameter settings.")]
pub struct SchemaUnavailable(pub String);

impl NodeTypeForm {
    /// With no usable processor there are no rows; only the form may read that as "no parameters" (SCH-33).
    pub fn of(node_type: &NodeType, processor: Option<&ProcessorSpec>) -> Self {
        let Some(processor) = processor.filter(|processor| processor.has_schemas()) else { return Self::default() };
        // EXPO-16.
        let shown =
            |stored: Option<bool>, declared: bool, property| stored.unwrap_or(declared && suggests_exposed(property));

        let parameters = processor.parameter_properties().iter().filter_map(|(key, property)| {
            let config_only = reserved::CONFIG_ONLY.contains(&key.as_str());
            let settings = node_type.parameter(key);
            (config_only || !(is_hidden_parameter(property) || reserved::is_internal(key))).then(|| ParameterRow {
                key: key.clone(),
                schema: property.clone(),
                may_connect: !config_only,
                connectable: settings.connectable && !config_only,
                configurable: settings.configurable,
                required: settings.required,
                exposed_by_default: shown(settings.exposed_by_default, settings.connectable, property),
                default: settings.default.clone(),
            })
        });
        let outputs = processor.output_properties().iter().map(|(key, property)| {
            let OutputSettings { exposed, exposed_by_default } = node_type.output(key);
            let exposed_by_default = shown(exposed_by_default, exposed, property);
            OutputRow { key: key.clone(), schema: property.clone(), exposed, exposed_by_default }
        });
        let present = RESERVED_PORTS.iter().filter(|port| (port.applies)(node_type, processor.role));
        let reserved_ports = present.map(|port| ReservedRow {
            key: port.key.to_owned(),
            title: port.title.to_owned(),
            direction: port.direction,
            exposed_by_default: port.exposed_on(node_type),
        });
        Self { parameters: parameters.collect(), outputs: outputs.collect(), reserved_ports: reserved_ports.collect() }
    }

    /// Stores the rows in `node_type`. A refusal changes nothing.
    pub fn save(&self, node_type: &mut NodeType, processor: Option<&ProcessorSpec>) -> Result<(), SchemaUnavailable> {
        if !processor.is_some_and(ProcessorSpec::has_schemas) {
            let nothing_to_lose = node_type.parameters.is_empty();
            return if nothing_to_lose { Ok(()) } else { Err(SchemaUnavailable(node_type.executor_plugin.clone())) };
        }
        for row in &self.parameters {
            let connectable = row.connectable && !reserved::CONFIG_ONLY.contains(&row.key.as_str());
            let settings = ParameterSettings {
                configurable: row.configurable,
                connectable,
                // A port that the node type does not declare has no exposure (EXPO-16).
                exposed_by_default: connectable.then_some(row.exposed_by_default),
                required: row.required,
                default: row.default.clone(),
            };
            node_type.parameters.insert(row.key.clone(), settings);
        }
        for row in &self.outputs {
            let exposed_by_default = row.exposed.then_some(row.exposed_by_default);
            node_type.outputs.insert(row.key.clone(), OutputSettings { exposed: row.exposed, exposed_by_default });
        }
        for row in &self.reserved_ports {
            // Only what differs from the table is stored (SCH-16).
            if RESERVED_PORTS.iter().any(|port| port.key == row.key && port.exposed != row.exposed_by_default) {
                node_type.reserved_port_exposure.insert(row.key.clone(), row.exposed_by_default);
            } else {
                node_type.reserved_port_exposure.shift_remove(&row.key);
            }
        }
        Ok(())
    }
}
