use std::fmt::{self, Write};

use jiff::ZonedDateTime;

use super::{MONTHS, WEEKDAYS};

/// Writes a date by the letters of PHP's `date()`. A backslash makes the next letter plain.
pub fn format(date: &ZonedDateTime, letters: &str) -> String {
    let mut out = String::new();
    let mut letters = letters.chars();
    while let Some(letter) = letters.next() {
        if letter == '\\' {
            out.extend(letters.next());
        } else {
            // Writing to a string cannot fail.
            let _ = write_letter(date, letter, &mut out);
        }
    }
    out
}

fn write_letter(date: &ZonedDateTime, letter: char, out: &mut String) -> fmt::Result {
    let month = MONTHS[date.month() as usize - 1];
    let weekday = date.weekday().to_sunday_zero_offset();
    let hour_of_twelve = (date.hour() + 11) % 12 + 1;
    let offset = date.offset().seconds();
    let offset_with = |separator: &str| {
        format!(
            "{}{:02}{separator}{:02}",
            if offset < 0 { '-' } else { '+' },
            offset.abs() / 3600,
            offset.abs() / 60 % 60
        )
    };
    let zone = date.time_zone();
    match letter {
        'd' => write!(out, "{:02}", date.day()),
        'j' => write!(out, "{}", date.day()),
        'D' => out.write_str(&WEEKDAYS[weekday as usize][..3]),
        'l' => out.write_str(WEEKDAYS[weekday as usize]),
        'N' => write!(out, "{}", date.weekday().to_monday_one_offset()),
        'w' => write!(out, "{weekday}"),
        'S' => out.write_str(match date.day() {
            1 | 21 | 31 => "st",
            2 | 22 => "nd",
            3 | 23 => "rd",
            _ => "th",
        }),
        'z' => write!(out, "{}", date.day_of_year() - 1),
        'W' => write!(out, "{:02}", date.date().iso_week_date().week()),
        'o' => write!(out, "{}", date.date().iso_week_date().year()),
        'F' => out.write_str(month),
        'M' => out.write_str(&month[..3]),
        'm' => write!(out, "{:02}", date.month()),
        'n' => write!(out, "{}", date.month()),
        't' => write!(out, "{}", date.days_in_month()),
        'L' => write!(out, "{}", u8::from(date.in_leap_year())),
        'Y' => write!(out, "{}{:04}", if date.year() < 0 { "-" } else { "" }, date.year().abs()),
        'y' => write!(out, "{:02}", date.year().rem_euclid(100)),
        'a' => out.write_str(if date.hour() < 12 { "am" } else { "pm" }),
        'A' => out.write_str(if date.hour() < 12 { "AM" } else { "PM" }),
        'B' => write!(out, "{:03}", (unix_seconds(date) + 3600).rem_euclid(86_400) * 10 / 864),
        'g' => write!(out, "{hour_of_twelve}"),
        'h' => write!(out, "{hour_of_twelve:02}"),
        'G' => write!(out, "{}", date.hour()),
        'H' => write!(out, "{:02}", date.hour()),
        'i' => write!(out, "{:02}", date.minute()),
        's' => write!(out, "{:02}", date.second()),
        'u' => write!(out, "{:06}", date.subsec_nanosecond() / 1_000),
        'v' => write!(out, "{:03}", date.millisecond()),
        'e' => out.write_str(&zone.iana_name().map_or_else(|| offset_with(":"), str::to_owned)),
        'I' => write!(out, "{}", u8::from(zone.to_offset_info(date.timestamp()).dst().is_dst())),
        'T' if zone.iana_name().is_some() => out.write_str(zone.to_offset_info(date.timestamp()).abbreviation()),
        'O' => out.write_str(&offset_with("")),
        'p' if offset == 0 => out.write_char('Z'),
        'P' | 'p' | 'T' => out.write_str(&offset_with(":")),
        'Z' => write!(out, "{offset}"),
        'c' => out.write_str(&format(date, "Y-m-d\\TH:i:sP")),
        'r' => out.write_str(&format(date, "D, d M Y H:i:s O")),
        'U' => write!(out, "{}", unix_seconds(date)),
        other => out.write_char(other),
    }
}

/// Rounded down, also before 1970.
fn unix_seconds(date: &ZonedDateTime) -> i64 {
    date.timestamp().as_second() - i64::from(date.timestamp().subsec_nanosecond() < 0)
}
