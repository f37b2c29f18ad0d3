//! Bearer tokens, of which only the hash is kept.

use rusqlite::{Connection, Result, params};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TokenRow {
    pub name: String,
    pub scopes: String,
    pub identity: String,
    pub created_at: i64,
}

/// False if the name is taken.
pub fn add(db: &Connection, token: &TokenRow, hash: &[u8]) -> Result<bool> {
    let insert = "INSERT OR IGNORE INTO api_tokens (name, hash, scopes, identity, created_at) VALUES (?, ?, ?, ?, ?)";
    Ok(db.execute(insert, params![token.name, hash, token.scopes, token.identity, token.created_at])? == 1)
}

fn select(db: &Connection, rest: &str, parameters: impl rusqlite::Params) -> Result<Vec<TokenRow>> {
    db.prepare_cached(&format!("SELECT name, scopes, identity, created_at FROM api_tokens {rest}"))?
        .query_map(parameters, |row| {
            let (name, scopes, identity, created_at) = row.try_into()?;
            Ok(TokenRow { name, scopes, identity, created_at })
        })?
        .collect()
}

pub fn with_hash(db: &Connection, hash: &[u8]) -> Result<Option<TokenRow>> {
    Ok(select(db, "WHERE hash = ?", [hash])?.pop())
}

pub fn all(db: &Connection) -> Result<Vec<TokenRow>> {
    select(db, "ORDER BY name", [])
}

/// False if there is none.
pub fn remove(db: &Connection, name: &str) -> Result<bool> {
    Ok(db.execute("DELETE FROM api_tokens WHERE name = ?", [name])? == 1)
}
