//! Filters on texts.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Arguments;
use crate::error::{Error, Result};
use crate::eval::Machine;
use crate::value::{Val, json};

pub fn capitalize<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let text = arguments.text(0)?;
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    Ok((first.to_uppercase() + &rest.to_lowercase()).into())
}

pub fn title<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let mut out = String::new();
    let mut in_word = false;
    for c in arguments.text(0)?.chars() {
        if in_word {
            out.extend(c.to_lowercase());
        } else {
            out.extend(c.to_uppercase());
        }
        // Unicode's case-ignorable characters neither start nor end a word.
        if !matches!(c, '\'' | '’' | '.' | ':' | '^' | '`' | '\u{300}'..='\u{36f}') {
            in_word = c.is_lowercase() || c.is_uppercase();
        }
    }
    Ok(out.into())
}

pub fn trim<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let text = arguments.text(0)?;
    let mask: Vec<char> = arguments.text_or(1, " \t\n\r\0\x0b")?.chars().collect();
    let (mut others, mut ascii) = (HashSet::new(), [false; 128]);
    let mut rest = &mask[..];
    while let [first, tail @ ..] = rest {
        rest = match tail {
            // PHP reads `a..z` as a range.
            ['.', '.', last, tail @ ..] if first <= last && last.is_ascii() => {
                ascii[*first as usize..=*last as usize].fill(true);
                tail
            }
            _ if first.is_ascii() => {
                ascii[*first as usize] = true;
                tail
            }
            _ => {
                others.insert(*first);
                tail
            }
        };
    }
    let masked = |c: char| ascii.get(c as usize) == Some(&true) || others.contains(&c);
    let trimmed = match &*arguments.text_or(2, "both")? {
        "both" => text.trim_matches(masked),
        "left" => text.trim_start_matches(masked),
        "right" => text.trim_end_matches(masked),
        _ => return Err(Error::new("the side of `trim` must be 'left', 'right' or 'both'")),
    };
    Ok(trimmed.to_owned().into())
}

/// PHP's `strtr`: the longest match wins, and what was put in is not searched again.
pub fn replace<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let text = arguments.text(0)?;
    let pairs = arguments.array(1, machine)?.entries().map(|(from, to)| (from.text(), to.text()));
    let mut pairs: Vec<_> = pairs.filter(|(from, _)| !from.is_empty()).collect();
    pairs.sort_by_key(|(from, _)| Reverse(from.len()));
    let mut starts = [false; 256];
    pairs.iter().for_each(|(from, _)| starts[usize::from(from.as_bytes()[0])] = true);
    let search_cost = pairs.iter().map(|(from, _)| 1 + from.len() / 16).sum();

    let mut out = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        if starts[usize::from(byte)] {
            machine.budget.bytes(search_cost)?;
            if let Some((from, to)) = pairs.iter().find(|(from, _)| text[at..].starts_with(&**from)) {
                machine.budget.append(&mut out, &text[copied..at])?;
                machine.budget.append(&mut out, to)?;
                at += from.len();
                copied = at;
                continue;
            }
        }
        at += 1;
    }
    Ok((out + &text[copied..]).into())
}

pub fn split<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let (text, delimiter, limit) = (arguments.text(0)?, arguments.text(1)?, arguments.int(2)?);
    let size = |limit: i64| usize::try_from(limit.unsigned_abs()).unwrap_or(usize::MAX);
    let pieces: Vec<String> = if delimiter.is_empty() && !text.is_empty() {
        // With no delimiter, the limit is the length of a piece.
        let length = size(limit.unwrap_or(1).max(1));
        let chars: Vec<char> = text.chars().collect();
        machine.budget.items(chars.len().div_ceil(length))?;
        chars.chunks(length).map(String::from_iter).collect()
    } else {
        let available = if text.is_empty() { 1 } else { text.matches(&*delimiter).count() + 1 };
        let (most, kept) = match limit {
            Some(dropped @ ..0) => (available, available.saturating_sub(size(dropped))),
            Some(most) => (size(most.max(1)).min(available), available),
            None => (available, available),
        };
        machine.budget.items(most)?;
        text.splitn(most, &*delimiter).take(kept).map(str::to_owned).collect()
    };
    Val::list(pieces.into_iter().map(Val::from).collect(), &machine.budget)
}

pub fn json_encode<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    json::encode(arguments.value(0), arguments.int(1)?.unwrap_or(0), &machine.budget).map(Val::from)
}
