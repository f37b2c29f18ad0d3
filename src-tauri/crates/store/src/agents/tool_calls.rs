//! The ledger of a run's tool calls, and the artifacts that they gave.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use serde_json::Value;

use super::{IN_TREE, json_at};

/// RT-TOOL-6.
const LARGEST_PAYLOAD: usize = 512 * 1024;
const MOST_ARTIFACTS: usize = 50;
const MOST_PAYLOAD_BYTES: usize = 2 * 1024 * 1024;

#[derive(Debug, Clone, PartialEq)]
pub struct ToolCallRow {
    pub run_id: String,
    /// The id that the tool's own run has, or would have had.
    pub attempt: String,
    pub node_id: String,
    pub job: i64,
    pub call_id: String,
    pub name: String,
    pub arguments: Value,
    pub result: Value,
    pub duration: i64,
    /// Sorts it among others, and among model calls as their id and 0. It is given when it is recorded.
    pub order: (i64, i64),
}

pub fn record(db: &Connection, call: &ToolCallRow) -> Result<()> {
    let ToolCallRow { run_id, attempt, node_id, job, call_id, name, arguments, result, duration, .. } = call;
    db.prepare_cached(
        "INSERT INTO tool_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM spending))",
    )?
    .execute(params![run_id, attempt, node_id, job, call_id, name, arguments.to_string(), result.to_string(), duration])
    .map(drop)
}

fn row(row: &Row<'_>) -> Result<ToolCallRow> {
    Ok(ToolCallRow {
        run_id: row.get(0)?,
        attempt: row.get(1)?,
        node_id: row.get(2)?,
        job: row.get(3)?,
        call_id: row.get(4)?,
        name: row.get(5)?,
        arguments: json_at(row, 6)?,
        result: json_at(row, 7)?,
        duration: row.get(8)?,
        order: (row.get(9)?, row.get(10)?),
    })
}

/// The call with this id in the run; or this very attempt, for a call that has no id.
pub fn find(db: &Connection, run_id: &str, call_id: &str, attempt: &str) -> Result<Option<ToolCallRow>> {
    db.prepare_cached(
        "SELECT *, rowid FROM tool_calls WHERE run_id = ?1 AND call_id = ?2 AND ?2 != '' OR attempt = ?3",
    )?
    .query_row([run_id, call_id, attempt], row)
    .optional()
}

/// Those of a run and of all that it called, in the order that they ended.
pub fn of_run(db: &Connection, run_id: &str) -> Result<Vec<ToolCallRow>> {
    db.prepare_cached(&format!("SELECT *, rowid FROM tool_calls WHERE {IN_TREE} ORDER BY rowid"))?
        .query_map([run_id], row)?
        .collect()
}

/// False if it would pass a bound, and so is dropped (RT-TOOL-6).
pub fn collect_artifact(db: &Connection, root_id: &str, attempt: &str, artifact: &Value) -> Result<bool> {
    let bytes = artifact["payload"].to_string().len();
    let (count, held): (u32, u32) = db
        .prepare_cached("SELECT count(*), coalesce(sum(bytes), 0) FROM artifacts WHERE root_id = ?")?
        .query_row([root_id], |row| row.try_into())?;
    let fits =
        bytes <= LARGEST_PAYLOAD && (count as usize) < MOST_ARTIFACTS && held as usize + bytes <= MOST_PAYLOAD_BYTES;
    if fits {
        let mut insert = db.prepare_cached("INSERT INTO artifacts VALUES (?, ?, ?, ?)")?;
        insert.execute(params![root_id, attempt, artifact.to_string(), bytes as u32])?;
    }
    Ok(fits)
}

/// Those that are held for the run: all, or those of one attempt.
pub fn artifacts(db: &Connection, root_id: &str, attempt: Option<&str>) -> Result<Vec<Value>> {
    db.prepare_cached("SELECT artifact FROM artifacts WHERE root_id = ? AND coalesce(attempt = ?, 1) ORDER BY rowid")?
        .query_map(params![root_id, attempt], |row| json_at(row, 0))?
        .collect()
}

/// As `artifacts`, and they are held no longer (RT-TOOL-7).
pub fn take_artifacts(db: &Connection, root_id: &str) -> Result<Vec<Value>> {
    let held = artifacts(db, root_id, None)?;
    db.prepare_cached("DELETE FROM artifacts WHERE root_id = ?")?.execute([root_id])?;
    Ok(held)
}
