//! Numbers as they are written in different countries.

use serde_json::Value;

use crate::support::values::from_float;

/// A spreadsheet and JavaScript both round a longer whole number.
pub const MOST_DIGITS: usize = 15;
/// As many as a float is printed with.
const MOST_DECIMAL_DIGITS: usize = 17;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn sign(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    fn groups_with(self, c: char) -> bool {
        c == if self == Self::Point { ',' } else { '.' } || " \u{a0}\u{202f}\u{2009}'’".contains(c)
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Digits that a number would not give back as they are: `007`, `+4912345678` or a long id.
pub fn is_identifier(cell: &str) -> bool {
    const SHORTEST_PHONE_NUMBER: usize = 7;
    let digits = cell.strip_prefix(['-', '+']).unwrap_or(cell);
    is_digits(digits)
        && (digits.len() > MOST_DIGITS
            || digits.len() > 1 && digits.starts_with('0')
            || digits.len() >= SHORTEST_PHONE_NUMBER && cell.starts_with('+'))
}

pub fn is_number(cell: &str) -> bool {
    is_identifier(cell) || [DecimalMark::Point, DecimalMark::Comma].into_iter().any(|mark| parse(cell, mark).is_some())
}

pub fn parse(cell: &str, mark: DecimalMark) -> Option<Value> {
    let negative = (cell.strip_prefix(['-', '−']))
        .or_else(|| cell.strip_suffix('-'))
        .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
    let unsigned = negative.or(cell.strip_prefix('+')).unwrap_or(cell);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark.sign()) {
        return None;
    }
    let (plain, exponent) = match unsigned.split_once(['e', 'E']) {
        // `12E3` is likelier an article's code.
        Some((plain, power)) if power.starts_with(['+', '-']) || plain.contains(mark.sign()) => {
            (plain, Some(power.parse::<i16>().ok()?))
        }
        Some(_) => return None,
        None => (unsigned, None),
    };
    let (whole, fraction) = plain.split_once(mark.sign()).map_or((plain, None), |(whole, rest)| (whole, Some(rest)));
    let whole = if whole.is_empty() && fraction.is_some() { "0".to_owned() } else { ungrouped(whole, mark)? };
    let sign = if negative.is_some() { "-" } else { "" };
    if fraction.is_none() && exponent.is_none() {
        return format!("{sign}{whole}").parse::<i64>().ok().filter(|_| whole.len() <= MOST_DIGITS).map(Value::from);
    }
    let fraction = Some(fraction.unwrap_or("0")).filter(|digits| is_digits(digits))?;
    let fits = format!("{whole}{fraction}").trim_matches('0').len() <= MOST_DECIMAL_DIGITS;
    let float: f64 = format!("{sign}{whole}.{fraction}e{}", exponent.unwrap_or(0)).parse().ok()?;
    (fits && float.is_finite()).then(|| from_float(float))
}

/// Thousands come in threes, or in India in twos before the last three.
fn ungrouped(whole: &str, mark: DecimalMark) -> Option<String> {
    if whole.len() > 1 && whole.starts_with('0') {
        return None;
    }
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return is_digits(whole).then(|| whole.to_owned());
    };
    let groups: Vec<_> = whole.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let are_all = |size: usize| first.len() <= size && middle.iter().all(|group| group.len() == size);
    let is_grouped = mark.groups_with(separator)
        && groups.iter().all(|group| is_digits(group))
        && last.len() == 3
        && (are_all(3) || separator == ',' && are_all(2));
    is_grouped.then(|| groups.concat())
}
