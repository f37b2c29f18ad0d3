//! Which triggers are on, and what each remembers.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension, Result, params};

pub const SCHEMA: &str = include_str!("schema.sql");

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TriggerId {
    pub workflow_id: String,
    pub node_id: String,
}

/// Those that are on, each with the number of its workflow's newest version.
pub fn switched_on(db: &Connection) -> Result<Vec<(TriggerId, u32)>> {
    db.prepare_cached(
        "SELECT workflow_id, node_id, max(number) FROM triggers JOIN workflow_versions USING (workflow_id)
         JOIN workflows ON id = workflow_id WHERE is_on AND deleted_at IS NULL GROUP BY 1, 2",
    )?
    .query_map([], |row| Ok((TriggerId { workflow_id: row.get(0)?, node_id: row.get(1)? }, row.get(2)?)))?
    .collect()
}

/// Whether it is on, and its state.
pub fn find(db: &Connection, id: &TriggerId) -> Result<(bool, String)> {
    let mut query = db.prepare_cached("SELECT is_on, state FROM triggers WHERE workflow_id = ? AND node_id = ?")?;
    Ok(query.query_row([&id.workflow_id, &id.node_id], |row| row.try_into()).optional()?.unwrap_or_default())
}

pub fn switch(db: &Connection, id: &TriggerId, is_on: bool) -> Result<()> {
    let upsert =
        "INSERT INTO triggers (workflow_id, node_id, is_on) VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET is_on = ?3";
    db.execute(upsert, params![id.workflow_id, id.node_id, is_on]).map(drop)
}

pub fn set_state(db: &Connection, id: &TriggerId, state: &str) -> Result<()> {
    let mut update = db.prepare_cached("UPDATE triggers SET state = ? WHERE workflow_id = ? AND node_id = ?")?;
    update.execute([state, &id.workflow_id, &id.node_id]).map(drop)
}

/// Each file's stamp, by its name.
pub fn files(db: &Connection, id: &TriggerId) -> Result<HashMap<String, String>> {
    db.prepare_cached("SELECT name, stamp FROM trigger_files WHERE workflow_id = ? AND node_id = ?")?
        .query_map([&id.workflow_id, &id.node_id], |row| row.try_into())?
        .collect()
}

/// With no stamp, the file is forgotten.
pub fn set_file(db: &Connection, id: &TriggerId, name: &str, stamp: Option<&str>) -> Result<()> {
    let TriggerId { workflow_id, node_id } = id;
    match stamp {
        Some(stamp) => db.prepare_cached("INSERT OR REPLACE INTO trigger_files VALUES (?, ?, ?, ?)")?.execute([
            workflow_id,
            node_id,
            name,
            stamp,
        ]),
        None => db
            .prepare_cached("DELETE FROM trigger_files WHERE workflow_id = ? AND node_id = ? AND name = ?")?
            .execute([workflow_id, node_id, name]),
    }
    .map(drop)
}
