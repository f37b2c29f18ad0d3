//! The run's state, which nodes change through `state_update` and read through reserved parameters (SG-1 to SG-3).

use std::sync::Arc;

use runnel_compiler::interface::InitialData;
use runnel_compiler::plan::InputSlot;
use runnel_model::value::{entries, items};
use runnel_model::{Answer, NodeError, Shared};
use serde_json::{Map, Value, json};

use super::graph::GraphState;

/// The fields that an update replaces. Any other that is not merged or appended to is ignored.
const REPLACED: [&str; 6] = ["threadId", "currentNodeId", "iterationCount", "status", "isComplete", "error"];

/// A job that was handed a part keeps it as it was; when nobody holds one, an update changes it in place.
#[derive(Debug)]
pub(super) struct RunState {
    messages: Shared,
    data: Shared,
    metadata: Shared,
    replaced: Map<String, Value>,
}

impl Default for RunState {
    fn default() -> Self {
        Self { messages: json!([]).into(), data: json!({}).into(), metadata: json!({}).into(), replaced: Map::new() }
    }
}

impl RunState {
    /// A session's next turn starts with what the last one kept, and with no outcome or position (SG-12).
    pub fn carried_in(initial: &InitialData) -> Self {
        let mut state = Self::default();
        // It holds no iteration count, which is all that can be refused.
        initial.thread().inspect(|kept| _ = state.merge(kept, u32::MAX));
        state
    }

    pub fn kept(&self) -> Value {
        json!({"messages": self.messages, "data": self.data, "metadata": self.metadata, "threadId": self.replaced.get("threadId")})
    }

    pub fn merge(&mut self, update: &Value, max_iterations: u32) -> Result<(), NodeError> {
        for (field, value) in entries(update) {
            let part = match field.as_str() {
                "messages" => &mut self.messages,
                "data" => &mut self.data,
                "metadata" => &mut self.metadata,
                known if REPLACED.contains(&known) => {
                    self.replaced.insert(field.clone(), value.clone());
                    continue;
                }
                _ => continue,
            };
            match Arc::make_mut(part) {
                Value::Object(map) => map.extend(entries(value).clone()),
                list => list.as_array_mut().into_iter().for_each(|list| list.extend_from_slice(items(value))),
            }
        }
        // SG-14.
        let count = &update["iterationCount"];
        if count.as_f64().is_some_and(|count| count > max_iterations.into()) {
            let error = NodeError::new(format!(
                "The run's iteration count reached {count}, and max_iterations is {max_iterations}."
            ));
            return Err(error
                .with_code("max_iterations_exceeded")
                .with_details(json!({"max_iterations": max_iterations, "current_iterations": count})));
        }
        Ok(())
    }
}

impl GraphState {
    /// The reserved parameters that a node declares. They are never recorded (SG-2).
    pub(super) fn injected(&self, node: usize, answer: Option<&Answer>) -> Vec<(InputSlot, Shared)> {
        if self.nodes[node].state_slots.is_empty() {
            return Vec::new();
        }
        let state = &self.state;
        let iteration = || {
            let mut heads = self.plan.nodes[node].driven_by.iter().rev().map(|index| self.plan.loops[*index].head);
            heads.find_map(|head| self.nodes[head].iteration.as_ref())
        };
        let iterator = || {
            iteration()
                .map(|iteration| json!({"current_index": iteration.index(), "total_count": iteration.items().len()}))
        };
        let value = |name| -> Option<Shared> {
            Some(match name {
                "__data__" => state.data.clone(),
                "__messages__" => state.messages.clone(),
                "__iterator__" => iterator()?.into(),
                "__current_item__" => {
                    iteration().and_then(|iteration| iteration.items().get(iteration.index()))?.clone().into()
                }
                "__interrupt_id__" => json!(answer?.question_id).into(),
                _ => {
                    let mut whole = json!({"messages": state.messages, "data": state.data, "metadata": state.metadata, "iterator": iterator()});
                    whole.as_object_mut()?.extend(state.replaced.clone());
                    whole.into()
                }
            })
        };
        self.nodes[node].state_slots.iter().filter_map(|(slot, name)| Some((*slot, value(*name)?))).collect()
    }
}
