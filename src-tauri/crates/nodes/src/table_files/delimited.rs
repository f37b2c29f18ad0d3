//! Splitting delimited text. The `csv` crate is not used here, as it lets one stray quote swallow the lines after it,
//! and takes `a, "b, c"` for three cells.

use std::borrow::Cow;
use std::collections::BTreeMap;

use runnel_model::NodeError;

use super::{Line, header, unreadable};
use crate::support::allowance::Allowance;

/// Later ones win a tie, since a comma is the likeliest to be part of a cell.
const SEPARATORS: [u8; 4] = [b',', b'|', b';', b'\t'];
const SAMPLED_LINES: usize = 200;
/// Of one line. A spreadsheet has 16,384 columns.
const MOST_CELLS: usize = 100_000;

pub(super) fn lines(text: &str, chosen: Option<u8>) -> Result<(Vec<Line<'_>>, u8), NodeError> {
    refuse_other_formats(text)?;
    let declared = declared_separator(text);
    let split = |separator| {
        Splitter { text, separator, at: 0, number: 1 }
            .skip(usize::from(declared.is_some()))
            .filter(|line| line.extent() > 0 || line.cells.len() > MOST_CELLS)
    };
    let likeliest =
        || SEPARATORS.into_iter().filter_map(|each| Some((fit(split(each))?, each))).max_by_key(|fit| fit.0);
    let separator = chosen.or(declared).or_else(|| Some(likeliest()?.1)).unwrap_or(b',');
    let mut allowance = Allowance::new();
    let paid = |line: Line<'_>| match line.cells.len() {
        ..=MOST_CELLS => allowance.spend(size_of::<Line<'_>>() + size_of_val(&line.cells[..])),
        _ => Err(unreadable(format!("Line {} has more than {MOST_CELLS} cells.", line.number))),
    };
    split(separator).try_for_each(paid)?;
    Ok((split(separator).collect(), separator))
}

fn refuse_other_formats(text: &str) -> Result<(), NodeError> {
    let start = text.trim_start();
    let is_json = start.starts_with(['[', '{']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let opening = start.chars().take(9).collect::<String>().to_lowercase();
    let refusal = match opening {
        _ if is_json => "It holds JSON, not a table. Read it with Read File.",
        markup if ["<?xml", "<html", "<!doctype", "<table"].iter().any(|tag| markup.starts_with(tag)) => {
            "It holds HTML or XML, not a table. Open it in a spreadsheet program, and save it as CSV or XLSX."
        }
        fence if fence.starts_with("```") => "It is wrapped in a Markdown code fence. Remove the lines with ```.",
        _ => return Ok(()),
    };
    Err(unreadable(refusal))
}

/// Excel's `sep=;` first line.
fn declared_separator(text: &str) -> Option<u8> {
    match text.as_bytes() {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] if separator.is_ascii() => Some(*separator),
        _ => None,
    }
}

/// How many lines have the commonest width, and that width. `None` if the separator is only here and there.
fn fit<'a>(lines: impl Iterator<Item = Line<'a>>) -> Option<(usize, usize)> {
    let widths: Vec<_> = lines.take(SAMPLED_LINES).map(|line| line.cells.len()).collect();
    let mut counts = BTreeMap::<usize, usize>::new();
    widths.iter().filter(|width| **width > 1).for_each(|width| *counts.entry(*width).or_default() += 1);
    let is_throughout = counts.values().sum::<usize>() * 2 >= widths.len()
        || widths[0] > 1
        || header::under_long_notes(&widths).is_some();
    counts.into_iter().map(|(width, count)| (count, width)).max().filter(|_| is_throughout)
}

struct Splitter<'a> {
    text: &'a str,
    separator: u8,
    at: usize,
    number: usize,
}

impl<'a> Iterator for Splitter<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let (start, bytes) = (self.at, self.text.as_bytes());
        if start >= bytes.len() {
            return None;
        }
        let mut line = Line { number: self.number, cells: Vec::new(), text: "", has_open_quote: false };
        loop {
            let cell = self.quoted().unwrap_or_else(|| {
                let bare = self.bare();
                line.has_open_quote |= bare.starts_with('"') && bare.matches('"').count() % 2 == 1;
                bare.into()
            });
            line.cells.push(unguarded(cell));
            if line.cells.len() > MOST_CELLS {
                self.at = bytes.len();
            }
            if bytes.get(self.at) != Some(&self.separator) {
                break;
            }
            self.at += 1;
        }
        line.text = &self.text[start..self.at];
        self.at += if bytes[self.at..].starts_with(b"\r\n") { 2 } else { 1 };
        self.number += 1;
        Some(line)
    }
}

impl<'a> Splitter<'a> {
    fn ends_cell(&self, at: usize) -> bool {
        self.text.as_bytes().get(at).is_none_or(|byte| [self.separator, b'\r', b'\n'].contains(byte))
    }

    fn past_spaces(&self, at: usize) -> usize {
        at + self.text[at..].bytes().take_while(|byte| *byte == b' ').count()
    }

    fn bare(&mut self) -> &'a str {
        let start = self.at;
        while !self.ends_cell(self.at) {
            self.at += 1;
        }
        self.text[start..self.at].trim()
    }

    /// `None`, having taken nothing, unless a quote opens the cell and another closes it.
    fn quoted(&mut self) -> Option<Cow<'a, str>> {
        let start = self.past_spaces(self.at) + 1;
        self.text.as_bytes().get(start - 1).filter(|byte| **byte == b'"')?;
        let mut end = start + self.text[start..].find('"')?;
        while self.text[end + 1..].starts_with('"') {
            end += 2 + self.text[end + 2..].find('"')?;
        }
        self.at = Some(self.past_spaces(end + 1)).filter(|after| self.ends_cell(*after))?;
        let inside = &self.text[start..end];
        if !inside.contains(['"', '\r', '\n']) {
            return Some(inside.trim().into());
        }
        let inside = inside.replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n");
        self.number += inside.matches('\n').count();
        Some(inside.trim().to_owned().into())
    }
}

/// Without the apostrophe that keeps a spreadsheet from taking the cell for a formula.
fn unguarded(cell: Cow<'_, str>) -> Cow<'_, str> {
    if super::writing::is_guarded(&cell) { cell[1..].to_owned().into() } else { cell }
}
