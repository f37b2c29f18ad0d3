//! Runs: their plans, their summaries and their journals.

mod chunk;
mod journal;

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use chunk::{Chunk, JOURNAL_VERSION};
pub use journal::Journal;

use crate::Error;

pub const SCHEMA: &str = include_str!("schema.sql");
pub const RUNNING: &str = "running";

#[derive(Debug, Clone)]
pub struct NewRun {
    pub row: RunRow,
    pub plan: String,
    pub plan_version: u32,
    pub settings: Value,
    pub initial_data: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RunRow {
    pub id: String,
    pub workflow_id: String,
    pub workflow_name: String,
    pub library_id: Option<String>,
    pub started_at: i64,
    pub summary: Summary,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub status: String,
    pub duration: Option<i64>,
    /// Null unless the run failed.
    pub failure: Value,
}

#[derive(Debug, Clone)]
pub struct Frozen {
    pub plan: String,
    pub plan_version: u32,
    pub journal_version: u32,
    pub initial_data: Value,
}

pub fn create(connection: &Connection, run: &NewRun) -> Result<(), Error> {
    let hash = Sha256::digest(&run.plan).to_vec();
    connection
        .prepare_cached("INSERT OR IGNORE INTO plans (hash, version, plan) VALUES (?, ?, ?)")?
        .execute(params![hash, run.plan_version, run.plan])?;
    let RunRow { id, workflow_id, workflow_name, library_id, started_at, summary } = &run.row;
    connection
        .prepare_cached(
            "INSERT INTO runs (id, workflow_id, workflow_name, library_id, plan_hash, journal_version, started_at, status)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        )?
        .execute(params![id, workflow_id, workflow_name, library_id, hash, JOURNAL_VERSION, started_at, summary.status])?;
    connection
        .prepare_cached("INSERT INTO run_launches (run, settings, initial_data) VALUES (last_insert_rowid(), ?, ?)")?
        .execute([run.settings.to_string(), run.initial_data.to_string()])?;
    Ok(())
}

/// Refuses a chunk whose predecessor was lost to a failed commit, so that a journal never has a gap.
pub fn append(connection: &Connection, run_id: &str, sequence: u32, chunk: &Chunk) -> Result<(), Error> {
    let (first_job, last_job) = chunk.jobs().map(|(first, last)| (first as i64, last as i64)).unzip();
    let added = connection
        .prepare_cached(
            "INSERT INTO journal_chunks (run, sequence, first_job, last_job, directory, records)
             SELECT number, ?2, ?3, ?4, ?5, ?6 FROM runs WHERE id = ?1
             AND (?2 = 0 OR EXISTS (SELECT 1 FROM journal_chunks WHERE run = number AND sequence = ?2 - 1))",
        )?
        .execute(params![run_id, sequence, first_job, last_job, chunk.encoded_directory()?, chunk.bytes()])?;
    if added == 1 { Ok(()) } else { Err(Error::journal("an earlier part of it could not be written")) }
}

pub fn summarize(connection: &Connection, run_id: &str, summary: &Summary) -> Result<(), Error> {
    let failure = (!summary.failure.is_null()).then(|| summary.failure.to_string());
    connection
        .prepare_cached("UPDATE runs SET status = ?, duration = ?, failure = ? WHERE id = ?")?
        .execute(params![summary.status, summary.duration, failure, run_id])?;
    Ok(())
}

const SELECT: &str =
    "SELECT id, workflow_id, workflow_name, library_id, started_at, status, duration, failure FROM runs";

fn run_row(row: &Row<'_>) -> rusqlite::Result<RunRow> {
    let failure = row.get::<_, Option<String>>(7)?.and_then(|text| text.parse().ok()).unwrap_or_default();
    Ok(RunRow {
        id: row.get(0)?,
        workflow_id: row.get(1)?,
        workflow_name: row.get(2)?,
        library_id: row.get(3)?,
        started_at: row.get(4)?,
        summary: Summary { status: row.get(5)?, duration: row.get(6)?, failure },
    })
}

/// Newest first.
pub fn list(connection: &Connection, library_id: Option<&str>, limit: u32) -> Result<Vec<RunRow>, Error> {
    let filter = if library_id.is_some() { "library_id = ?1" } else { "?1 IS NULL" };
    let mut query = connection.prepare_cached(&format!("{SELECT} WHERE {filter} ORDER BY number DESC LIMIT ?2"))?;
    Ok(query.query_map(params![library_id, limit], run_row)?.collect::<Result<_, _>>()?)
}

pub fn find(connection: &Connection, run_id: &str) -> Result<Option<RunRow>, Error> {
    Ok(connection.prepare_cached(&format!("{SELECT} WHERE id = ?"))?.query_row([run_id], run_row).optional()?)
}

pub fn frozen(connection: &Connection, run_id: &str) -> Result<Frozen, Error> {
    let mut query = connection.prepare_cached(
        "SELECT plan, version, journal_version, initial_data
         FROM runs JOIN plans ON hash = plan_hash JOIN run_launches ON run = number WHERE id = ?",
    )?;
    let (plan, plan_version, journal_version, initial_data): (_, _, _, String) =
        query.query_row([run_id], |row| row.try_into())?;
    Ok(Frozen { plan, plan_version, journal_version, initial_data: initial_data.parse().map_err(Error::journal)? })
}
