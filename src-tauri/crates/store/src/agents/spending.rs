//! Tokens and money, as the caps count them.

use rusqlite::{Connection, OptionalExtension, Result, params};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Charge {
    pub model: String,
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub is_estimate: bool,
    /// `None` where the model had no price.
    pub cost: Option<f64>,
}

/// Gives its id.
pub fn reserve(db: &Connection, payer: &str, at: i64, charge: &Charge) -> Result<i64> {
    db.prepare_cached("INSERT INTO spending VALUES (NULL, ?, ?, ?, ?, ?, 1, ?)")?.insert(params![
        at,
        payer,
        charge.model,
        charge.input_tokens,
        charge.output_tokens,
        charge.cost
    ])
}

pub fn settle(db: &Connection, id: i64, charge: &Charge) -> Result<()> {
    db.prepare_cached(
        "UPDATE spending SET input_tokens = ?, output_tokens = ?, is_estimate = ?, cost = ? WHERE id = ?",
    )?
    .execute(params![charge.input_tokens, charge.output_tokens, charge.is_estimate, charge.cost, id])
    .map(drop)
}

/// Summed by model, with those that had no price apart.
pub fn of_payer(db: &Connection, payer: &str) -> Result<Vec<Charge>> {
    sums(db, "payer = ?", params![payer])
}

pub fn since(db: &Connection, start: i64) -> Result<Vec<Charge>> {
    sums(db, "at >= ?", params![start])
}

fn sums(db: &Connection, filter: &str, parameters: impl rusqlite::Params) -> Result<Vec<Charge>> {
    db.prepare_cached(&format!(
        "SELECT model, sum(input_tokens), sum(output_tokens), max(is_estimate), sum(cost) FROM spending
         WHERE {filter} AND input_tokens + output_tokens > 0 GROUP BY model, cost IS NULL"
    ))?
    .query_map(parameters, |row| charge_at(row, 0))?
    .collect()
}

pub(super) fn charge_at(row: &rusqlite::Row<'_>, first: usize) -> Result<Charge> {
    Ok(Charge {
        model: row.get(first)?,
        input_tokens: row.get(first + 1)?,
        output_tokens: row.get(first + 2)?,
        is_estimate: row.get(first + 3)?,
        cost: row.get(first + 4)?,
    })
}

pub fn allowance(db: &Connection, payer: &str, cap: &str) -> Result<Option<f64>> {
    let mut query = db.prepare_cached("SELECT up_to FROM allowances WHERE payer = ? AND cap = ?")?;
    query.query_row([payer, cap], |row| row.get(0)).optional()
}

pub fn allow(db: &Connection, payer: &str, cap: &str, up_to: f64) -> Result<()> {
    let upsert = "INSERT INTO allowances VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET up_to = max(up_to, ?3)";
    db.execute(upsert, params![payer, cap, up_to]).map(drop)
}
