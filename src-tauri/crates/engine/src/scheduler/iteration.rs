//! A ForEach's place in its list (SG-4, SG-5). There is one for each head, so loops can nest or follow one another.

use std::sync::Arc;

use runnel_model::value::null;
use runnel_model::{NodeError, Shared, reserved};
use serde_json::Value;

use super::graph::GraphState;
use super::{Arrival, Turn};

#[derive(Debug)]
pub(super) struct Iteration {
    items: Shared,
    index: usize,
    collected: Vec<Shared>,
}

impl Iteration {
    /// What is not a list is a list of one.
    pub fn items(&self) -> &[Value] {
        self.items.as_array().map_or(std::slice::from_ref(&*self.items), Vec::as_slice)
    }

    pub fn index(&self) -> usize {
        self.index
    }
}

impl GraphState {
    /// Goes on to the next item if a loopback brought the node here, and starts afresh if anything else did.
    pub(super) fn take_turn(&mut self, node: usize, arrivals: &[Arrival]) -> Arc<Turn> {
        let (state, parameters) = (&mut self.nodes[node], &self.plan.nodes[node].parameters);
        let iteration = match state.iteration.take().filter(|_| state.reentry.is_some()) {
            Some(mut iteration) => {
                let on = |port| arrivals.iter().rfind(|arrival| Some(arrival.slot) == parameters.input_slot(port));
                iteration.collected.push(
                    on("item_result")
                        .or_else(|| on(reserved::LOOP_BACK))
                        .map_or_else(null, |arrival| arrival.value.clone()),
                );
                iteration.index += 1;
                iteration
            }
            None => {
                let items =
                    parameters.assemble(arrivals.iter().map(|arrival| (arrival.slot, &arrival.value))).shared("items");
                Iteration { items, index: 0, collected: Vec::new() }
            }
        };
        let iteration = state.iteration.insert(iteration);
        let (index, count) = (iteration.index, iteration.items().len());
        let collected = if index < count { Vec::new() } else { std::mem::take(&mut iteration.collected) };
        Arc::new(Turn { items: iteration.items.clone(), index, count, collected })
    }

    pub(super) fn is_exhausted(&self, node: usize) -> bool {
        self.nodes[node].iteration.as_ref().is_some_and(|iteration| iteration.index >= iteration.items().len())
    }

    fn stalled(&self, node: usize) -> Option<String> {
        let iteration = self.nodes[node].iteration.as_ref()?;
        Some(format!(
            "{} stopped at item {} of {}",
            self.plan.nodes[node].describe(),
            iteration.index + 1,
            iteration.items().len()
        ))
    }

    /// When an outer round moves on from a ForEach that has items left.
    pub(super) fn abandon_iteration(&mut self, of_loop: usize) {
        let head = self.plan.loops[of_loop].head;
        if self.nodes[head].iteration.take().is_some() && !self.loops[of_loop].left {
            let name = self.plan.nodes[head].describe();
            self.warnings.insert(format!("{name} left items out, because nothing reached its \"Loop back\" port."));
        }
    }

    /// At quiescence. A ForEach may be left on purpose, by a branch or an error edge that leads out of its body. One
    /// that merely ran dry has dropped items, and that must not pass for a success.
    pub(super) fn unfinished_iteration(&mut self) -> Option<(usize, NodeError)> {
        for node in (0..self.nodes.len()).rev() {
            let Some(stalled) = self.stalled(node) else { continue };
            if !self.plan.nodes[node].heads.is_some_and(|index| self.loops[index].left) {
                let message = format!(
                    "{stalled}, because nothing reached its \"Loop back\" port. Wire every path through the loop to it."
                );
                return Some((node, NodeError::new(message).with_code("LOOP_STALLED")));
            }
            self.warnings.insert(format!("{stalled}, because a branch or an error wire led out of the loop."));
        }
        None
    }
}
