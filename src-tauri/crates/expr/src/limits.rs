//! What keeps one expression from taking the stack, the memory or the processor.

use std::cell::Cell;

use crate::error::{Error, Result};

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Brackets within brackets and tags within tags: the parser's recursion.
pub const MAX_NESTING: usize = 64;
/// The height of an expression's tree, which a long chain of operators also adds to: the evaluator's recursion.
pub const MAX_HEIGHT: usize = 256;
/// One less than `serde_json` reads, so that a result can be read back.
pub const MAX_VALUE_DEPTH: usize = 127;
pub const MAX_TEXT_BYTES: usize = 32 << 20;
pub const MAX_ITEMS: usize = 1_000_000;

/// Work is counted in bytes read or written, so that the same budget bounds memory.
const WORK: usize = 512 << 20;
const STEP: usize = 32;

/// The work left to one evaluation.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new() -> Self {
        Self(Cell::new(WORK))
    }

    pub fn bytes(&self, count: usize) -> Result<()> {
        let left = self.0.get().checked_sub(count);
        self.0.set(left.ok_or_else(|| Error::new("it takes too much work; use less data or fewer nested loops"))?);
        Ok(())
    }

    pub fn steps(&self, count: usize) -> Result<()> {
        self.bytes(count.saturating_mul(STEP))
    }

    /// Pays for a text before it is built.
    pub fn text(&self, length: usize) -> Result<()> {
        check_text(length)?;
        self.bytes(length)
    }

    /// Pays for a list before it is built.
    pub fn items(&self, count: usize) -> Result<()> {
        if count > MAX_ITEMS {
            return Err(Error::new(format!("a list would have more than {MAX_ITEMS} items")));
        }
        self.steps(count)
    }

    pub fn append(&self, text: &mut String, more: &str) -> Result<()> {
        check_text(text.len() + more.len())?;
        self.bytes(more.len())?;
        text.push_str(more);
        Ok(())
    }
}

fn check_text(length: usize) -> Result<()> {
    if length > MAX_TEXT_BYTES {
        return Err(Error::new(format!("a text would be longer than {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    Ok(())
}

/// The depth of the values inside one at `depth`.
pub fn deeper(depth: usize) -> Result<usize> {
    if depth >= MAX_VALUE_DEPTH {
        return Err(Error::new(format!("a value is nested more than {MAX_VALUE_DEPTH} levels deep")));
    }
    Ok(depth + 1)
}
