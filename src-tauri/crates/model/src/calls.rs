//! A workflow as a node of another: its declared inputs and outputs are the node's ports.

use std::fmt;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::value::entries;
use crate::{Catalog, Direction, Document, Effect, NodeType, ProcessorSpec};

/// With the workflow's id after it, the id of the processor that runs that workflow.
pub const PROCESSOR_PREFIX: &str = "flowdrop_workflow_executor:flowdrop_workflow:";
/// Likewise of the node type that needs no file.
pub const NODE_TYPE_PREFIX: &str = "flowdrop_workflow_executor_flowdrop_workflow_";

type Find = dyn Fn(&str) -> Option<Document> + Send + Sync;

/// Finds a workflow by its id.
#[derive(Clone)]
pub(crate) struct Finder(pub Arc<Find>);

impl fmt::Debug for Finder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Finder")
    }
}

/// `catalog` is the called workflow's own. A port that it cannot resolve takes any value.
pub(crate) fn processor(id: &str, called: &Document, catalog: &Catalog) -> ProcessorSpec {
    let side = |side| -> Map<String, Value> {
        let properties = called.manifest(side).filter(|entry| entry.is_complete()).map(|entry| {
            let port = called
                .node(entry.node_id())
                .and_then(|node| catalog.instance(node)?.definition.port_schema(side, entry.port()));
            let mut property = entries(port.unwrap_or(&Value::Null)).clone();
            // Defaults and limits are the inner node's business, and apply there.
            property.retain(|keyword, _| {
                ["type", "enum", "description", "x-data-type", "x-plain-text"].contains(&keyword.as_str())
            });
            property.extend(entry.annotations().map(|(keyword, value)| (keyword.to_owned(), value.clone())));
            (entry.name().to_owned(), property.into())
        });
        properties.collect()
    };
    let id = format!("{PROCESSOR_PREFIX}{id}");
    ProcessorSpec::new(&id, json!(side(Direction::Input)), json!(side(Direction::Output)))
        .with_effect(Effect::Delegated)
}

pub(crate) fn node_type(id: &str, called: &Document, processor: &ProcessorSpec) -> NodeType {
    let inputs = || called.manifest(Direction::Input).filter(|entry| entry.is_complete());
    let names: Vec<_> = inputs().map(|entry| entry.name()).collect();
    let required: Vec<_> = inputs().filter(|entry| entry.is_required()).map(|entry| entry.name()).collect();
    let listed =
        NodeType::seed(id, called.name(), processor).listed("workflows", "mdi:sitemap-outline", called.description());
    listed.connectable(&names).configurable(&names).required(&required).offered_as_tool()
}
