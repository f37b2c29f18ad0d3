//! Builds a node type and its processor into ports, a form and defaults, in the order of SCH-1.

mod metadata;
mod reserved_config;
mod reserved_ports;
mod ui_schema;

use std::sync::Arc;

use serde_json::{Map, Value, json};

pub use metadata::{NodeMetadata, Port};
pub(crate) use reserved_ports::RESERVED_PORTS;
pub use ui_schema::UiElement;

use crate::document::Direction;
use crate::lanes::PortConfig;
use crate::node_type::{NodeType, ParameterSettings};
use crate::processor::{ProcessorSpec, Role, is_hidden_parameter};
use crate::{php, reserved};

/// A node type that can be drawn and run.
#[derive(Debug, Clone)]
pub struct NodeDefinition {
    pub node_type: NodeType,
    pub processor: Arc<ProcessorSpec>,
    pub input_schema: Value,
    pub output_schema: Value,
    pub metadata: NodeMetadata,
}

/// Why a node type cannot be built (SCH-24).
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unbuildable {
    #[error("it needs the processor \"{0}\", which Runnel does not have")]
    ProcessorMissing(String),
    #[error("its processor \"{0}\" does not describe its parameters and outputs")]
    SchemaUnavailable(String),
    #[error("its definition cannot be read: {0}")]
    Malformed(String),
}

/// The properties and `required` list of a schema in the making.
#[derive(Default)]
struct Schema {
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl Schema {
    fn add(&mut self, key: &str, property: Value, required: bool) {
        self.properties.insert(key.to_owned(), property);
        self.required.extend(required.then(|| key.to_owned()));
    }

    fn into_json(self) -> Value {
        let mut schema = json!({"type": "object", "properties": self.properties});
        if !self.required.is_empty() {
            schema["required"] = json!(self.required);
        }
        schema
    }
}

impl NodeDefinition {
    pub fn build(
        node_type: &NodeType,
        processor: &Arc<ProcessorSpec>,
        lanes: &PortConfig,
    ) -> Result<Self, Unbuildable> {
        if !processor.has_schemas() {
            return Err(Unbuildable::SchemaUnavailable(processor.id.clone()));
        }
        let mut node_type = node_type.clone();
        for (key, settings) in &mut node_type.parameters {
            php::settle(&mut settings.default, &processor.parameters["properties"][key]);
        }

        let (inputs, mut config, mut defaults) = split_parameters(&node_type, processor);
        let input_schema = with_reserved_ports(inputs, Direction::Input, &node_type, processor);
        let output_schema =
            with_reserved_ports(outputs(&node_type, processor), Direction::Output, &node_type, processor);
        reserved_config::inject(&mut config.properties, &mut defaults, &node_type, processor);

        let metadata = NodeMetadata {
            node_type_id: node_type.id.clone(),
            name: if node_type.label.is_empty() { &node_type.id } else { &node_type.label }.clone(),
            description: node_type.description.clone(),
            category: node_type.category.clone(),
            version: node_type.plugin_version.clone(),
            visual_type: node_type.visual_type.clone(),
            supported_types: match node_type.supported_visual_types.as_slice() {
                [] => vec![node_type.visual_type.clone()],
                supported => supported.to_vec(),
            },
            icon: node_type.icon.clone(),
            color: node_type.color.clone(),
            tags: node_type.tags.clone(),
            executor_plugin: processor.id.clone(),
            inputs: Port::all_of(&input_schema, Direction::Input, lanes),
            outputs: Port::all_of(&output_schema, Direction::Output, lanes),
            ui_schema: UiElement::generate(&config.properties),
            config_schema: config.into_json(),
            config: defaults,
            config_edit: node_type.config_edit.clone(),
        };
        Ok(Self { node_type, processor: processor.clone(), input_schema, output_schema, metadata })
    }

    pub fn is_executable(&self) -> bool {
        self.processor.role != Role::NonExecutable
    }

    /// CFG-3.
    pub fn effective_default(&self, key: &str) -> &Value {
        effective_default(self.node_type.parameter(key), &self.processor.parameters["properties"][key])
    }

    /// Whether a node's saved config is read for this parameter (CFG-5, CFG-8).
    pub fn is_configurable(&self, key: &str) -> bool {
        self.node_type.parameter(key).configurable
            && self.processor.parameter_properties().contains_key(key)
            && self.metadata.config_properties().contains_key(key)
    }

    /// Whether this parameter has an input port.
    pub fn is_connectable(&self, key: &str) -> bool {
        self.node_type.parameter(key).connectable && self.metadata.port(Direction::Input, key).is_some()
    }

    /// Whether the port is one that was injected, not one that the processor declares.
    pub fn is_reserved_port(&self, direction: Direction, id: &str) -> bool {
        let declared = match direction {
            Direction::Input => self.is_connectable(id) && self.processor.parameter_properties().contains_key(id),
            Direction::Output => {
                id != reserved::ERROR
                    && self.processor.output_properties().contains_key(id)
                    && self.node_type.output(id).exposed
            }
        };
        !declared && self.metadata.port(direction, id).is_some()
    }

    /// The schema of a port that a workflow's input or output may be bound to (R4.d).
    pub fn port_schema(&self, direction: Direction, id: &str) -> Option<&Value> {
        let (published, declared) = match direction {
            Direction::Input => (&self.input_schema, self.processor.parameter_properties()),
            Direction::Output => (&self.output_schema, self.processor.output_properties()),
        };
        published["properties"].get(id).or_else(|| declared.get(id))
    }
}

fn effective_default<'a>(settings: &'a ParameterSettings, property: &'a Value) -> &'a Value {
    if settings.default.is_null() { &property["default"] } else { &settings.default }
}

/// The input schema, the config schema and the config defaults (SCH-2 to SCH-6).
fn split_parameters(node_type: &NodeType, processor: &ProcessorSpec) -> (Schema, Schema, Map<String, Value>) {
    let (mut inputs, mut config, mut defaults) = (Schema::default(), Schema::default(), Map::new());
    for (key, property) in processor.parameter_properties() {
        let config_only = reserved::CONFIG_ONLY.contains(&key.as_str());
        if !config_only && (is_hidden_parameter(property) || reserved::is_internal(key)) {
            continue;
        }
        let settings = node_type.parameter(key);
        let connectable = settings.connectable && !config_only;
        let default = match effective_default(settings, property) {
            Value::Null if config_only => json!([]),
            default => default.clone(),
        };
        let mut property = published(property, settings.exposed_by_default.filter(|_| connectable));
        if !default.is_null() {
            property["default"] = default.clone();
        }
        if connectable {
            inputs.add(key, property.clone(), settings.required && !settings.configurable);
        }
        if settings.configurable {
            config.add(key, property, settings.required && !connectable);
            defaults.extend((!default.is_null()).then(|| (key.clone(), default)));
        }
    }
    (inputs, config, defaults)
}

/// SCH-7.
fn outputs(node_type: &NodeType, processor: &ProcessorSpec) -> Schema {
    let mut schema = Schema::default();
    for (key, property) in processor.output_properties() {
        let settings = node_type.output(key);
        if settings.exposed {
            let required = crate::value::items(&processor.outputs["required"]).iter().any(|name| name == key);
            schema.add(key, published(property, settings.exposed_by_default), required);
        }
    }
    schema
}

/// The property with the node type's exposure in place of the processor's suggestion (EXPO-7).
fn published(property: &Value, exposed_by_default: Option<bool>) -> Value {
    let mut property = crate::value::entries(property).clone();
    property.shift_remove("x-exposed-by-default");
    if exposed_by_default == Some(false) {
        property.insert("x-exposed-by-default".to_owned(), json!(false));
    }
    Value::Object(property)
}

fn with_reserved_ports(mut schema: Schema, side: Direction, node_type: &NodeType, processor: &ProcessorSpec) -> Value {
    // What a unified port's description lists (SCH-19).
    let listed = |(key, property): &(&String, &Value)| *key != reserved::TRIGGER && !is_hidden_parameter(property);
    let keys: Vec<String> = schema.properties.iter().filter(listed).map(|(key, _)| key.clone()).collect();
    for port in RESERVED_PORTS.iter().filter(|port| port.direction == side && (port.applies)(node_type, processor.role))
    {
        port.inject(&mut schema.properties, node_type, &keys);
    }
    schema.into_json()
}
