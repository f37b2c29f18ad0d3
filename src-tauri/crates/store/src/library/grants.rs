use rusqlite::{Connection, Result, params};

use super::now;

pub fn grant(db: &Connection, id: &str, permits: &str) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO workflow_grants (workflow_id, permits, created_at) VALUES (?1, ?2, ?3)",
        params![id, permits, now()],
    )?;
    Ok(())
}

pub fn revoke(db: &Connection, id: &str, permits: &str) -> Result<()> {
    db.execute("DELETE FROM workflow_grants WHERE workflow_id = ?1 AND permits = ?2", [id, permits])?;
    Ok(())
}

pub fn grants(db: &Connection, id: &str) -> Result<Vec<String>> {
    db.prepare_cached("SELECT permits FROM workflow_grants WHERE workflow_id = ?1 ORDER BY permits")?
        .query_map([id], |row| row.get(0))?
        .collect()
}

pub fn revoke_everywhere(db: &Connection, permits: &str) -> Result<()> {
    db.execute("DELETE FROM workflow_grants WHERE permits = ?1", [permits]).map(drop)
}
