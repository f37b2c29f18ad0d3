use rusqlite::{Connection, OptionalExtension, Result, params};
use serde_json::Value;

use super::{json_at, now};

pub const MAX_UNDO_STEPS: i64 = 1000;

#[derive(Debug, Clone)]
pub struct Draft {
    pub document: Value,
    pub revision: i64,
    pub step: i64,
    pub unsaved: bool,
}

/// One entry of the undo history.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub label: String,
    pub patch: String,
}

pub fn draft(db: &Connection, id: &str) -> Result<Option<Draft>> {
    db.prepare_cached(
        "SELECT draft, revision, step, saved_step IS NOT step FROM workflows WHERE id = ?1 AND deleted_at IS NULL",
    )?
    .query_row([id], |row| {
        Ok(Draft { document: json_at(row, 0)?, revision: row.get(1)?, step: row.get(2)?, unsaved: row.get(3)? })
    })
    .optional()
}

/// A draft less its document: the revision, the step, and whether it is unsaved.
pub fn draft_state(db: &Connection, id: &str) -> Result<Option<(i64, i64, bool)>> {
    db.prepare_cached(
        "SELECT revision, step, saved_step IS NOT step FROM workflows WHERE id = ?1 AND deleted_at IS NULL",
    )?
    .query_row([id], |row| row.try_into())
    .optional()
}

pub fn step(db: &Connection, id: &str, number: i64) -> Result<Option<Step>> {
    db.prepare_cached("SELECT label, patch FROM workflow_steps WHERE workflow_id = ?1 AND step = ?2")?
        .query_row(params![id, number], |row| Ok(Step { label: row.get(0)?, patch: row.get(1)? }))
        .optional()
}

pub fn revision(db: &Connection, id: &str) -> Result<Option<i64>> {
    db.prepare_cached("SELECT revision FROM workflows WHERE id = ?1")?.query_row([id], |row| row.get(0)).optional()
}

pub fn step_label(db: &Connection, id: &str, number: i64) -> Result<Option<String>> {
    db.prepare_cached("SELECT label FROM workflow_steps WHERE workflow_id = ?1 AND step = ?2")?
        .query_row(params![id, number], |row| row.get(0))
        .optional()
}

/// Records a step after the current one. What could have been redone is dropped.
pub fn push_step(db: &Connection, id: &str, step: &Step, document: &Value) -> Result<()> {
    write_step(db, id, current_step(db, id)? + 1, step, document)
}

/// Replaces the current step, so that a word typed letter by letter is undone at once.
pub fn amend_step(db: &Connection, id: &str, step: &Step, document: &Value) -> Result<()> {
    write_step(db, id, current_step(db, id)?, step, document)
}

/// Undo and redo: the history stays, and the draft becomes what it was at that step.
pub fn move_to_step(db: &Connection, id: &str, number: i64, document: &Value) -> Result<()> {
    db.prepare_cached(
        "UPDATE workflows SET draft = ?2, step = ?3, revision = revision + 1, changed_at = ?4 WHERE id = ?1",
    )?
    .execute(params![id, document.to_string(), number, now()])?;
    Ok(())
}

pub fn mark_saved(db: &Connection, id: &str) -> Result<()> {
    db.execute("UPDATE workflows SET saved_step = step WHERE id = ?1", [id])?;
    Ok(())
}

/// A version was saved that no step of the draft leads to.
pub fn mark_unsaved(db: &Connection, id: &str) -> Result<()> {
    db.execute("UPDATE workflows SET saved_step = NULL WHERE id = ?1", [id]).map(drop)
}

fn current_step(db: &Connection, id: &str) -> Result<i64> {
    db.prepare_cached("SELECT step FROM workflows WHERE id = ?1")?.query_row([id], |row| row.get(0))
}

fn write_step(db: &Connection, id: &str, number: i64, step: &Step, document: &Value) -> Result<()> {
    db.prepare_cached("DELETE FROM workflow_steps WHERE workflow_id = ?1 AND (step >= ?2 OR step <= ?2 - ?3)")?
        .execute(params![id, number, MAX_UNDO_STEPS])?;
    // The saved state may have been among the steps just dropped, whose numbers are about to be used again.
    db.prepare_cached("UPDATE workflows SET saved_step = NULL WHERE id = ?1 AND saved_step >= ?2")?
        .execute(params![id, number])?;
    db.prepare_cached("INSERT INTO workflow_steps (workflow_id, step, label, patch) VALUES (?1, ?2, ?3, ?4)")?
        .execute(params![id, number, step.label, step.patch])?;
    move_to_step(db, id, number, document)
}
