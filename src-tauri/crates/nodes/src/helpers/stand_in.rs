use runnel_model::reserved;

use crate::support::prelude::*;
use crate::support::values::dynamic_outputs;

pub struct StandIn;

impl Processor for StandIn {
    fn spec(&self) -> ProcessorSpec {
        let value = schema::any("Value", "What this output always gives, as JSON.").format("json");
        let parameters = json!({
            "dynamicInputs": schema::dynamic_ports("Inputs", "The node waits for these, and ignores their values.", None),
            "dynamicOutputs": schema::dynamic_ports("Outputs", "Each gives its fixed value.", Some(value)),
        });
        ProcessorSpec::new("runnel:stand_in", parameters, json!({}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("stand_in", "Stand-in", &self.spec())
            .listed(
                "helpers",
                "mdi:puzzle-outline",
                "Gives fixed values, in place of a node that is missing or not built yet.",
            )
            .tagged(&["mock", "placeholder", "constant", "sample data"])
            .configurable(&["dynamicInputs", "dynamicOutputs"])
    }

    fn prepare(&self, fixed: &Params) -> Executor {
        let outputs = Prepared::new(fixed, &[reserved::DYNAMIC_OUTPUTS], |params| {
            Ok(dynamic_outputs(params).fold(Outputs::new(), |outputs, (name, value)| outputs.with(name, value.clone())))
        });
        Executor::inline(move |params, _| outputs.with(params, |outputs| Ok(outputs.clone())))
    }
}
