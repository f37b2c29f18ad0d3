//! How any process asks something of a run's owner (INT-5).

use rusqlite::{Connection, OptionalExtension, params};

use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// Ends the run now, dropping the work in flight.
    Stop,
    /// Ends it once the work in flight has finished.
    Cancel,
    /// Holds it between jobs. The signal stays pending for as long as it does.
    Pause,
    Resume,
}

impl Signal {
    fn word(self) -> &'static str {
        match self {
            Self::Stop => "stop",
            Self::Cancel => "cancel",
            Self::Pause => "pause",
            Self::Resume => "resume",
        }
    }
}

pub fn signal(connection: &Connection, run_id: &str) -> Result<Option<Signal>, Error> {
    let mut query = connection.prepare_cached("SELECT signal FROM runs WHERE id = ? AND signal IS NOT NULL")?;
    let word: Option<String> = query.query_row([run_id], |row| row.get(0)).optional()?;
    Ok([Signal::Stop, Signal::Cancel, Signal::Pause, Signal::Resume]
        .into_iter()
        .find(|signal| word.as_deref() == Some(signal.word())))
}

/// Settles the record of the signal that it replaces: resolved if that has had its effect, else cancelled (INT-17).
pub fn set_signal(connection: &Connection, run_id: &str, signal: Option<Signal>) -> Result<(), Error> {
    let word = signal.map(Signal::word);
    let mut update = connection.prepare_cached("UPDATE runs SET signal = ?1 WHERE id = ?2 AND signal IS NOT ?1")?;
    if update.execute((word, run_id))? == 1 {
        let mut settle = connection.prepare_cached(
            "UPDATE signals SET settled_at = ?3, status = iif(
                 kind = 'pause' AND ?1 IS 'resume' OR kind = 'cancel' AND runs.status = 'cancelled', 'resolved', 'cancelled')
             FROM runs WHERE runs.id = ?2 AND run = number AND signals.status = 'pending'",
        )?;
        settle.execute(params![word, run_id, crate::now()])?;
    }
    Ok(())
}

/// Who asks for a signal, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub id: String,
    pub reason: Option<String>,
    pub initiator: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignalRow {
    pub request: Request,
    pub run_id: String,
    /// `cancel` or `pause`.
    pub kind: String,
    pub status: String,
    pub created_at: i64,
    pub settled_at: Option<i64>,
}

/// Puts a signal in force, with a record of the request.
pub fn raise(connection: &Connection, run_id: &str, signal: Signal, request: &Request) -> Result<(), Error> {
    set_signal(connection, run_id, Some(signal))?;
    let kind = if signal == Signal::Pause { Signal::Pause } else { Signal::Cancel };
    let mut insert = connection.prepare_cached(
        "INSERT INTO signals (id, run, kind, reason, initiator, created_at, status)
         SELECT ?, number, ?, ?, ?, ?, 'pending' FROM runs WHERE id = ?",
    )?;
    let Request { id, reason, initiator } = request;
    Ok(insert.execute(params![id, kind.word(), reason, initiator, crate::now(), run_id]).map(drop)?)
}

fn select(connection: &Connection, column: &str, id: &str) -> Result<Vec<SignalRow>, Error> {
    let mut query = connection.prepare_cached(&format!(
        "SELECT signals.id, reason, signals.initiator, runs.id, kind, signals.status, created_at, settled_at
         FROM signals JOIN runs ON run = number WHERE {column} = ? ORDER BY signals.rowid"
    ))?;
    let rows = query.query_map([id], |row| {
        let (id, reason, initiator, run_id, kind, status, created_at, settled_at) = row.try_into()?;
        Ok(SignalRow { request: Request { id, reason, initiator }, run_id, kind, status, created_at, settled_at })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn find_signal(connection: &Connection, id: &str) -> Result<Option<SignalRow>, Error> {
    Ok(select(connection, "signals.id", id)?.pop())
}

/// Oldest first.
pub fn signals_of(connection: &Connection, run_id: &str) -> Result<Vec<SignalRow>, Error> {
    select(connection, "runs.id", run_id)
}

/// The outermost runs that have a signal, or an answer that their journals lack.
pub fn roots_with_mail(connection: &Connection) -> Result<Vec<String>, Error> {
    let mut query = connection.prepare_cached(
        "SELECT id FROM runs WHERE signal IS NOT NULL UNION SELECT root_id FROM questions JOIN runs ON run = number
         WHERE questions.status IN ('pending', 'answered') AND questions.status = 'answered'",
    )?;
    Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}
