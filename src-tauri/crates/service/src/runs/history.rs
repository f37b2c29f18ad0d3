//! Keeps the history of runs within the limits that the user sets.

use runnel_store::library;
use runnel_store::runs::retention;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Result, Service};

const SETTING: &str = "retention";
const DAY: i64 = 24 * 60 * 60 * 1000;
const MEGABYTE: u64 = 1_000_000;
/// So that no transaction keeps a live run from committing for long.
const RUNS_AT_A_TIME: usize = 50;

/// `None` is no limit. A run that has not ended is never removed, nor one that such a run continues.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct Retention {
    pub days: Option<u32>,
    /// Of the whole database.
    pub megabytes: Option<u32>,
}

impl Default for Retention {
    fn default() -> Self {
        Self { days: Some(90), megabytes: Some(2000) }
    }
}

impl Service {
    pub fn retention(&self) -> Result<Retention> {
        let stored = self.store.read(|connection| library::setting(connection, SETTING))?;
        Ok(stored.and_then(|stored| Retention::deserialize(stored).ok()).unwrap_or_default())
    }

    /// Applies it at once, and gives the number of runs removed.
    pub fn set_retention(&self, retention: Retention) -> Result<u32> {
        self.store.write(move |connection| library::put_setting(connection, SETTING, &json!(retention)))?;
        self.prune_history(None)
    }

    pub fn history_bytes(&self) -> Result<u64> {
        Ok(self.store.read(retention::used_bytes)?)
    }

    /// Removes the oldest runs until both limits hold, but not `keeping`. It costs two lookups when they hold already.
    pub fn prune_history(&self, keeping: Option<&str>) -> Result<u32> {
        let Retention { days, megabytes } = self.retention()?;
        let oldest_kept = days.map_or(i64::MIN, |days| runnel_runtime::now() - i64::from(days) * DAY);
        let most_bytes = megabytes.map_or(u64::MAX, |megabytes| u64::from(megabytes) * MEGABYTE);
        if self.store.read(retention::oldest_start)?.is_none_or(|start| start >= oldest_kept)
            && self.history_bytes()? <= most_bytes
        {
            return Ok(0);
        }
        let mut removed = 0;
        loop {
            let keeping = keeping.map(str::to_owned);
            let count = self.store.write(move |connection| -> Result<usize> {
                let mut count = 0;
                for (id, started_at) in retention::removable(connection, RUNS_AT_A_TIME + 1)?
                    .into_iter()
                    .filter(|(id, _)| Some(id) != keeping.as_ref())
                {
                    if started_at >= oldest_kept && retention::used_bytes(connection)? <= most_bytes {
                        break;
                    }
                    retention::remove(connection, &id)?;
                    count += 1;
                }
                Ok(count)
            })?;
            removed += count as u32;
            if count < RUNS_AT_A_TIME {
                break;
            }
        }
        if removed > 0 {
            self.store.shrink()?;
        }
        Ok(removed)
    }
}
