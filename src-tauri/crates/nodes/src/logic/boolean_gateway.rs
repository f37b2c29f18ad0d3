use super::branches::{self, Branches};
use crate::support::prelude::*;

pub struct BooleanGateway;

impl Processor for BooleanGateway {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "value": schema::boolean("Value", "Decides the branch. No value counts as false.").default(false),
            "branches": branches::true_or_false(),
        });
        stock_spec("boolean_gateway", parameters, json!({}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("boolean_gateway", "Boolean Gateway", &self.spec())
            .listed("logic", "mdi:toggle-switch-outline", "Takes one branch for true and another for false.")
            .tagged(&["if", "condition", "branch"])
            .drawn_as("gateway")
            .connectable(&["value"])
            .configurable(&["branches"])
    }

    fn prepare(&self, fixed: &Params) -> Executor {
        let branches = Branches::prepare(fixed);
        Executor::inline(move |params, _| {
            let value = Some(params.get("value")).filter(|value| !value.is_null()).unwrap_or(&Value::Bool(false));
            branches.with(params, |branches| branches.take(value))
        })
    }
}
