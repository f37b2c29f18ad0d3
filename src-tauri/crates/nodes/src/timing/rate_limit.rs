use std::time::Duration;

use crate::support::prelude::*;
use crate::support::values::integer;

pub struct RateLimit;

const YEAR: i64 = 366 * 86_400;

impl Processor for RateLimit {
    fn spec(&self) -> ProcessorSpec {
        let shared =
            "Nodes with the same name share one count, in any workflow. With none, the count is this node's own.";
        let parameters = json!({
            "limit": schema::integer("Limit", "How many may pass in any one window.").at_least(1),
            "window": schema::integer("Window", "In seconds.").at_least(1).at_most(YEAR),
            "identifier": schema::text("Name", shared),
        });
        super::spec(
            "rate_limit",
            parameters,
            json!({"throttled": schema::boolean("Throttled", "Whether this one had to wait.")}),
        )
    }

    fn node_type(&self) -> NodeType {
        let description =
            "Lets so many through in any window, and makes the rest wait. The count starts afresh when Runnel does.";
        NodeType::seed("rate_limit", "Rate Limit", &self.spec())
            .listed("timing", "mdi:speedometer-slow", description)
            .tagged(&["throttle", "slow", "pause"])
            .connectable(&["identifier"])
            .configurable(&["limit", "window", "identifier"])
            .required(&["limit", "window"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            let [limit, window] = ["limit", "window"].map(|key| integer(params.get(key)).unwrap_or(1).max(1));
            let driver = host.driver()?;
            // A place that is free is booked for now, which may be a moment after the node read the clock.
            let reserve = |now: i64| {
                let place =
                    driver.reserve(params.text("identifier"), limit as usize, Duration::from_secs(window as u64));
                Ok(if place <= host.now().as_millisecond() { now } else { place })
            };
            Ok(super::wait(host, reserve)?.with("throttled", driver.reply().is_some()))
        })
    }
}
