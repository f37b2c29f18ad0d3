//! Checks a caller's inputs and routes them to their ports (MAN-10 to MAN-16).

use std::sync::Arc;

use indexmap::IndexMap;
use runnel_model::constraints::{JsonType, check_membership};
use runnel_model::value::{excerpt, kind, nearest};
use runnel_model::{Direction, Document, Shared};
use serde_json::{Map, Value};

use super::Contract;

/// Values by node and port (DATA-6). It cannot be deserialized, so no request can bring one (MAN-12).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct InitialData(IndexMap<String, IndexMap<String, Shared>>);

impl InitialData {
    pub fn insert(&mut self, node_id: &str, port: &str, value: Shared) {
        self.0.entry(node_id.to_owned()).or_default().insert(port.to_owned(), value);
    }

    /// From `{node: {port: value}}`, as a stored run holds it. An entry that is not such a map is ignored.
    pub fn from_node_keyed(data: &Value) -> Self {
        let mut initial = Self::default();
        for (node_id, ports) in runnel_model::value::entries(data) {
            runnel_model::value::entries(ports)
                .iter()
                .for_each(|(port, value)| initial.insert(node_id, port, Arc::new(value.clone())));
        }
        initial
    }

    pub fn to_json(&self) -> Value {
        let ports = |node_id| self.of(node_id).map(|(port, value)| (port, Value::clone(value))).collect::<Value>();
        self.0.keys().map(|node_id| (node_id.as_str(), ports(node_id))).collect()
    }

    /// The run state that the session's last turn left. It is kept under an id that no node can have.
    pub fn thread(&self) -> Option<&Shared> {
        self.0.get("")?.get("__state__")
    }

    pub fn set_thread(&mut self, state: Value) {
        self.insert("", "__state__", Arc::new(state));
    }

    /// The trigger node that it has an event for.
    pub fn fired(&self) -> Option<&str> {
        self.0.iter().find(|(_, ports)| ports.contains_key(runnel_model::reserved::EVENT)).map(|(id, _)| id.as_str())
    }

    /// Each node and port that has a value.
    pub fn places(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|(node_id, ports)| ports.keys().map(move |port| (node_id.as_str(), port.as_str())))
    }

    pub fn of(&self, node_id: &str) -> impl Iterator<Item = (&str, &Shared)> + use<'_> {
        self.0.get(node_id).into_iter().flatten().map(|(port, value)| (port.as_str(), value))
    }
}

/// Its message ends by saying what the workflow accepts (MAN-15).
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InputError {
    pub message: String,
    /// The names at fault.
    pub names: Vec<String>,
}

/// Undeclared keys, then absent required inputs, then values: the first stage that fails gives the one message.
pub fn resolve_inputs(
    document: &Document,
    contract: &Contract,
    inputs: Map<String, Value>,
) -> Result<InitialData, InputError> {
    // A stored entry that is incomplete is dropped; strictness is about the caller's keys (MAN-14).
    let manifest: Vec<_> = document.manifest(Direction::Input).filter(|entry| entry.is_complete()).collect();
    let accepted = || manifest.iter().map(|entry| entry.name());
    let stage = |faults: Vec<(&str, String)>| {
        if faults.is_empty() {
            return Ok(());
        }
        let (names, mut sentences): (Vec<_>, Vec<_>) =
            faults.into_iter().map(|(name, fault)| (name.to_owned(), fault)).unzip();
        sentences.push(match manifest.len() {
            0 => "This workflow accepts no inputs.".to_owned(),
            _ => format!("Accepted inputs: {}.", accepted().collect::<Vec<_>>().join(", ")),
        });
        Err(InputError { message: sentences.join(" "), names })
    };

    let undeclared = inputs.keys().filter(|key| accepted().all(|name| name != *key)).map(|key| {
        let hint = nearest(key, accepted()).map_or(".".to_owned(), |near| format!("; did you mean \"{near}\"?"));
        (key.as_str(), format!("The workflow \"{}\" has no input \"{}\"{hint}", document.id(), excerpt(key)))
    });
    stage(undeclared.collect())?;
    let absent = manifest.iter().filter(|entry| contract.is_required(**entry) && !inputs.contains_key(entry.name()));
    stage(
        absent.map(|entry| (entry.name(), format!("The required input \"{}\" is missing.", entry.name()))).collect(),
    )?;
    let refused = inputs.iter().filter_map(|(name, value)| {
        let fault = value_fault(contract.fragment(Direction::Input, name), value)?;
        Some((name.as_str(), format!("The input \"{name}\" {fault}.")))
    });
    stage(refused.collect())?;

    let inputs: IndexMap<_, _> = inputs.into_iter().map(|(name, value)| (name, Arc::new(value))).collect();
    let mut initial = InitialData::default();
    for entry in &manifest {
        inputs.get(entry.name()).inspect(|value| initial.insert(entry.node_id(), entry.port(), Arc::clone(value)));
    }
    Ok(initial)
}

/// Only `type` and `enum` are enforced, and nothing is converted (MAN-16).
fn value_fault(fragment: &Value, value: &Value) -> Option<String> {
    let wanted = match fragment["type"].as_str().unwrap_or_default() {
        "array" | "object" | "json" => (!value.is_array() && !value.is_object()).then_some("a list or an object"),
        name => JsonType::named(name).filter(|wanted| !wanted.accepts(value)).map(JsonType::description),
    };
    match wanted {
        Some(wanted) => Some(format!("must be {wanted}, but is {}", kind(value))),
        None => Some(check_membership(fragment["enum"].as_array()?, value)?.message),
    }
}
