//! Values that a workflow keeps from one run to the next, as JSON text.

use rusqlite::{Connection, OptionalExtension, Result, params};

pub(crate) const SCHEMA: &str = "
CREATE TABLE kept_values (
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    -- Null once it is forgotten.
    value TEXT,
    -- The execution that last wrote it, and what that found.
    writer TEXT NOT NULL,
    replaced TEXT,
    PRIMARY KEY (owner, name)
) STRICT;";

pub fn get(connection: &Connection, owner: &str, name: &str) -> Result<Option<String>> {
    let query = "SELECT value FROM kept_values WHERE owner = ? AND name = ?";
    Ok(connection.query_row(query, [owner, name], |row| row.get(0)).optional()?.flatten())
}

/// Gives what was there. A `writer` that comes again, after a crash, gets the same answer as the first time.
pub fn swap(
    connection: &Connection,
    owner: &str,
    name: &str,
    value: Option<&str>,
    writer: &str,
) -> Result<Option<String>> {
    connection.query_row(
        "INSERT INTO kept_values (owner, name, value, writer) VALUES (?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET
             replaced = iif(writer = excluded.writer, replaced, value), value = excluded.value, writer = excluded.writer
         RETURNING replaced",
        params![owner, name, value, writer],
        |row| row.get(0),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_write_finds_what_it_found_before() {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(SCHEMA).unwrap();
        let writes = [("1", "first"), ("1", "first"), ("2", "second"), ("2", "second"), ("3", "third")];
        let found = writes.map(|(value, writer)| swap(&connection, "w", "n", Some(value), writer).unwrap());
        assert_eq!(found.each_ref().map(Option::as_deref), [None, None, Some("1"), Some("1"), Some("2")]);
        assert_eq!(get(&connection, "other", "n"), Ok(None));
    }
}
