use crate::support::allowance::{MAX_ITEMS, too_large};
use crate::support::prelude::*;
use crate::support::values::integer;

pub struct Range;

impl Processor for Range {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "start": schema::integer("Start", "The first number.").default(1),
            "end": schema::integer("End", "The last number, which is included. If it lies behind the start, the list is empty."),
            "step": schema::integer("Step", "What is added each time. A negative step counts down.").default(1),
        });
        let outputs = json!({
            "items": schema::list("Numbers", "The numbers, a million at most."),
            "count": schema::integer("Count", "How many there are."),
            "start": schema::echo("integer", "Start"),
            "end": schema::echo("integer", "End"),
            "step": schema::echo("integer", "Step"),
        });
        stock_spec("range", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("range", "Range", &self.spec())
            .listed("data", "mdi:numeric", "Makes a list of whole numbers from a start to an end.")
            .tagged(&["sequence", "count", "series"])
            .connectable(&["start", "end", "step"])
            .configurable(&["start", "end", "step"])
            .required(&["end"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(run)
    }
}

fn run(params: &Params, _: &dyn Host) -> Result<Outputs, NodeError> {
    let [start, step] = ["start", "step"].map(|key| integer(params.get(key)).unwrap_or(1));
    let end = integer(params.get("end")).ok_or_else(|| NodeError::new("The range has no end."))?;
    if step == 0 {
        return Err(NodeError::new("The step cannot be 0."));
    }
    let distance = (i128::from(end) - i128::from(start)) * i128::from(step.signum());
    let count = if distance < 0 { 0 } else { distance / i128::from(step).abs() + 1 };
    if count > MAX_ITEMS as i128 {
        return Err(too_large(format!("The range would have {count} numbers, but {MAX_ITEMS} is the most.")));
    }
    let items: Value = std::iter::successors(Some(start), |last| last.checked_add(step)).take(count as usize).collect();
    Ok(Outputs::new()
        .with("items", items)
        .with("count", count as usize)
        .with("start", start)
        .with("end", end)
        .with("step", step))
}
