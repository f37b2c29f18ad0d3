//! Keeps a node from filling the memory, or from nesting a value until walking it overflows the stack. Either can happen
//! at once, or a little with each round of a loop.

use runnel_model::NodeError;
use serde_json::Value;

/// For nodes that make a list out of nothing.
pub const MAX_ITEMS: usize = 1_000_000;
const MAX_BYTES: usize = 512 << 20;
/// One less than `serde_json` reads, so that the journal can read a value back.
const MAX_DEPTH: usize = 127;

/// The memory that one result may still take.
pub struct Allowance(usize);

impl Allowance {
    pub fn new() -> Self {
        Self(MAX_BYTES)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), NodeError> {
        let left = self.0.checked_sub(bytes);
        self.0 = left.ok_or_else(|| too_large(format!("The result would take more than {} MiB.", MAX_BYTES >> 20)))?;
        Ok(())
    }

    /// Pays for `times` copies of a value.
    pub fn copies(&mut self, value: &Value, times: usize) -> Result<(), NodeError> {
        self.walk(value, times, 0)
    }

    /// Pays for `times` copies of an object's entry.
    pub fn fields(&mut self, name: &str, value: &Value, times: usize) -> Result<(), NodeError> {
        self.spend(key_bytes(name).saturating_mul(times))?;
        self.copies(value, times)
    }

    /// For JSON text that is about to be parsed, when it can take 36 times its length. This counts only its values.
    pub fn json(&mut self, text: &str) -> Result<(), NodeError> {
        if text.len() < self.0 / size_of::<Value>() {
            return Ok(());
        }
        let (mut bytes, mut is_quoted, mut values) = (text.bytes(), false, 0);
        while let Some(byte) = bytes.next() {
            match byte {
                b'\\' => _ = bytes.next(),
                b'"' => is_quoted = !is_quoted,
                b',' | b'[' | b'{' if !is_quoted => values += 1,
                _ => {}
            }
        }
        self.spend(values * size_of::<Value>())
    }

    fn walk(&mut self, value: &Value, times: usize, depth: usize) -> Result<(), NodeError> {
        self.spend((size_of::<Value>() + value.as_str().map_or(0, str::len)).saturating_mul(times))?;
        match value {
            Value::Array(_) | Value::Object(_) if depth == MAX_DEPTH => {
                Err(too_large(format!("The result would be nested more than {MAX_DEPTH} levels deep.")))
            }
            Value::Array(items) => items.iter().try_for_each(|item| self.walk(item, times, depth + 1)),
            Value::Object(map) => map.iter().try_for_each(|(name, item)| {
                self.spend(key_bytes(name).saturating_mul(times))?;
                self.walk(item, times, depth + 1)
            }),
            _ => Ok(()),
        }
    }
}

fn key_bytes(name: &str) -> usize {
    size_of::<String>() + name.len()
}

pub fn too_large(message: String) -> NodeError {
    NodeError::new(message).with_code("RESULT_TOO_LARGE")
}
