//! The runs that an outside platform invoked, and the order in which they ended.

use rusqlite::{Connection, Result, params};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ending {
    pub sequence: i64,
    pub at: i64,
    pub run_id: String,
}

/// Exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cursor {
    Sequence(i64),
    Time(i64),
}

pub(crate) fn mark(db: &Connection, run_id: &str) -> Result<()> {
    db.prepare_cached("INSERT INTO invocations SELECT number FROM runs WHERE id = ?")?.execute([run_id]).map(drop)
}

/// Each stamp is later than the last, so that a run cannot end at a time that a poll has passed (OCX-9).
pub(crate) fn end(db: &Connection, run_id: &str, now: i64) -> Result<()> {
    db.prepare_cached(
        "INSERT OR IGNORE INTO invocation_endings (run, at)
         SELECT run, max(?2, coalesce((SELECT max(at) FROM invocation_endings), 0) + 1)
         FROM invocations WHERE run = (SELECT number FROM runs WHERE id = ?1)",
    )?
    .execute(params![run_id, now])
    .map(drop)
}

/// A page of about `size`. One by time goes on to the last run that shares its last time (OCX-9).
pub fn endings(db: &Connection, after: Cursor, size: u32) -> Result<Vec<Ending>> {
    let (filter, from) = match after {
        Cursor::Sequence(sequence) => ("sequence > ?1 ORDER BY sequence LIMIT ?2", sequence),
        Cursor::Time(at) => (
            "at > ?1 AND at <= (SELECT max(at) FROM (SELECT at FROM invocation_endings WHERE at > ?1 ORDER BY at LIMIT ?2))
             ORDER BY at, sequence",
            at,
        ),
    };
    db.prepare_cached(&format!(
        "SELECT sequence, at, id FROM invocation_endings JOIN runs ON run = number WHERE {filter}"
    ))?
    .query_map(params![from, size], |row| Ok(Ending { sequence: row.get(0)?, at: row.get(1)?, run_id: row.get(2)? }))?
    .collect()
}
