use crate::support::prelude::*;

pub struct Delay;

const UNIT: Choice<f64> = Choice {
    key: "unit",
    options: &[("seconds", 1e3), ("milliseconds", 1.0), ("minutes", 60e3), ("hours", 3600e3), ("days", 86400e3)],
};

impl Processor for Delay {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "value": schema::number("Length", "How long to wait.").at_least(0),
            "unit": UNIT.property("Unit", "What the length counts."),
        });
        super::spec("delay", parameters, json!({}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("delay", "Delay", &self.spec())
            .listed("timing", "mdi:timer-sand", "Waits for a while. Other branches go on.")
            .tagged(&["wait", "sleep", "pause"])
            .connectable(&["value"])
            .configurable(&["value", "unit"])
            .required(&["value"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            super::wait(host, |now| {
                Ok(now.saturating_add((params.get("value").as_f64().unwrap_or_default() * UNIT.read(params)?) as i64))
            })
        })
    }
}
