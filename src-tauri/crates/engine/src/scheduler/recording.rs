//! Turns a result into what the journal stores of it.

use std::sync::Arc;

use runnel_compiler::plan::{PlanNode, PortValues};
use runnel_model::Shared;

use super::Arrival;
use crate::{Json, OutputKey, ValueRef};

/// An output that only passes on an input or a setting is stored as a reference to it.
pub(super) fn outputs(
    node: &PlanNode,
    arrivals: &[Arrival],
    values: &PortValues,
    recorded: &mut Vec<(OutputKey, ValueRef)>,
) {
    let refer = |value: &Shared| {
        let is_held_elsewhere = Arc::strong_count(value) > 1;
        let passed_on = is_held_elsewhere.then(|| passed_on(node, arrivals, value)).flatten();
        passed_on.unwrap_or_else(|| ValueRef::Value(Json(value.clone())))
    };
    for (slot, value) in values.slots.iter().enumerate() {
        if let Some(value) = value {
            recorded.push((OutputKey::Slot(slot), refer(value)));
        }
    }
    for (name, value) in &values.extra {
        recorded.push((OutputKey::Named(name.clone()), refer(value)));
    }
}

#[inline(never)]
fn passed_on(node: &PlanNode, arrivals: &[Arrival], value: &Shared) -> Option<ValueRef> {
    let input = arrivals.iter().position(|arrival| Arc::ptr_eq(&arrival.value, value)).map(ValueRef::Input);
    let is_setting = |slot: &usize| node.parameters.fallback(*slot).is_some_and(|setting| Arc::ptr_eq(setting, value));
    input.or_else(|| (0..node.parameters.names().len()).find(is_setting).map(ValueRef::Setting))
}

/// The way back, for recovery. `None` if the record does not fit the job.
pub(crate) fn restore(node: &PlanNode, arrivals: &[Arrival], outputs: &[(OutputKey, ValueRef)]) -> Option<PortValues> {
    let mut values = PortValues::default();
    for (key, stored) in outputs {
        let value = match stored {
            ValueRef::Value(json) => &json.0,
            ValueRef::Input(place) => &arrivals.get(*place)?.value,
            ValueRef::Setting(slot) => node.parameters.fallback(*slot)?,
        };
        match key {
            OutputKey::Named(name) => values.extra.push((name.clone(), value.clone())),
            OutputKey::Slot(slot) => {
                node.outputs.name(*slot)?;
                values.slots.resize(values.slots.len().max(slot + 1), None);
                values.slots[*slot] = Some(value.clone());
            }
        }
    }
    Some(values)
}
