use rusqlite::{Connection, Result, params};
use serde_json::Value;

use super::{json_at, now};

#[derive(Debug, Clone)]
pub struct WorkflowRow {
    pub id: String,
    pub draft: Value,
    pub unsaved: bool,
    pub changed_at: i64,
    pub path: Option<String>,
}

/// Fails on an id that is taken, so that a create never becomes an update (STORE-3).
pub fn create_workflow(db: &Connection, id: &str, draft: &Value) -> Result<()> {
    db.execute(
        "INSERT INTO workflows (id, draft, created_at, changed_at) VALUES (?1, ?2, ?3, ?3)",
        params![id, draft.to_string(), now()],
    )?;
    Ok(())
}

/// A deleted workflow still holds its id.
pub fn is_id_taken(db: &Connection, id: &str) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM workflows WHERE id = ?1")?.exists([id])
}

/// The workflows that are not deleted, last changed first.
pub fn workflows(db: &Connection) -> Result<Vec<WorkflowRow>> {
    rows(db, false)
}

/// Last deleted first, with that as the time of their change.
pub fn deleted_workflows(db: &Connection) -> Result<Vec<WorkflowRow>> {
    rows(db, true)
}

fn rows(db: &Connection, deleted: bool) -> Result<Vec<WorkflowRow>> {
    db.prepare(
        "SELECT id, draft, saved_step IS NOT step, coalesce(deleted_at, changed_at) AS at, path
         FROM workflows LEFT JOIN workflow_files ON workflow_id = id
         WHERE (deleted_at IS NOT NULL) = ?1 ORDER BY at DESC, id",
    )?
    .query_map([deleted], |row| {
        Ok(WorkflowRow {
            id: row.get(0)?,
            draft: json_at(row, 1)?,
            unsaved: row.get(2)?,
            changed_at: row.get(3)?,
            path: row.get(4)?,
        })
    })?
    .collect()
}

/// Tells whether there is such a workflow.
pub fn set_deleted(db: &Connection, id: &str, deleted: bool) -> Result<bool> {
    Ok(db.execute("UPDATE workflows SET deleted_at = ?2 WHERE id = ?1", params![id, deleted.then(now)])? == 1)
}

/// Gives a deleted workflow's id to a new one. The history stays, and all that the user had entrusted to it goes.
pub fn revive(db: &Connection, id: &str) -> Result<()> {
    for table in ["workflow_grants", "workflow_files", "workflow_pins", "triggers"] {
        db.execute(&format!("DELETE FROM {table} WHERE workflow_id = ?1"), [id])?;
    }
    db.execute("UPDATE workflows SET deleted_at = NULL, created_at = ?2 WHERE id = ?1", params![id, now()]).map(drop)
}
