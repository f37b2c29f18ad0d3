//! What agents leave: model calls and their cost, tool calls, memory and chat sessions.

pub mod memory;
pub mod model_calls;
pub mod sessions;
pub mod spending;
pub mod tool_calls;

use rusqlite::{Connection, Result, Row};
use serde_json::Value;

pub const SCHEMA: &str = include_str!("schema.sql");

/// A run and those that it called, whose ids start with its own. The run's id is the first parameter.
const IN_TREE: &str = "(run_id = ?1 OR run_id > ?1 || '.' AND run_id < ?1 || '.~')";

/// One execution of a node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Execution {
    pub run_id: String,
    pub node_id: String,
    pub number: u32,
}

/// Removes what no key ties to a run that has been removed.
pub(crate) fn forget_run(db: &Connection, run_id: &str) -> Result<()> {
    db.prepare_cached("DELETE FROM memory WHERE lifetime != '' AND lifetime = ?")?.execute([run_id])?;
    let is_past = "DELETE FROM spending WHERE payer = ? AND at < (unixepoch() - 2 * 86400) * 1000";
    db.prepare_cached(is_past)?.execute([run_id]).map(drop)
}

/// Null for SQL's own.
fn json_at(row: &Row<'_>, column: usize) -> Result<Value> {
    Ok(row.get_ref(column)?.as_str_or_null()?.and_then(|text| text.parse().ok()).unwrap_or_default())
}
