//! What each call to a model was sent, and what came back.

use base64::Engine;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::spending::{Charge, charge_at};
use super::{Execution, IN_TREE, json_at};

/// The lists of a prompt that later rounds repeat.
const REPEATED: [&str; 2] = ["messages", "tools"];

/// A prompt with a hash in the place of each message and tool.
#[derive(Debug, Clone)]
pub struct SplitPrompt {
    outline: String,
    parts: Vec<(String, String)>,
}

impl SplitPrompt {
    pub fn new(mut prompt: Value) -> Self {
        let mut parts = Vec::new();
        for_each_part(&mut prompt, |part| {
            let text = part.to_string();
            let hash = base64::engine::general_purpose::STANDARD.encode(&Sha256::digest(&text)[..12]);
            *part = hash.as_str().into();
            parts.push((hash, text));
        });
        Self { outline: prompt.to_string(), parts }
    }
}

fn for_each_part(prompt: &mut Value, mut visit: impl FnMut(&mut Value)) {
    for key in REPEATED {
        prompt.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().for_each(&mut visit);
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ModelCall {
    pub id: i64,
    pub execution: Execution,
    /// Tells apart the calls of one execution.
    pub step: u32,
    pub at: i64,
    pub reply: Value,
    pub error: Option<String>,
    pub duration: Option<i64>,
    pub charge: Charge,
}

/// `id` is that of its spending.
pub fn begin(db: &Connection, id: i64, by: &Execution, step: u32, prompt: &SplitPrompt) -> Result<()> {
    let mut keep = db.prepare_cached("INSERT OR IGNORE INTO prompt_parts VALUES (?, ?, ?)")?;
    prompt.parts.iter().try_for_each(|(hash, part)| keep.execute([&by.run_id, hash, part]).map(drop))?;
    db.prepare_cached(
        "INSERT INTO model_calls (id, run_id, node_id, execution, step, prompt) VALUES (?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![id, by.run_id, by.node_id, by.number, step, prompt.outline])
    .map(drop)
}

pub fn end(db: &Connection, id: i64, outcome: Result<&Value, &str>, duration: i64) -> Result<()> {
    db.prepare_cached("UPDATE model_calls SET reply = ?, error = ?, duration = ? WHERE id = ?")?
        .execute(params![outcome.ok().map(Value::to_string), outcome.err(), duration, id])
        .map(drop)
}

/// The reply that this step got before; with a `prompt`, only if it was to that one.
pub fn reply(db: &Connection, by: &Execution, step: u32, prompt: Option<&SplitPrompt>) -> Result<Option<Value>> {
    db.prepare_cached(
        "SELECT reply FROM model_calls WHERE run_id = ? AND node_id = ? AND execution = ? AND step = ?
         AND reply IS NOT NULL AND coalesce(prompt = ?, 1)",
    )?
    .query_row(params![by.run_id, by.node_id, by.number, step, prompt.map(|prompt| &prompt.outline)], |row| {
        json_at(row, 0)
    })
    .optional()
}

const SELECT: &str = "SELECT id, run_id, node_id, execution, at, reply, error, duration,
    model, input_tokens, output_tokens, is_estimate, cost, step FROM model_calls JOIN spending USING (id)";

fn model_call(row: &Row<'_>) -> Result<ModelCall> {
    Ok(ModelCall {
        id: row.get(0)?,
        execution: Execution { run_id: row.get(1)?, node_id: row.get(2)?, number: row.get(3)? },
        step: row.get(13)?,
        at: row.get(4)?,
        reply: json_at(row, 5)?,
        error: row.get(6)?,
        duration: row.get(7)?,
        charge: charge_at(row, 8)?,
    })
}

/// Those of a run and of all that it called, in order.
pub fn of_run(db: &Connection, run_id: &str) -> Result<Vec<ModelCall>> {
    db.prepare_cached(&format!("{SELECT} WHERE {IN_TREE} ORDER BY id"))?.query_map([run_id], model_call)?.collect()
}

/// With its prompt put together again.
pub fn find(db: &Connection, id: i64) -> Result<Option<(ModelCall, Value)>> {
    let Some(call) = db.query_row(&format!("{SELECT} WHERE id = ?"), [id], model_call).optional()? else {
        return Ok(None);
    };
    let mut prompt = db.query_row("SELECT prompt FROM model_calls WHERE id = ?", [id], |row| json_at(row, 0))?;
    let mut query = db.prepare_cached("SELECT part FROM prompt_parts WHERE run_id = ? AND hash = ?")?;
    for_each_part(&mut prompt, |part| {
        *part =
            query.query_row(params![call.execution.run_id, part.as_str()], |row| json_at(row, 0)).unwrap_or_default();
    });
    Ok(Some((call, prompt)))
}
