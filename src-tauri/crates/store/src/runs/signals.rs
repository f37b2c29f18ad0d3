//! How any process asks something of a run's owner (INT-5).

use rusqlite::{Connection, OptionalExtension};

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

pub fn set_signal(connection: &Connection, run_id: &str, signal: Option<Signal>) -> Result<(), Error> {
    let mut update = connection.prepare_cached("UPDATE runs SET signal = ?1 WHERE id = ?2 AND signal IS NOT ?1")?;
    Ok(update.execute((signal.map(Signal::word), run_id)).map(drop)?)
}

/// The outermost runs that have a signal, or an answer that their journals lack.
pub fn roots_with_mail(connection: &Connection) -> Result<Vec<String>, Error> {
    let mut query = connection.prepare_cached(
        "SELECT id FROM runs WHERE signal IS NOT NULL UNION SELECT root_id FROM questions JOIN runs ON run = number
         WHERE questions.status IN ('pending', 'answered') AND questions.status = 'answered'",
    )?;
    Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}
