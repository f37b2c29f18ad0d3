//! CSV as a list of records.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::support::allowance::Allowance;
use crate::support::prelude::*;

/// Cells stay text, so that `007` keeps its zeros. A short row is filled with empty texts; a long one is an error,
/// since it usually means that a comma was not quoted.
pub fn read(text: &str) -> Result<Result<Value, String>, NodeError> {
    let mut reader = csv::ReaderBuilder::new();
    let mut rows =
        reader.delimiter(delimiter(text)).has_headers(false).flexible(true).from_reader(text.as_bytes()).into_records();
    let (mut records, mut allowance) = (Vec::new(), Allowance::new());
    let names = match rows.next() {
        Some(Ok(header)) => distinct(&header),
        Some(Err(error)) => return Ok(Err(error.to_string())),
        None => IndexSet::new(),
    };
    for (index, row) in rows.enumerate() {
        let row = match row {
            Ok(row) if row.iter().skip(names.len()).all(str::is_empty) => row,
            Ok(row) => {
                return Ok(Err(format!(
                    "row {} has {} cells, but the header has {}",
                    index + 2,
                    row.len(),
                    names.len()
                )));
            }
            Err(error) => return Ok(Err(error.to_string())),
        };
        let record: Value = names.iter().zip(row.iter().chain(std::iter::repeat(""))).collect();
        allowance.copies(&record, 1)?;
        records.push(record);
    }
    Ok(Ok(records.into()))
}

/// Whichever is most frequent outside quotes in the header; a comma if none is.
fn delimiter(text: &str) -> u8 {
    let header = text.trim_start_matches(['\r', '\n']).lines().next().unwrap_or_default();
    let count =
        |delimiter: &u8| header.split('"').step_by(2).flat_map(str::bytes).filter(|byte| byte == delimiter).count();
    [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',')
}

/// A blank or repeated name would lose a column.
fn distinct(header: &csv::StringRecord) -> IndexSet<String> {
    let (mut names, mut repeats) = (IndexSet::new(), HashMap::new());
    for (index, name) in header.iter().map(str::trim).enumerate() {
        let base = if name.is_empty() { format!("column_{}", index + 1) } else { name.to_owned() };
        let mut name = base.clone();
        while !names.insert(name) {
            name = format!("{base}_{}", repeats.entry(base.clone()).and_modify(|count| *count += 1).or_insert(2));
        }
    }
    names
}
