use runnel_model::Instance;
use runnel_model::value::text;

use super::{ScheduleProblem, Timetable};
use crate::support::prelude::*;

pub const PROCESSOR: &str = "runnel:on_schedule";

pub struct OnSchedule;

impl Processor for OnSchedule {
    fn spec(&self) -> ProcessorSpec {
        let schedule = "A cron expression: minute, hour, day, month and weekday.";
        let missed = "For times that passed while the machine slept or Runnel was closed: `once` makes up for all of them with one run, `skip` with none, and `each` with a run for each, one after another.";
        let overlap = "While a run of this workflow is unfinished: `skip` drops the firing, `buffer` keeps one for the next time, `cancel` ends that run after its work in flight, and `terminate` at once.";
        let jitter = |title, help| schema::integer(title, help).default(0).at_most(86_400).advanced();
        let parameters = json!({
            "schedule": schema::text("Schedule", schedule).default("0 8 * * MON-FRI").with("x-widget", "schedule"),
            "timezone": schema::text("Time zone", "Such as `Europe/Berlin`. Empty is this machine's.").default("").with("x-widget", "timeZone"),
            "missed": schema::one_of("Missed times", missed, &["once", "skip", "each"]),
            "overlap": schema::one_of("Overlap", overlap, &["skip", "buffer", "cancel", "terminate"]),
            "jitter_min": jitter("Least delay", "The shortest random delay of a firing, in seconds."),
            "jitter_max": jitter("Most delay", "The longest random delay of a firing, in seconds. 0 is none."),
        });
        let outputs = json!({
            "scheduled_for": schema::text("Due at", "The time that the run is for, in ISO 8601."),
            "missed": schema::integer("Missed", "How many missed times the run makes up for.").hidden(),
        });
        super::spec(PROCESSOR, parameters, outputs).with_check(check)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("on_schedule", "On a Schedule", &self.spec())
            .listed(
                "triggers",
                "mdi:calendar-sync-outline",
                "Starts the saved workflow at set times, once it is switched on.",
            )
            .tagged(&["cron", "timer", "daily", "every", "start"])
            .configurable(&["schedule", "timezone", "missed", "overlap", "jitter_min", "jitter_max"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            let event = super::event(params, host);
            let now = || Timetable::new("", params.text("timezone")).stamp(host.now());
            Ok(Outputs::new()
                .with("scheduled_for", event["scheduled_for"].as_str().map_or_else(now, str::to_owned))
                .with("missed", event["missed"].as_u64().unwrap_or(0))
                .with_shared("data", event))
        })
    }
}

fn check(node: Instance<'_>) -> Vec<(&'static str, String)> {
    let problem = Timetable::new(text(node.setting("schedule")), text(node.setting("timezone"))).problem;
    let key = |code| if code == ScheduleProblem::INVALID_TIMEZONE { "timezone" } else { "schedule" };
    problem.into_iter().map(|problem| (key(problem.code), problem.message)).collect()
}
