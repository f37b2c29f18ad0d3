//! Runs a built-in node by itself.

use std::sync::{LazyLock, Mutex};

use runnel_connectors::http::{HttpClient, NetworkAccess};
use runnel_model::constraints::Constraints;
use runnel_model::value::entries;
use runnel_model::{Catalog, LogLevel, NodeDefinition, NodeError, Outputs, Params};
use runnel_nodes::{Executor, Host, Registry, RunInfo};
use serde_json::{Map, Value, json};

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Registry::builtin().catalog());

/// Its clock stands at Wednesday 2025-01-15, 10:30 UTC.
#[derive(Default)]
pub struct TestHost {
    pub http: HttpClient,
    pub access: NetworkAccess,
    pub chance: f64,
    pub log: Mutex<Vec<(LogLevel, String)>>,
    pub run: RunInfo,
}

impl Host for TestHost {
    fn http(&self) -> &HttpClient {
        &self.http
    }

    fn network_access(&self) -> NetworkAccess {
        self.access.clone()
    }

    fn now(&self) -> jiff::Timestamp {
        "2025-01-15T10:30:00Z".parse().unwrap()
    }

    fn random(&self) -> f64 {
        self.chance
    }

    fn log(&self, level: LogLevel, message: &str) {
        self.log.lock().unwrap().push((level, message.to_owned()));
    }

    fn run(&self) -> &RunInfo {
        &self.run
    }
}

pub fn definition(node_type: &str) -> &'static NodeDefinition {
    CATALOG.definition(node_type).unwrap()
}

/// The node type's defaults under `given`, whose undeclared keys are dynamic inputs.
pub fn params(node_type: &str, given: &Value) -> Params {
    let definition = definition(node_type);
    let mut dynamic = entries(given).clone();
    let resolve = |key: &String| {
        (key.clone(), dynamic.shift_remove(key).unwrap_or_else(|| definition.effective_default(key).clone()))
    };
    let declared: Map<_, _> = definition.processor.parameter_properties().keys().map(resolve).collect();
    Params::from_json(&declared.into(), &dynamic.into())
}

/// Also checks that every output meets the processor's own schema.
pub fn execute(node_type: &str, fixed: &Params, params: &Params, host: &TestHost) -> Result<Outputs, NodeError> {
    let spec = &definition(node_type).processor;
    let outputs = match Registry::builtin().get(&spec.id).unwrap().prepare(fixed) {
        Executor::Inline(run) => run(params, host),
        Executor::Async(run) => {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(run(params, host))
        }
    }?;
    // A change to the run's state is given only when there is one.
    for (port, schema) in spec.output_properties().iter().filter(|(port, _)| *port != "state_update") {
        let value = outputs.get(port).unwrap_or_else(|| panic!("{node_type} gave no {port}"));
        assert_eq!(Constraints::of(schema).check(value), [], "{node_type}.{port}");
    }
    Ok(outputs)
}

pub fn try_on(host: &TestHost, node_type: &str, given: Value) -> Result<Value, NodeError> {
    let params = params(node_type, &given);
    execute(node_type, &params, &params, host).map(|outputs| outputs.to_json())
}

/// Runs the node twice, with every parameter fixed and with none, which must come to the same.
pub fn try_run(node_type: &str, given: Value) -> Result<Value, NodeError> {
    let (host, params) = (TestHost::default(), params(node_type, &given));
    let result = execute(node_type, &params, &params, &host);
    assert_eq!(result, execute(node_type, &Params::default(), &params, &host));
    result.map(|outputs| outputs.to_json())
}

pub fn run(node_type: &str, given: Value) -> Value {
    try_run(node_type, given).unwrap()
}

pub fn failure(node_type: &str, given: Value) -> String {
    try_run(node_type, given).unwrap_err().message
}

/// `base` with more keys.
pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(entries(&more).clone());
    base
}

pub fn ports(values: Value) -> Value {
    entries(&values).iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
}
