//! Tables as people save them: delimited text and workbooks, to and from lists of rows.
//!
//! Reading goes bytes → [`Line`]s of text → header → typed columns. Workbooks pass through the same steps as text, so
//! that a sheet and its CSV export give the same rows.

mod cells;
mod dates;
mod delimited;
mod header;
mod numbers;
mod workbook;
pub mod writing;

use std::borrow::Cow;

use encoding_rs::Encoding;
use runnel_model::NodeError;
use serde_json::{Map, Value, json};

pub use dates::DateOrder;
pub use header::tidy;
pub use numbers::DecimalMark;

use crate::support::allowance::Allowance;
use crate::support::decoding::decode;

/// Whatever is `None` is worked out from the file.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub sheet: Option<String>,
    pub separator: Option<u8>,
    pub encoding: Option<&'static Encoding>,
    pub decimal_mark: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    pub header: Header,
    pub keeps_names: bool,
    pub all_text: bool,
    pub text_columns: Vec<String>,
    pub line_column: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Header {
    #[default]
    Found,
    AtLine(usize),
    Absent,
}

#[derive(Debug, Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Value>,
    /// `line`, `reason` and `text` of each line that is no row of the table.
    pub rejects: Vec<Value>,
    pub remarks: Remarks,
}

/// What reading decided, or could not.
#[derive(Debug, Default)]
pub struct Remarks {
    pub notes: Vec<String>,
    /// The result may not be what was meant.
    pub warnings: Vec<String>,
}

/// One record that is not blank. Its cells are trimmed.
struct Line<'a> {
    /// Where it starts, counted from 1.
    number: usize,
    cells: Vec<Cow<'a, str>>,
    /// As written, in a text file.
    text: &'a str,
    has_open_quote: bool,
}

impl Line<'_> {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| &**cell).filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that is filled.
    fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }
}

fn unreadable(message: impl Into<String>) -> NodeError {
    NodeError::new(message).with_code("NOT_A_TABLE")
}

/// The content tells a workbook from text, since names often lie.
pub fn read(bytes: &[u8], reading: &Reading) -> Result<Table, NodeError> {
    let mut remarks = Remarks::default();
    if workbook::is_workbook(bytes) {
        let lines = workbook::lines(bytes, reading.sheet.as_deref(), &mut remarks)?;
        return assemble(lines, None, reading, remarks);
    }
    let (text, note) = decode(bytes, reading.encoding)?;
    remarks.notes.extend(note);
    let (lines, separator) = delimited::lines(&text, reading.separator)?;
    assemble(lines, Some(separator), reading, remarks)
}

/// `separator` is `None` for a sheet, whose rows cannot be ragged.
fn assemble(
    mut lines: Vec<Line<'_>>,
    separator: Option<u8>,
    reading: &Reading,
    mut remarks: Remarks,
) -> Result<Table, NodeError> {
    let head = header::take(&mut lines, reading.header, &mut remarks)?;
    let (least, most) = match (&head, separator) {
        (Some(head), Some(_)) => (head.extent(), head.cells.len()),
        (None, Some(_)) => (lines[0].extent(), lines[0].cells.len()),
        (_, None) => (0, usize::MAX),
    };
    let is_ragged = |line: &mut Line<'_>| line.has_open_quote || line.cells.len() < least || line.extent() > most;
    let rejects: Vec<_> = lines.extract_if(.., is_ragged).map(|line| reject(&line, least)).collect();
    if let Some(first) = rejects.first() {
        let (count, reason) = (rejects.len(), runnel_model::value::text(&first["reason"]));
        let lines = if count == 1 { "1 line is".to_owned() } else { format!("{count} lines are") };
        remarks.warnings.push(format!("{lines} in Rejects. Line {}: {reason}", first["line"]));
    }
    if let Some(last) = lines.last().filter(|last| last.filled().next().is_some_and(is_total)) {
        remarks.warnings.push(format!("Line {} looks like a total, and was read as a row.", last.number));
    }

    let named = header::names(head.as_ref(), &lines, reading.keeps_names);
    if let Some(unknown) = reading.text_columns.iter().find(|own| named.iter().all(|(_, name)| !is_named(name, own))) {
        remarks.warnings.push(format!("There is no column \"{unknown}\" to keep as text."));
    }
    let line_column = reading.line_column.as_ref();
    if let Some(taken) = line_column.filter(|own| named.iter().any(|(_, name)| name == *own)) {
        return Err(NodeError::new(format!("The file has a column \"{taken}\". Give the line numbers another name.")));
    }
    let readers = cells::readers(&lines, &named, separator, reading, &mut remarks);
    let (mut rows, mut allowance) = (Vec::with_capacity(lines.len()), Allowance::new());
    for line in lines {
        let mut row = Map::with_capacity(named.len() + usize::from(line_column.is_some()));
        row.extend(line_column.map(|name| (name.clone(), line.number.into())));
        for ((column, name), reader) in named.iter().zip(&readers) {
            let value = reader.read(line.cell(*column));
            allowance.fields(name, &value, 1)?;
            row.insert(name.clone(), value);
        }
        rows.push(row.into());
    }
    let columns = line_column.cloned().into_iter().chain(named.into_iter().map(|(_, name)| name)).collect();
    Ok(Table { columns, rows, rejects, remarks })
}

fn is_named(column: &str, asked: &str) -> bool {
    column == asked || tidy(column) == tidy(asked)
}

fn is_total(cell: &str) -> bool {
    ["total", "totals", "sum", "grand_total"].contains(&tidy(cell).as_str())
}

fn reject(line: &Line<'_>, width: usize) -> Value {
    let reason = match line.cells.len() {
        _ if line.has_open_quote => "It opens a quote that is not closed.".to_owned(),
        1 => format!("It has 1 cell, but the header has {width}."),
        count => format!("It has {count} cells, but the header has {width}."),
    };
    json!({"line": line.number, "reason": reason, "text": line.text})
}
