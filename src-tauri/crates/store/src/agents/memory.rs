//! Values that workflows remember, by scope and key.

use rusqlite::{Connection, OptionalExtension, Result, params};
use serde_json::Value;

use super::{Execution, json_at};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub scope: String,
    pub scope_id: String,
    pub key: String,
    /// The run that it lasts as long as, or empty.
    pub lifetime: String,
}

const AT_PLACE: &str = "scope = ? AND scope_id = ? AND key = ? AND lifetime = ?";

pub fn get(db: &Connection, Place { scope, scope_id, key, lifetime }: &Place, now: i64) -> Result<Option<Value>> {
    db.prepare_cached(&format!("SELECT value FROM memory WHERE {AT_PLACE} AND coalesce(expires_at > ?, 1)"))?
        .query_row(params![scope, scope_id, key, lifetime, now], |row| json_at(row, 0))
        .optional()
}

/// `None` removes it.
pub fn set(db: &Connection, place: &Place, value: Option<&Value>, expires_at: Option<i64>) -> Result<()> {
    let Place { scope, scope_id, key, lifetime } = place;
    match value {
        Some(value) => db.prepare_cached("INSERT OR REPLACE INTO memory VALUES (?, ?, ?, ?, ?, ?)")?.execute(params![
            scope,
            scope_id,
            key,
            lifetime,
            value.to_string(),
            expires_at
        ]),
        None => db
            .prepare_cached(&format!("DELETE FROM memory WHERE {AT_PLACE}"))?
            .execute([scope, scope_id, key, lifetime]),
    }
    .map(drop)
}

pub fn receipt(db: &Connection, Execution { run_id, node_id, number }: &Execution) -> Result<Option<Value>> {
    db.prepare_cached("SELECT receipt FROM memory_receipts WHERE run_id = ? AND node_id = ? AND execution = ?")?
        .query_row(params![run_id, node_id, number], |row| json_at(row, 0))
        .optional()
}

pub fn keep_receipt(db: &Connection, Execution { run_id, node_id, number }: &Execution, receipt: &Value) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT INTO memory_receipts VALUES (?, ?, ?, ?)")?;
    insert.execute(params![run_id, node_id, number, receipt.to_string()]).map(drop)
}
