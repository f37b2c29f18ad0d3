use super::branches::{self, Branches};
use crate::support::prelude::*;

pub struct AOrB;

const EVEN: f64 = 50.0;

impl Processor for AOrB {
    fn spec(&self) -> ProcessorSpec {
        let weight = |title, description| schema::number(title, description).at_least(0).default(EVEN);
        let default = json!([{"name": "A", "value": "a"}, {"name": "B", "value": "b"}]);
        let parameters = json!({
            "weight_a": weight("Weight of A", "The chance of A is its share of the two weights."),
            "weight_b": weight("Weight of B", "The chance of B is its share of the two weights."),
            "branches": branches::property("The port taken for `a`, and the one for `b`.", default).advanced(),
        });
        stock_spec("a_or_b", parameters, json!({}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("a_or_b", "A or B", &self.spec())
            .listed("logic", "mdi:dice-multiple-outline", "Takes one of two branches at random, by weight.")
            .tagged(&["split test", "chance", "gateway"])
            .drawn_as("gateway")
            .configurable(&["weight_a", "weight_b", "branches"])
    }

    fn prepare(&self, fixed: &Params) -> Executor {
        let branches = Branches::prepare(fixed);
        Executor::inline(move |params, host| {
            let [a, b] = ["weight_a", "weight_b"].map(|key| params.get(key).as_f64().unwrap_or(EVEN));
            if a + b <= 0.0 {
                return Err(NodeError::new("At least one of the two weights must be more than 0."));
            }
            let outcome = if host.random() * (a + b) < a { "a" } else { "b" };
            branches.with(params, |branches| branches.take(&outcome.into()))
        })
    }
}
