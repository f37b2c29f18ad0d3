use crate::support::allowance::{Allowance, MAX_ITEMS};
use crate::support::prelude::*;
use crate::support::values::integer;

pub struct Repeat;

impl Processor for Repeat {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "value": schema::any("Value", "What to repeat."),
            "count": schema::integer("Count", "How many times.").at_least(0).at_most(MAX_ITEMS as i64),
        });
        let outputs = json!({
            "items": schema::list("Items", "The value, that many times."),
            "count": schema::integer("Count", "The length of the list."),
            "value": schema::any("Value", "The value, passed on.").hidden(),
        });
        stock_spec("repeat", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("repeat", "Repeat", &self.spec())
            .listed("data", "mdi:repeat", "Makes a list of one value, a number of times.")
            .tagged(&["fill", "times", "duplicate"])
            .connectable(&["value", "count"])
            .configurable(&["value", "count"])
            .required(&["count"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let count = integer(params.get("count")).and_then(|count| usize::try_from(count).ok());
            let count = count.ok_or_else(|| NodeError::new("The count must be a whole number, 0 or more."))?;
            Allowance::new().copies(params.get("value"), count)?;
            let items = vec![params.get("value").clone(); count];
            Ok(Outputs::new().with("items", items).with("count", count).passing_on(params, &["value"]))
        })
    }
}
