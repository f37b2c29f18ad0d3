//! Finding the header under whatever stands above it, and naming the columns.

use std::collections::{HashMap, HashSet};

use runnel_model::NodeError;
use runnel_model::value::excerpt;

use super::{Header, Line, Remarks, dates, numbers, unreadable};

const SAMPLED_LINES: usize = 200;
/// The most lines that a block of notes above the table is taken to have.
const LONGEST_PREAMBLE: usize = 12;

/// Where a table starts that is shorter than the notes above it, as a report with few rows or none is. The notes have
/// one cell a line, and the table three or more, since a name in a list may well have one comma.
pub(super) fn under_long_notes(widths: &[usize]) -> Option<usize> {
    let start = widths.iter().position(|width| *width > 1).filter(|start| (1..=LONGEST_PREAMBLE).contains(start))?;
    let table = &widths[start..];
    (table.len() <= start && table[0] >= 3 && table.iter().all(|width| *width == table[0])).then_some(start)
}

/// Leaves in `lines` only what follows the header.
pub(super) fn take<'a>(
    lines: &mut Vec<Line<'a>>,
    header: Header,
    remarks: &mut Remarks,
) -> Result<Option<Line<'a>>, NodeError> {
    if lines.is_empty() {
        return Err(unreadable("It is empty."));
    }
    let position = match header {
        Header::Absent => return Ok(None),
        Header::Found => find(&lines[..lines.len().min(SAMPLED_LINES)]),
        Header::AtLine(number) => (lines.iter().position(|line| line.number == number))
            .ok_or_else(|| unreadable(format!("Line {number} is blank or past the end, so it is no header.")))?,
    };
    let head = lines.remove(position);
    let above: Vec<_> = lines.drain(..position).collect();
    if let Some(first) = above.first().filter(|_| header == Header::Found) {
        let start = excerpt(&first.filled().collect::<Vec<_>>().join(" "));
        let remark = format!("Line {} is the header. What is above it was left out: \"{start}\".", head.number);
        // Lines that are as wide as the table might be part of it, and many above a few might be a list of one column.
        if above.len() > lines.len() * 3
            || above.iter().any(|line| line.filled().count() >= head.filled().count().max(2))
        {
            remarks.warnings.push(remark + " Set Header line if that is wrong.");
        } else {
            remarks.notes.push(remark);
        }
    }
    if header == Header::Found && !head.filled().any(is_label) {
        remarks.warnings.push(format!("Line {} was taken for the header, but has no words in it.", head.number));
    }
    Ok(Some(head))
}

fn is_label(cell: &str) -> bool {
    !numbers::is_number(cell) && !dates::is_date(cell)
}

fn is_all_labels(line: &Line<'_>) -> bool {
    line.filled().all(is_label)
}

fn find(lines: &[Line<'_>]) -> usize {
    let margin =
        lines.iter().map(|line| line.cells.iter().take_while(|cell| cell.is_empty()).count()).min().unwrap_or(0);
    let span = |line: &Line<'_>| line.extent() - margin;
    let mut spans: Vec<_> = lines.iter().map(span).collect();
    let short_table = under_long_notes(&spans).filter(|start| is_all_labels(&lines[*start]));
    spans.sort_unstable();
    let usual = spans[(spans.len() - 1) * 3 / 4];
    if let (Some(start), 1) = (short_table, usual) {
        return start;
    }
    // A lone cell far to the right is a title too.
    let is_wide = |line: &Line<'_>| span(line) >= usual && (usual < 3 || line.filled().count() > 1);
    let first = lines.iter().position(is_wide).unwrap_or(0);

    let follows_gap = |index: &usize| lines[*index].number > lines[index - 1].number + 1;
    let mut later = (first + 1..lines.len().min(LONGEST_PREAMBLE)).filter(follows_gap);
    let ends_notes = |index: &usize| {
        let mut typed = typed_columns(&lines[index + 1..]).peekable();
        lines[*index].filled().count() >= usual
            && is_all_labels(&lines[*index])
            && typed.peek().is_some()
            && !(is_all_labels(&lines[first])
                && typed
                    .any(|column| lines[first + 1..*index].iter().any(|line| numbers::is_number(line.cell(column)))))
    };
    if let Some(index) = later.find(ends_notes) {
        return index;
    }

    // The header is narrower than its rows when most of them are ragged.
    let Some(above) = first.checked_sub(1).map(|index| &lines[index]) else { return first };
    let heads_data = is_all_labels(&lines[first]) && typed_columns(&lines[first + 1..]).next().is_some();
    let could_head = is_all_labels(above)
        && above.number + 1 == lines[first].number
        && !above.filled().any(|cell| cell.ends_with(':'))
        && (above.filled().count() * 2 > usual || !lines[first].filled().any(is_label));
    if could_head && !heads_data { first - 1 } else { first }
}

/// Those that hold mostly numbers or dates.
fn typed_columns(lines: &[Line<'_>]) -> impl Iterator<Item = usize> {
    let is_typed = |cell: &str| !cell.is_empty() && !is_label(cell);
    (0..lines.first().map_or(0, |line| line.cells.len()))
        .filter(move |column| lines.iter().filter(|line| is_typed(line.cell(*column))).count() * 2 > lines.len())
}

/// `Customer ID` and `customer-id` are both `customer_id`, which an expression can name.
pub fn tidy(name: &str) -> String {
    let is_accent = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || !is_accent(c) && is_punctuation(c);
    let lower = name.to_lowercase();
    let tidied = lower.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if tidied.is_empty() { name.trim().to_owned() } else { tidied }
}

/// Signs such as `%` and `€` tell columns apart, and stay.
fn is_punctuation(c: char) -> bool {
    c.is_ascii_punctuation() && !"%$#+<>=".contains(c) || "（）［］–—‘’“”\u{feff}\u{200b}".contains(c)
}

/// Each column's position and name. One with neither a name nor a value is left out.
pub(super) fn names(head: Option<&Line<'_>>, rows: &[Line<'_>], as_written: bool) -> Vec<(usize, String)> {
    let mut is_used = Vec::new();
    for line in head.into_iter().chain(rows) {
        is_used.resize(is_used.len().max(line.extent()), false);
        is_used.iter_mut().zip(&line.cells).for_each(|(is_used, cell)| *is_used |= !cell.is_empty());
    }
    let (mut taken, mut repeats) = (HashSet::new(), HashMap::new());
    let name = |(place, column): (usize, usize)| {
        let base = match head.map_or("", |head| head.cell(column)) {
            "" => format!("column_{}", place + 1),
            written if as_written => written.to_owned(),
            written => tidy(written),
        };
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            name = format!("{base}_{}", repeats.entry(base.clone()).and_modify(|count| *count += 1).or_insert(2));
        }
        (column, name)
    };
    (0..is_used.len()).filter(|column| is_used[*column]).enumerate().map(name).collect()
}
