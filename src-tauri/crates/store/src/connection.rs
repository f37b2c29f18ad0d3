//! Opening the database: its durability settings and its migrations.

use std::fs::{DirBuilder, File};
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use crate::{Error, library, runs};

/// A released step is never changed; a new one goes at the end.
const STEPS: [&str; 7] = [
    library::SCHEMA,
    runs::SCHEMA,
    crate::triggers::SCHEMA,
    library::pins::SCHEMA,
    crate::kept::SCHEMA,
    crate::agents::SCHEMA,
    crate::api::SCHEMA,
];

pub(crate) fn open_for_writing(home: &Path, name: &str) -> Result<Connection, Error> {
    let unusable = |source| Error::Folder { path: home.to_owned(), source };
    let mut folder = DirBuilder::new();
    // Runs hold whatever passed through them, so a new folder is the user's alone.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(home).map_err(unusable)?;
    // Two processes that start together must not both set the database up.
    let setting_up = File::create(home.join("setup.lock")).map_err(unusable)?;
    setting_up.lock().map_err(unusable)?;

    let path = home.join(name);
    let cannot_open = |cause: &dyn ToString| Error::Open { path: path.clone(), cause: cause.to_string() };
    let (mut connection, version) = connect(&path).map_err(|error| cannot_open(&error))?;
    if version > STEPS.len() {
        return Err(Error::TooNew { path });
    }
    // `auto_vacuum` takes effect only before the first table exists.
    let first = if version == 0 { "PRAGMA auto_vacuum = INCREMENTAL;" } else { "" };
    let durable =
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;";
    connection.execute_batch(&[first, durable].concat()).map_err(|error| cannot_open(&error))?;
    if version < STEPS.len() {
        Migrations::new(STEPS.map(M::up).to_vec()).to_latest(&mut connection).map_err(|error| cannot_open(&error))?;
    }
    Ok(connection)
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, usize)> {
    let mut connection = Connection::open(path)?;
    connection.busy_handler(Some(retry_soon))?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok((connection, version as usize))
}

pub(crate) fn open_for_reading(path: &Path) -> rusqlite::Result<Connection> {
    let mut connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_handler(Some(retry_soon))?;
    connection.pragma_update(None, "query_only", true)?;
    Ok(connection)
}

/// On a connection of its own, since a checkpoint cannot happen inside the writer's transaction.
pub(crate) fn shrink(path: &Path) -> rusqlite::Result<()> {
    let (connection, _) = connect(path)?;
    connection.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
    // A long reader elsewhere can hold the log; it is then cut the next time.
    connection.busy_timeout(Duration::from_secs(1))?;
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
}

/// SQLite's own timeout backs off to 100 ms, which lets a busy process starve another. This gives up after about a minute.
fn retry_soon(attempts: i32) -> bool {
    std::thread::sleep(Duration::from_micros(250));
    attempts < 200_000
}
