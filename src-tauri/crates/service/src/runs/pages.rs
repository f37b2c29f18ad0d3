//! Values reach the UI as pages of text, so that no number is rounded and no message is large.

use std::io::{self, Write};

use serde_json::Value;

use super::views::ValuePage;

const PAGE_BYTES: usize = 16 * 1024;

pub(super) fn page(value: &Value, offset: usize) -> ValuePage {
    let mut window = Window { from: offset, kept: Vec::new(), total: 0 };
    // A window accepts every write.
    let _ = match value {
        Value::String(text) => window.write_all(text.as_bytes()),
        other => serde_json::to_writer_pretty(&mut window, other).map_err(io::Error::from),
    };
    // A character that the page's end cuts in two starts the next page.
    let whole = match std::str::from_utf8(&window.kept) {
        Err(cut) if cut.error_len().is_none() => cut.valid_up_to(),
        _ => window.kept.len(),
    };
    let end = offset + whole;
    ValuePage {
        text: String::from_utf8_lossy(&window.kept[..whole]).into_owned(),
        is_json: !value.is_string(),
        next_offset: (end < window.total).then_some(end as u32),
        total_bytes: window.total as u32,
    }
}

/// Counts all that is written, and keeps one page of it.
struct Window {
    from: usize,
    kept: Vec<u8>,
    total: usize,
}

impl Write for Window {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let wanted = bytes.get(self.from.saturating_sub(self.total)..).unwrap_or_default();
        self.kept.extend_from_slice(&wanted[..wanted.len().min(PAGE_BYTES - self.kept.len())]);
        self.total += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
