use runnel_editor::{Edit, EditError, Entered, PortRef, Reading};
use runnel_model::{Catalog, Document, NodeType, ProcessorSpec};
use runnel_testkit::Flow;
use serde_json::{Value, json};

pub const NODE_TYPES: [&str; 3] = ["shout", "mapper", "switch"];

pub fn catalog() -> Catalog {
    let list = json!({"type": "array"});
    let shout = ProcessorSpec::new(
        "test:shout",
        json!({"text": {"type": "string"}, "suffix": {"type": "string", "default": "!"}, "extra": {}}),
        json!({"text": {"type": "string"}, "length": {"type": "integer"}}),
    );
    let mapper = ProcessorSpec::new("test:mapper", json!({"dynamicInputs": list, "dynamicOutputs": list}), json!({}));
    let switch = ProcessorSpec::new(
        "test:switch",
        json!({
            "value": {},
            "branches": {"type": "array", "default": [{"name": "Yes", "value": true}, {"name": "Other"}]},
            "default_branch": {"type": "string", "default": "other"},
        }),
        json!({}),
    );
    let node_types = [
        NodeType::seed("shout", "Shout", &shout).connectable(&["text"]).configurable(&["suffix", "extra"]),
        NodeType::seed("mapper", "Mapper", &mapper).configurable(&["dynamicInputs", "dynamicOutputs"]),
        NodeType::seed("switch", "Switch", &switch)
            .connectable(&["value"])
            .configurable(&["branches", "default_branch"]),
    ];
    Catalog::new([shout, mapper, switch], node_types)
}

pub fn document(flow: Flow) -> Document {
    Document::from_json(flow.json()).unwrap()
}

pub fn two_shouts() -> Flow {
    Flow::new().node("a", "shout", json!({})).node("b", "shout", json!({}))
}

pub fn try_edit(document: &Document, edit: Edit) -> Result<Document, EditError> {
    edit.apply(document, &catalog())
}

pub fn edited(document: &Document, edit: Edit) -> Document {
    try_edit(document, edit).unwrap()
}

/// Written `node:port`.
pub fn port(text: &str) -> PortRef {
    let (node, port) = text.split_once(':').unwrap();
    PortRef { node: node.into(), port: port.into() }
}

pub fn entered(reading: Reading, text: &str) -> Entered {
    Entered { reading, text: text.into() }
}

pub fn config<'a>(document: &'a Document, node: &str) -> &'a Value {
    document.node(node).unwrap().raw_config()
}

/// Each written `node:port>node:port`.
pub fn wires(document: &Document) -> Vec<String> {
    let describe = |edge: runnel_model::EdgeRef<'_>| {
        let (output, input) = (edge.source_port().unwrap(), edge.target_port().unwrap());
        format!("{}:{output}>{}:{input}", edge.source(), edge.target())
    };
    document.edges().map(describe).collect()
}
