use rusqlite::{Connection, OptionalExtension, Result, params};
use serde_json::Value;

use super::{json_at, now};

pub fn setting(db: &Connection, name: &str) -> Result<Option<Value>> {
    db.prepare_cached("SELECT value FROM settings WHERE name = ?1")?.query_row([name], |row| json_at(row, 0)).optional()
}

pub fn put_setting(db: &Connection, name: &str, value: &Value) -> Result<()> {
    db.execute("INSERT OR REPLACE INTO settings (name, value) VALUES (?1, ?2)", params![name, value.to_string()])?;
    Ok(())
}

/// The records of the user's node types, by id.
pub fn node_types(db: &Connection) -> Result<Vec<Value>> {
    db.prepare_cached("SELECT record FROM node_types ORDER BY id")?.query_map([], |row| json_at(row, 0))?.collect()
}

pub fn put_node_type(db: &Connection, id: &str, record: &Value) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO node_types (id, record, changed_at) VALUES (?1, ?2, ?3)",
        params![id, record.to_string(), now()],
    )?;
    Ok(())
}

pub fn delete_node_type(db: &Connection, id: &str) -> Result<()> {
    db.execute("DELETE FROM node_types WHERE id = ?1", [id])?;
    Ok(())
}
