use rusqlite::{Connection, OptionalExtension, Result, params};
use serde_json::Value;

use super::json_at;

pub const SCHEMA: &str = include_str!("pins.sql");

/// A pin less its outputs, which can be large.
#[derive(Debug, Clone, PartialEq)]
pub struct Pin {
    pub node_id: String,
    pub node_type: String,
    /// Unix milliseconds. A run that started earlier gave other outputs.
    pub edited_at: i64,
}

pub fn put(db: &Connection, id: &str, pin: &Pin, outputs: &Value) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO workflow_pins (workflow_id, node_id, node_type, edited_at, outputs)
         VALUES (?1, ?2, ?3, ?4, ?5)",
        params![id, pin.node_id, pin.node_type, pin.edited_at, outputs.to_string()],
    )?;
    Ok(())
}

pub fn remove(db: &Connection, id: &str, node_id: &str) -> Result<()> {
    db.prepare_cached("DELETE FROM workflow_pins WHERE workflow_id = ?1 AND node_id = ?2")?.execute([id, node_id])?;
    Ok(())
}

pub fn list(db: &Connection, id: &str) -> Result<Vec<Pin>> {
    db.prepare_cached("SELECT node_id, node_type, edited_at FROM workflow_pins WHERE workflow_id = ?1")?
        .query_map([id], |row| Ok(Pin { node_id: row.get(0)?, node_type: row.get(1)?, edited_at: row.get(2)? }))?
        .collect()
}

pub fn outputs(db: &Connection, id: &str, node_id: &str) -> Result<Option<Value>> {
    db.prepare_cached("SELECT outputs FROM workflow_pins WHERE workflow_id = ?1 AND node_id = ?2")?
        .query_row([id, node_id], |row| json_at(row, 0))
        .optional()
}
