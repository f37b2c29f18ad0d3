use super::rows::{self, Rows};
use crate::support::allowance::Allowance;
use crate::support::prelude::*;

pub struct StackRows;

impl Processor for StackRows {
    fn spec(&self) -> ProcessorSpec {
        let two = json!([{"name": "first", "dataType": "array"}, {"name": "second", "dataType": "array"}]);
        let inputs = schema::dynamic_ports("Inputs", "Each takes a list of rows, or one row.", None).default(two);
        let outputs =
            json!({"rows": rows::output("Those of every input, in the inputs' order."), "count": rows::count()});
        super::spec("stack_rows", json!({"dynamicInputs": inputs}), outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("stack_rows", "Stack Rows", &self.spec())
            .listed("tables", "mdi:table-row-plus-after", "Puts several lists of rows one under the other.")
            .tagged(&["append", "concatenate", "union", "table"])
            .configurable(&["dynamicInputs"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let (mut stacked, mut allowance) = (Vec::new(), Allowance::new());
            for (name, value) in params.dynamic() {
                allowance.copies(value, 1)?;
                match &**value {
                    Value::Array(_) | Value::Null => stacked.extend_from_slice(Rows::of(params, name)?.all),
                    Value::Object(_) => stacked.push(Value::clone(value)),
                    other => {
                        let message = format!("\"{name}\" is {}, not rows.", runnel_model::value::kind(other));
                        return Err(NodeError::new(message).with_code("INVALID_INPUT"));
                    }
                }
            }
            Ok(rows::with_count(stacked))
        })
    }
}
