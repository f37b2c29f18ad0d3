use jiff::ZonedDateTime;
use runnel_expr::date;
use runnel_model::value::excerpt;

use crate::support::prelude::*;
use crate::support::records::numeric;
use crate::support::values::to_text;

pub struct DateTime;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Format,
    ToUnix,
    ToIso,
    FromUnix,
}

const OPERATION: Choice<Operation> = Choice {
    key: "operation",
    options: &[
        ("current", Operation::Format),
        ("timestamp", Operation::ToUnix),
        ("iso", Operation::ToIso),
        ("unix", Operation::FromUnix),
    ],
};

const DEFAULT_FORMAT: &str = "Y-m-d H:i:s";

impl Processor for DateTime {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "datetime": schema::any("Date", "Such as `2025-03-01 14:30`, `tomorrow 9:00`, `-2 weeks` or a Unix time. Empty means now.")
                .with("type", json!(["string", "number"])),
            "operation": OPERATION.property(
                "Operation",
                "What the text output holds: the date in your format (`current`), as Unix time (`timestamp`) or in ISO \
                 8601 (`iso`). `unix` is like `current`, but accepts only a Unix time.",
            ),
            "format": schema::text("Format", "In PHP's date letters, such as `D j M Y, H:i`.").default(DEFAULT_FORMAT),
            "timezone": schema::text(
                "Time zone",
                "Such as `Europe/Berlin` or `+02:00`. The result is in it, and so is a date that names no zone.",
            )
            .default("UTC"),
        });
        let outputs = json!({
            "datetime": schema::text("Text", "The date, written as the operation says."),
            "iso": schema::text("ISO 8601", "Such as `2025-03-01T14:30:00+01:00`."),
            "timestamp": schema::number("Unix time", "Seconds since 1970."),
            "operation": schema::echo("string", "Operation"),
            "format": schema::echo("string", "Format"),
            "timezone": schema::echo("string", "Time zone"),
        });
        stock_spec("date_time", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("date_time", "Date and Time", &self.spec())
            .listed(
                "helpers",
                "mdi:calendar-clock",
                "Gives the time now, or converts a date to another format or time zone.",
            )
            .tagged(&["today", "timestamp", "clock"])
            .connectable(&["datetime"])
            .configurable(&["datetime", "operation", "format", "timezone"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(run)
    }
}

fn run(params: &Params, host: &dyn Host) -> Result<Outputs, NodeError> {
    let (operation, given) = (OPERATION.read(params)?, params.get("datetime"));
    if operation == Operation::FromUnix && numeric(given).is_none() && !to_text(given).trim().is_empty() {
        return Err(NodeError::new(format!("{} is not a Unix time.", excerpt(&given.to_string()))));
    }
    let moment = moment(params, host).map_err(|error| NodeError::new(format!("The date cannot be read: {error}.")))?;
    let letters = match operation {
        Operation::ToUnix => "U",
        Operation::ToIso => "c",
        Operation::Format | Operation::FromUnix => or(params.text("format"), DEFAULT_FORMAT),
    };
    Ok(Outputs::new()
        .with("datetime", date::format(&moment, letters))
        .with("iso", date::format(&moment, "c"))
        .with("timestamp", moment.timestamp().as_second())
        .passing_on(params, &["operation", "format", "timezone"]))
}

fn moment(params: &Params, host: &dyn Host) -> Result<ZonedDateTime, runnel_expr::Error> {
    let zone = date::time_zone(or(params.text("timezone"), "UTC"))?;
    let now = host.now().to_zoned_datetime(zone.clone());
    Ok(date::parse(&to_text(params.get("datetime")), &now)?.with_time_zone(zone))
}

fn or<'a>(text: &'a str, default: &'a str) -> &'a str {
    if text.trim().is_empty() { default } else { text }
}
