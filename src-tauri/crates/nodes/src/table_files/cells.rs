//! What a column holds. It is decided for the column as a whole, since one cell is too little to go by.

use runnel_model::value::excerpt;
use serde_json::Value;

use super::{DateOrder, DecimalMark, Line, Reading, Remarks, dates, is_named, numbers};

#[derive(Clone, Copy)]
pub(super) enum CellReader {
    Text,
    Boolean,
    Number(DecimalMark),
    Date(DateOrder),
}

impl CellReader {
    /// A cell that does not fit its column stays text. A blank one is null.
    pub fn read(self, cell: &str) -> Value {
        let typed = match self {
            _ if cell.is_empty() => Some(Value::Null),
            Self::Text => None,
            Self::Boolean => boolean(cell).map(Value::from),
            Self::Number(mark) => numbers::parse(cell, mark),
            Self::Date(order) => dates::parse(cell, order).map(Value::from),
        };
        typed.unwrap_or_else(|| cell.into())
    }
}

fn boolean(cell: &str) -> Option<bool> {
    [false, true].into_iter().find(|truth| cell.eq_ignore_ascii_case(if *truth { "true" } else { "false" }))
}

struct Column<'a> {
    name: &'a str,
    lines: &'a [Line<'a>],
    position: usize,
}

/// How a column's cells read in two ways, such as with either decimal mark.
#[derive(Default)]
struct Votes<'a> {
    filled: usize,
    readable: usize,
    /// How many cells can be read only in the first way, and only in the second.
    only: [usize; 2],
    /// The first cell that both ways read, but differently.
    doubtful: Option<(usize, &'a str)>,
}

impl Votes<'_> {
    fn carries(&self) -> bool {
        self.readable > 0 && self.readable * 2 >= self.filled
    }
}

fn winner<T: Copy>(only: [usize; 2], ways: [T; 2]) -> Option<T> {
    (only[0] != only[1]).then(|| ways[usize::from(only[1] > only[0])])
}

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];

pub(super) fn readers(
    lines: &[Line<'_>],
    named: &[(usize, String)],
    separator: Option<u8>,
    reading: &Reading,
    remarks: &mut Remarks,
) -> Vec<CellReader> {
    let is_kept = |name: &str| reading.all_text || reading.text_columns.iter().any(|asked| is_named(name, asked));
    let columns: Vec<_> = named.iter().map(|(position, name)| Column { name, lines, position: *position }).collect();
    let as_numbers: Vec<_> =
        columns.iter().map(|column| column.as_numbers().filter(|_| !is_kept(column.name))).collect();
    let in_file =
        as_numbers.iter().flatten().fold([0, 0], |sum, votes| [sum[0] + votes.only[0], sum[1] + votes.only[1]]);
    // A sheet's own numbers come with a point, whatever the texts beside them have.
    let in_file = winner(in_file, MARKS).filter(|_| separator.is_some());

    let reader = |(column, as_numbers): (&Column<'_>, Option<Votes<'_>>)| {
        let reader = match as_numbers {
            _ if is_kept(column.name) => return CellReader::Text,
            Some(votes) => (reading.decimal_mark.filter(|_| separator.is_some() || column.has(',')))
                .or(winner(votes.only, MARKS))
                .or(in_file)
                .or_else(|| column.likely_mark(&votes, separator, remarks))
                .map(CellReader::Number),
            None if column.cells().all(|(_, cell)| boolean(cell).is_some()) => Some(CellReader::Boolean),
            None => column.date_order(reading.date_order, remarks).map(CellReader::Date),
        };
        reader.inspect(|reader| column.report_misfits(*reader, remarks)).unwrap_or(CellReader::Text)
    };
    columns.iter().zip(as_numbers).map(reader).collect()
}

impl<'a> Column<'a> {
    /// Those that are filled, each with its line.
    fn cells(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.lines.iter().map(|line| (line.number, line.cell(self.position))).filter(|(_, cell)| !cell.is_empty())
    }

    fn has(&self, sign: char) -> bool {
        self.cells().any(|(_, cell)| cell.contains(sign))
    }

    fn vote<W: Copy, T: PartialEq>(&self, ways: [W; 2], parse: impl Fn(&str, W) -> Option<T>) -> Votes<'a> {
        let mut votes = Votes::default();
        for (line, cell) in self.cells() {
            votes.filled += 1;
            match ways.map(|way| parse(cell, way)) {
                [None, None] => continue,
                [Some(_), None] => votes.only[0] += 1,
                [None, Some(_)] => votes.only[1] += 1,
                [first, second] => votes.doubtful = votes.doubtful.or((first != second).then_some((line, cell))),
            }
            votes.readable += 1;
        }
        votes
    }

    fn as_numbers(&self) -> Option<Votes<'a>> {
        // With no decimals anywhere, `555 123 456` is a telephone's number and `10.100.100.100` a computer's.
        let has_decimals = |cell: &str| cell.contains(',') || cell.matches('.').count() == 1;
        let only_looks_grouped = |cell: &str| cell.matches(' ').count() > 1 || cell.matches('.').count() > 2;
        let is_of_codes = self.cells().any(|(_, cell)| numbers::is_identifier(cell))
            || self.cells().all(|(_, cell)| only_looks_grouped(cell) && !has_decimals(cell));
        (!is_of_codes).then(|| self.vote(MARKS, numbers::parse)).filter(Votes::carries)
    }

    /// For when no cell of the file shows which mark it uses.
    fn likely_mark(&self, votes: &Votes<'_>, separator: Option<u8>, remarks: &mut Remarks) -> Option<DecimalMark> {
        let Some((line, cell)) = votes.doubtful else { return Some(DecimalMark::Point) };
        let (mark, outcome) = match (self.has(','), separator) {
            (true, Some(b';')) => (Some(DecimalMark::Comma), "It was read as decimals"),
            (true, _) => (None, "The column was left as text"),
            (false, Some(b';')) => (Some(DecimalMark::Point), "It was read as decimals"),
            (false, _) => return Some(DecimalMark::Point),
        };
        remarks.warnings.push(format!(
            "The numbers in \"{}\" are ambiguous: {cell} on line {line} may have decimals or thousands. {outcome}. \
             Set Decimal mark to settle it.",
            self.name
        ));
        mark
    }

    fn date_order(&self, chosen: Option<DateOrder>, remarks: &mut Remarks) -> Option<DateOrder> {
        let votes = Some(self.vote(ORDERS, dates::parse)).filter(Votes::carries)?;
        // Where both orders occur, the commoner one would be a guess too.
        let shown = winner(votes.only, ORDERS).filter(|_| votes.only.contains(&0));
        let (None, Some((line, cell))) = (chosen.or(shown), votes.doubtful) else {
            return chosen.or(winner(votes.only, ORDERS)).or(Some(DateOrder::DayFirst));
        };
        remarks.warnings.push(format!(
            "The dates in \"{}\" are ambiguous: {cell} on line {line} may have the day or the month first. They were \
             left as written. Set Date order to settle it.",
            self.name
        ));
        None
    }

    fn report_misfits(&self, reader: CellReader, remarks: &mut Remarks) {
        let (kind, fits): (_, &dyn Fn(&str) -> bool) = match reader {
            CellReader::Number(mark) => ("numbers", &move |cell| numbers::parse(cell, mark).is_some()),
            CellReader::Date(order) => {
                ("dates", &move |cell| dates::is_iso(cell) || dates::parse(cell, order).is_some())
            }
            CellReader::Text | CellReader::Boolean => return,
        };
        let mut misfits = self.cells().filter(|(_, cell)| !fits(cell));
        if let Some((line, cell)) = misfits.next() {
            let more = Some(misfits.count()).filter(|more| *more > 0).map(|more| format!(", as did {more} more"));
            remarks.warnings.push(format!(
                "The column \"{}\" holds {kind}, but \"{}\" on line {line} stayed text{}.",
                self.name,
                excerpt(cell),
                more.unwrap_or_default()
            ));
        }
    }
}
