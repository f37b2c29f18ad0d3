use serde_json::{Value, json};

/// Builds a workflow's editor JSON in a test's own words. A port is written `node:port`.
#[derive(Debug, Clone)]
pub struct Flow(Value);

impl Default for Flow {
    fn default() -> Self {
        Self(json!({"id": "test", "name": "Test", "nodes": [], "edges": []}))
    }
}

impl Flow {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn node(self, id: &str, node_type: &str, config: Value) -> Self {
        self.raw_node(json!({
            "id": id,
            "position": {"x": 0, "y": 0},
            "data": {"label": id, "config": config, "metadata": {"node_type_id": node_type}},
        }))
    }

    pub fn raw_node(self, node: Value) -> Self {
        self.push("/nodes", node)
    }

    pub fn wire(self, from: &str, to: &str) -> Self {
        self.wire_with(from, to, json!({}))
    }

    /// A wire with more keys laid over it.
    pub fn wire_with(self, from: &str, to: &str, extra: Value) -> Self {
        let ((source, output), (target, input)) = (split(from), split(to));
        let mut edge = json!({
            "id": format!("e{}", self.0["edges"].as_array().unwrap().len()),
            "source": source,
            "target": target,
            "sourceHandle": format!("{source}-output-{output}"),
            "targetHandle": format!("{target}-input-{input}"),
        });
        edge.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        self.raw_edge(edge)
    }

    pub fn raw_edge(self, edge: Value) -> Self {
        self.push("/edges", edge)
    }

    pub fn input(self, name: &str, port: &str) -> Self {
        self.declare("inputs", name, port, json!({}))
    }

    pub fn output(self, name: &str, port: &str) -> Self {
        self.declare("outputs", name, port, json!({}))
    }

    /// An interface entry with more keys laid over it.
    pub fn declare(mut self, side: &str, name: &str, port: &str, mut entry: Value) -> Self {
        let (node, port) = split(port);
        entry["id"] = json!(name);
        entry["bindings"] = json!([{"nodeId": node, "portId": port}]);
        if self.0["interface"][side].is_null() {
            self.0["interface"][side] = json!([]);
        }
        self.push(&format!("/interface/{side}"), entry)
    }

    pub fn set(mut self, key: &str, value: Value) -> Self {
        self.0[key] = value;
        self
    }

    pub fn json(&self) -> Value {
        self.0.clone()
    }

    fn push(mut self, list: &str, item: Value) -> Self {
        self.0.pointer_mut(list).unwrap().as_array_mut().unwrap().push(item);
        self
    }
}

fn split(port: &str) -> (&str, &str) {
    port.split_once(':').expect("a port is written node:port")
}
