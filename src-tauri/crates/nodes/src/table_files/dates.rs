//! Dates as they are written in different countries, brought to ISO 8601.

use jiff::civil::{Date, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

const MONTHS: &str = "january february march april may june july august september october november december";

pub fn is_date(cell: &str) -> bool {
    is_iso(cell) || [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().any(|order| parse(cell, order).is_some())
}

pub fn is_iso(cell: &str) -> bool {
    cell.get(..10).is_some_and(|date| date.as_bytes()[4] == b'-' && date.parse::<Date>().is_ok())
}

/// `order` matters only for the likes of 01/02/2024. With points, the day comes first everywhere. A year of two
/// digits leaves too much open, and is no date here.
pub fn parse(cell: &str, order: DateOrder) -> Option<String> {
    const LONGEST: usize = "September 30, 2024, 10:30:00 PM".len();
    if !(8..=LONGEST).contains(&cell.len()) {
        return None;
    }
    let (date, time) = match cell.find(':') {
        Some(colon) => cell.split_at(cell[..colon].rfind([' ', 'T'])?),
        None => (cell, ""),
    };
    let mut parts = date.split(['/', '-', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (Some(a), Some(b), Some(c), None) = (parts.next(), parts.next(), parts.next(), parts.next()) else {
        return None;
    };
    let small = |part: &str| part.parse::<u8>().ok().filter(|_| part.len() <= 2 && !part.starts_with('+'));
    let is_joined = |sign: char| date.matches(sign).count() == 2;
    let (year, month, day) = match (month_named(a), month_named(b)) {
        (Some(month), _) => (c, month, small(b)?),
        (_, Some(month)) => (c, month, small(a)?),
        _ if !['/', '-', '.'].into_iter().any(is_joined) => return None,
        _ if a.len() == 4 && small(a).is_none() => (a, small(b)?, small(c)?),
        _ if order == DateOrder::DayFirst || is_joined('.') => (c, small(b)?, small(a)?),
        _ => (c, small(a)?, small(b)?),
    };
    let year = year.parse().ok().filter(|year| (1000..=2999).contains(year))?;
    let date = Date::new(year, month as i8, day as i8).ok()?;
    Some(if time.is_empty() { date.to_string() } else { format!("{date}T{}", time_of_day(time[1..].trim())?) })
}

fn month_named(word: &str) -> Option<u8> {
    let starts = |month: &str| month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    (word.len() >= 3).then(|| MONTHS.split(' ').position(starts)).flatten().map(|index| index as u8 + 1)
}

fn time_of_day(text: &str) -> Option<Time> {
    let spellings = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    spellings.into_iter().find_map(|spelling| Time::strptime(spelling, text).ok())
}
