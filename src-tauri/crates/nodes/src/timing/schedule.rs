use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use runnel_model::value::excerpt;

use crate::support::prelude::*;

pub struct Schedule;

impl Processor for Schedule {
    fn spec(&self) -> ProcessorSpec {
        let help = "A date and time such as 2026-01-31 09:00, in this machine's time zone unless it has an offset; or Unix time.";
        super::spec("schedule", json!({"when": schema::text("When", help)}), json!({}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("schedule", "Wait Until", &self.spec())
            .listed(
                "timing",
                "mdi:calendar-clock",
                "Waits until a date and time. One that has passed is not waited for.",
            )
            .tagged(&["schedule", "later", "pause"])
            .connectable(&["when"])
            .configurable(&["when"])
            .required(&["when"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| super::wait(host, |_| due(params.text("when").trim())))
    }
}

fn due(when: &str) -> Result<i64, NodeError> {
    let unix = || Timestamp::from_second(when.parse().ok()?).ok();
    let local = || TimeZone::system().to_timestamp(when.parse::<DateTime>().ok()?).ok();
    let time = unix().or_else(|| when.parse().ok()).or_else(local);
    let refusal =
        || NodeError::new(format!("\"{}\" is not a date and time. Write it as 2026-01-31 09:00.", excerpt(when)));
    time.map(Timestamp::as_millisecond).ok_or_else(refusal)
}
