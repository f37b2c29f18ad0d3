use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Result, params};
use serde_json::Value;

use super::{json_at, now};

/// Gives the new version's number. The first is 1.
pub fn add_version(db: &Connection, id: &str, document: &Value) -> Result<u32> {
    let number = latest_version_number(db, id)?.unwrap_or(0) + 1;
    db.execute(
        "INSERT INTO workflow_versions (workflow_id, number, document, created_at) VALUES (?1, ?2, ?3, ?4)",
        params![id, number, document.to_string(), now()],
    )?;
    Ok(number)
}

pub fn latest_version_number(db: &Connection, id: &str) -> Result<Option<u32>> {
    db.prepare_cached("SELECT max(number) FROM workflow_versions WHERE workflow_id = ?1")?
        .query_row([id], |row| row.get(0))
}

pub fn version(db: &Connection, id: &str, number: u32) -> Result<Option<Value>> {
    db.prepare_cached("SELECT document FROM workflow_versions WHERE workflow_id = ?1 AND number = ?2")?
        .query_row(params![id, number], |row| json_at(row, 0))
        .optional()
}

/// Shows the JSON text of the newest version of a workflow that is not deleted.
pub fn with_newest_text<T>(
    db: &Connection,
    id: &str,
    read: impl FnOnce(&str) -> serde_json::Result<T>,
) -> Result<Option<T>> {
    db.prepare_cached(
        "SELECT document FROM workflow_versions JOIN workflows ON id = workflow_id
         WHERE workflow_id = ?1 AND deleted_at IS NULL ORDER BY number DESC LIMIT 1",
    )?
    .query_row([id], |row| {
        read(row.get_ref(0)?.as_str()?)
            .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
    })
    .optional()
}

/// The workflows that have a version and are not deleted.
pub fn saved_ids(db: &Connection) -> Result<Vec<String>> {
    db.prepare_cached(
        "SELECT id FROM workflows WHERE deleted_at IS NULL AND id IN (SELECT workflow_id FROM workflow_versions) ORDER BY id",
    )?
    .query_map([], |row| row.get(0))?
    .collect()
}

/// The number of each version and when it was made, newest first.
pub fn versions(db: &Connection, id: &str) -> Result<Vec<(u32, i64)>> {
    db.prepare_cached("SELECT number, created_at FROM workflow_versions WHERE workflow_id = ?1 ORDER BY number DESC")?
        .query_map([id], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect()
}

/// A workflow as its newest version has it.
#[derive(Debug, Clone, PartialEq)]
pub struct SavedRow {
    pub id: String,
    pub number: u32,
    pub name: String,
    pub tags: Value,
    pub created_at: i64,
    pub changed_at: i64,
}

/// That workflow, or all that have a version and are not deleted; last changed first.
pub fn saved_rows(db: &Connection, id: Option<&str>) -> Result<Vec<SavedRow>> {
    let filter = if id.is_some() { "id = ?1" } else { "?1 IS NULL" };
    db.prepare_cached(&format!(
        "SELECT id, number, CAST(coalesce(document ->> 'name', '') AS TEXT), coalesce(document -> '$.metadata.tags', '[]'),
                workflows.created_at, saved.created_at
         FROM workflows JOIN workflow_versions saved ON workflow_id = id
         AND number = (SELECT max(number) FROM workflow_versions WHERE workflow_id = id)
         WHERE deleted_at IS NULL AND {filter} ORDER BY saved.created_at DESC, id"
    ))?
    .query_map([id], |row| {
        let (id, number, name) = row.try_into()?;
        Ok(SavedRow { id, number, name, tags: json_at(row, 3)?, created_at: row.get(4)?, changed_at: row.get(5)? })
    })?
    .collect()
}
