use rusqlite::{Connection, params};

use crate::Error;

/// How many runs of that workflow `parent_id` has called since then, in Unix milliseconds, and seen end.
pub fn ended_calls(connection: &Connection, parent_id: &str, workflow_id: &str, since: i64) -> Result<u32, Error> {
    let mut query = connection.prepare_cached(
        "SELECT count(*) FROM runs
         WHERE parent_id = ?1 AND workflow_id = ?2 AND started_at >= ?3 AND status NOT IN ('running', 'paused')",
    )?;
    Ok(query.query_row(params![parent_id, workflow_id, since], |row| row.get(0))?)
}
