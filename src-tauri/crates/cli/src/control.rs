//! Commands that act on runs as a whole.

use runnel_service::{Result, Retention, Service, home};

use crate::output::{count, say};
use crate::{Exit, args};

/// A run that nobody drives is taken over by this process, which stays until the signal has had its effect.
pub fn signal(run_id: &str, send: fn(&Service, &str) -> Result<()>) -> Result<Exit> {
    let service = Service::open(&home()?)?;
    send(&service, run_id)?;
    service.live_runs().iter_mut().for_each(|live| _ = service.block_on(live.settled()));
    Ok(Exit::Done)
}

pub fn history(args: &args::History) -> Result<Exit> {
    let service = Service::open(&home()?)?;
    let before = service.retention()?;
    let limit = |given: Option<u32>, before| given.map_or(before, |given| Some(given).filter(|given| *given > 0));
    let retention =
        Retention { days: limit(args.days, before.days), megabytes: limit(args.megabytes, before.megabytes) };
    let removed = if retention == before { service.prune_history(None)? } else { service.set_retention(retention)? };
    if let Some(days) = retention.days {
        service.clean_up_snapshots(jiff::Timestamp::now().as_millisecond() - i64::from(days) * 86_400_000)?;
    }
    let age = retention.days.map_or("however old".to_owned(), |days| format!("for {}", count(days as usize, "day")));
    let size = retention.megabytes.map_or("at any size".to_owned(), |megabytes| format!("within {megabytes} MB"));
    let used = service.history_bytes()? as f64 / 1e6;
    say(format_args!(
        "Runs are kept {age}, {size}. Removed {}; the database holds {used:.1} MB.",
        count(removed as usize, "run")
    ));
    Ok(Exit::Done)
}
