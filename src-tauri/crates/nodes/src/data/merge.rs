use crate::support::allowance::Allowance;
use crate::support::prelude::*;

pub struct Merge;

const BY_NAME: Choice<bool> = Choice { key: "output_mode", options: &[("array", false), ("object", true)] };

impl Processor for Merge {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "dynamicInputs": schema::dynamic_ports("Inputs", "The values to gather. One with no wire is null.", None),
            "output_mode": BY_NAME.property("Result", "A list in the inputs' order, or an object by their names."),
        });
        stock_spec("merge", parameters, json!({"merged": schema::any("Merged", "All the inputs, as one value.")}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("merge", "Merge", &self.spec())
            .listed("data", "mdi:call-merge", "Gathers several inputs into one list or object.")
            .tagged(&["combine", "join", "collect", "variables"])
            .configurable(&["dynamicInputs", "output_mode"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let mut allowance = Allowance::new();
            params.dynamic().try_for_each(|(_, value)| allowance.copies(value, 1))?;
            let inputs = params.dynamic().map(|(name, value)| (name, Value::clone(value)));
            let merged: Value =
                if BY_NAME.read(params)? { inputs.collect() } else { inputs.map(|(_, value)| value).collect() };
            Ok(Outputs::new().with("merged", merged))
        })
    }
}
