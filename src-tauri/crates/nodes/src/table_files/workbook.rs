//! A sheet of an Excel or OpenDocument workbook, as the text that its cells would be exported as.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, Style};
use runnel_model::NodeError;

use super::{Line, Remarks, unreadable};
use crate::support::allowance::Allowance;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

fn damaged(cause: impl Display) -> NodeError {
    unreadable(format!("It cannot be opened as a workbook; it may be damaged or have a password ({cause})."))
}

/// Its texts are all held in memory before the first cell is read. No part is unpacked beyond the size that it states.
fn refuse_if_it_unpacks_too_large(bytes: &[u8]) -> Result<(), NodeError> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let largest = (0..archive.len()).filter_map(|part| Some(archive.by_index_raw(part).ok()?.size())).max();
    Allowance::new().spend(largest.unwrap_or_default().try_into().unwrap_or(usize::MAX))
}

pub(super) fn lines(bytes: &[u8], sheet: Option<&str>, remarks: &mut Remarks) -> Result<Vec<Line<'static>>, NodeError> {
    refuse_if_it_unpacks_too_large(bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let sheets: Vec<_> =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    let listed = sheets.iter().map(|sheet| format!("\"{}\"", sheet.name)).collect::<Vec<_>>().join(", ");
    if let Some(asked) = sheet {
        let found = sheets.iter().find(|sheet| sheet.name.trim().to_lowercase() == asked.to_lowercase());
        let found = found.ok_or_else(|| unreadable(format!("It has no sheet \"{asked}\", only {listed}.")))?;
        return sheet_lines(&mut workbook, &found.name);
    }
    // A cover or a page of notes often comes first, and has a single column.
    let mut chosen: Option<(&str, Vec<Line<'_>>)> = None;
    let visible: Vec<_> = sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible).collect();
    for sheet in &visible {
        let lines = sheet_lines(&mut workbook, &sheet.name)?;
        let is_table = lines.iter().filter(|line| line.filled().count() > 1).count() > 1;
        if is_table || chosen.as_ref().is_none_or(|(_, earlier)| earlier.is_empty()) {
            chosen = Some((&sheet.name, lines));
        }
        if is_table {
            break;
        }
    }
    let (name, lines) = chosen.ok_or_else(|| unreadable("It has no sheet that is not hidden."))?;
    if visible.len() > 1 {
        remarks.warnings.push(format!("Of the sheets {listed}, \"{name}\" was read. Set Sheet to choose."));
    }
    Ok(lines)
}

fn sheet_lines(workbook: &mut Workbook<'_>, name: &str) -> Result<Vec<Line<'static>>, NodeError> {
    let (mut lines, mut allowance) = (Vec::<Line<'static>>::new(), Allowance::new());
    let mut add = |(row, column): (usize, usize), text: String| {
        if text.is_empty() {
            return Ok(());
        }
        if lines.last().is_none_or(|line| line.number != row + 1) {
            lines.push(Line { number: row + 1, cells: Vec::new(), text: "", has_open_quote: false });
        }
        let Some(Line { cells, .. }) = lines.last_mut() else { return Ok(()) };
        allowance.spend((column + 1).saturating_sub(cells.len()) * size_of::<Cow<'_, str>>() + text.len())?;
        cells.resize(cells.len().max(column + 1), "".into());
        cells[column] = text.into();
        Ok::<_, NodeError>(())
    };
    // Cell by cell where that is possible: one stray cell far away would make a whole range enormous.
    if let Sheets::Xlsx(xlsx) = workbook {
        let mut cells = xlsx.worksheet_cells_reader(name).map_err(damaged)?;
        let paddings: Vec<_> = cells.styles().iter().map(padding).collect();
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let ((row, column), digits) = (cell.get_position(), paddings.get(style).copied().unwrap_or(0));
            add((row as usize, column as usize), text(&cell.get_value().clone().into(), digits))?;
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, cell) in range.used_cells() {
            add((top as usize + row, left as usize + column), text(cell, 0))?;
        }
    }
    Ok(lines)
}

/// A format such as `00000` is how a sheet keeps a postcode's zeros.
fn padding(style: &Style) -> usize {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    if code.bytes().all(|byte| byte == b'0') { code.len().min(40) } else { 0 }
}

fn text(cell: &Data, digits: usize) -> String {
    match cell {
        Data::Int(whole) => format!("{whole:0digits$}"),
        Data::Float(whole) if whole.fract() == 0.0 => format!("{whole:0digits$}"),
        // A sheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
        Data::Float(float) => format!("{float:.14e}").parse().unwrap_or(*float).to_string(),
        Data::DateTime(moment) => moment_text(moment),
        other => other.to_string().trim().replace("\r\n", "\n"),
    }
}

fn moment_text(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
    }
}
