use rusqlite::{Connection, OptionalExtension, Result, params};

#[derive(Debug, Clone, PartialEq)]
pub struct LinkedFile {
    pub path: String,
    /// The file's bytes when it was last read or written.
    pub source: Vec<u8>,
}

/// A file has one workflow: one that was linked to this path before loses its link and keeps its draft.
pub fn link_file(db: &Connection, id: &str, file: &LinkedFile) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO workflow_files (workflow_id, path, source) VALUES (?1, ?2, ?3)",
        params![id, file.path, file.source],
    )?;
    Ok(())
}

pub fn linked_file(db: &Connection, id: &str) -> Result<Option<LinkedFile>> {
    db.prepare_cached("SELECT path, source FROM workflow_files WHERE workflow_id = ?1")?
        .query_row([id], |row| Ok(LinkedFile { path: row.get(0)?, source: row.get(1)? }))
        .optional()
}

pub fn workflow_linked_to(db: &Connection, path: &str) -> Result<Option<String>> {
    db.prepare_cached(
        "SELECT id FROM workflow_files JOIN workflows ON id = workflow_id WHERE path = ?1 AND deleted_at IS NULL",
    )?
    .query_row([path], |row| row.get(0))
    .optional()
}

pub fn linked_path(db: &Connection, id: &str) -> Result<Option<String>> {
    db.prepare_cached("SELECT path FROM workflow_files WHERE workflow_id = ?1")?
        .query_row([id], |row| row.get(0))
        .optional()
}
