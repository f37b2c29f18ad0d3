//! Saved snapshots: at most one for each run, which they may outlive (INT-9).

use rusqlite::{Connection, OptionalExtension, params};
use serde_json::Value;

use crate::Error;

#[derive(Debug, Clone, PartialEq)]
pub struct SnapshotRow {
    pub id: i64,
    pub created: i64,
    pub changed: i64,
    pub document: Value,
}

/// Saving again overwrites the record in place, keeping its id and when it was created.
pub fn save(
    connection: &Connection,
    execution_id: &str,
    status: &str,
    document: &Value,
    now: i64,
) -> Result<(), Error> {
    let mut upsert = connection.prepare_cached(
        "INSERT INTO snapshots (execution_id, status, document, created, changed) VALUES (?1, ?2, ?3, ?4, ?4)
         ON CONFLICT (execution_id) DO UPDATE SET status = ?2, document = ?3, changed = ?4",
    )?;
    Ok(upsert.execute(params![execution_id, status, document.to_string(), now]).map(drop)?)
}

pub fn find(connection: &Connection, execution_id: &str) -> Result<Option<SnapshotRow>, Error> {
    let mut query =
        connection.prepare_cached("SELECT id, created, changed, document FROM snapshots WHERE execution_id = ?")?;
    let found: Option<(_, _, _, String)> = query.query_row([execution_id], |row| row.try_into()).optional()?;
    let Some((id, created, changed, document)) = found else { return Ok(None) };
    Ok(Some(SnapshotRow { id, created, changed, document: document.parse().map_err(Error::journal)? }))
}

/// Removes those created before `before` whose status is listed, or with no list all of them, and counts them.
pub fn clean_up(connection: &Connection, before: i64, statuses: &[&str]) -> Result<usize, Error> {
    let mut delete = connection.prepare_cached(
        "DELETE FROM snapshots WHERE created < ?1 AND (?2 = '[]' OR status IN (SELECT value FROM json_each(?2)))",
    )?;
    Ok(delete.execute(params![before, Value::from(statuses).to_string()])?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn database() -> Connection {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(crate::runs::SCHEMA).unwrap();
        connection
    }

    #[test]
    fn rule_int_9_saving_again_overwrites_the_one_record_in_place() {
        let database = database();
        save(&database, "a", "running", &json!("first"), 10).unwrap();
        let id = find(&database, "a").unwrap().unwrap().id;
        save(&database, "b", "running", &json!("other"), 15).unwrap();
        save(&database, "a", "paused", &json!("second"), 20).unwrap();
        assert_eq!(
            find(&database, "a").unwrap(),
            Some(SnapshotRow { id, created: 10, changed: 20, document: json!("second") })
        );
        assert_eq!(clean_up(&database, i64::MAX, &[]).unwrap(), 2);
    }

    #[test]
    fn rule_int_9_cleaning_up_goes_by_creation_time_and_status_and_gives_the_count() {
        let database = database();
        for (id, status, time) in
            [("done", "completed", 10), ("waiting", "paused", 10), ("new", "completed", 20), ("done", "failed", 99)]
        {
            save(&database, id, status, &json!({}), time).unwrap();
        }
        assert_eq!(clean_up(&database, 10, &[]).unwrap(), 0);
        assert_eq!(clean_up(&database, 20, &["completed", "failed"]).unwrap(), 1);
        assert_eq!(["done", "waiting", "new"].map(|id| find(&database, id).unwrap().is_some()), [false, true, true]);
    }
}
