//! Removing old runs. A run goes together with all that it called, and only once every one of them has ended.

use rusqlite::Connection;

use crate::Error;

/// Oldest first, with when each started. A run that an unfinished one continues, at any remove, is not among them.
pub fn removable(connection: &Connection, limit: usize) -> Result<Vec<(String, i64)>, Error> {
    let mut query = connection.prepare_cached(
        "WITH RECURSIVE needed (id) AS (
             SELECT id FROM runs WHERE status IN ('running', 'paused')
             UNION SELECT continues FROM runs JOIN needed USING (id) WHERE continues IS NOT NULL
             UNION SELECT parent_id FROM runs JOIN needed USING (id) WHERE parent_id IS NOT NULL
         )
         SELECT id, started_at FROM runs WHERE parent_id IS NULL AND id NOT IN needed ORDER BY number LIMIT ?",
    )?;
    Ok(query.query_map([limit as i64], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

/// The ids of called runs start with their caller's.
pub fn remove(connection: &Connection, run_id: &str) -> Result<(), Error> {
    let mut delete = connection
        .prepare_cached("DELETE FROM runs WHERE id = ?1 OR id > ?1 || '.' AND id < ?1 || '.~' RETURNING plan_hash")?;
    let plans: std::collections::HashSet<Vec<u8>> =
        delete.query_map([run_id], |row| row.get(0))?.collect::<Result<_, _>>()?;
    crate::agents::forget_run(connection, run_id)?;
    let mut unused = connection
        .prepare_cached("DELETE FROM plans WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM runs WHERE plan_hash = ?1)")?;
    plans.iter().try_for_each(|hash| Ok(unused.execute([hash]).map(drop)?))
}

/// The database's size, less its free pages.
pub fn used_bytes(connection: &Connection) -> Result<u64, Error> {
    let query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    Ok(connection.query_row(query, [], |row| row.get::<_, i64>(0))? as u64)
}

pub fn oldest_start(connection: &Connection) -> Result<Option<i64>, Error> {
    Ok(connection.query_row("SELECT (SELECT started_at FROM runs ORDER BY number LIMIT 1)", [], |row| row.get(0))?)
}
