//! Filters on lists and maps, some of which also take a text. As in PHP, most keep the keys.

use std::ops::Range;

use super::Arguments;
use crate::error::{Error, Result};
use crate::eval::Machine;
use crate::value::{Key, Val, compare};

type Entry<'a> = (Key<'a>, Val<'a>);

pub fn length<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let value = arguments.value(0);
    Ok(Val::Int(value.count().unwrap_or_else(|| value.text().chars().count()) as i64))
}

pub fn first<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    Ok(match arguments.value(0) {
        array if array.is_array() => array.values().next().unwrap_or(Val::Bool(false)),
        other => String::from_iter(other.text().chars().next()).into(),
    })
}

pub fn last<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    Ok(match arguments.value(0) {
        array if array.is_array() => array.values().next_back().unwrap_or(Val::Bool(false)),
        other => String::from_iter(other.text().chars().next_back()).into(),
    })
}

pub fn keys<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    Val::list(arguments.value(0).entries().map(|(key, _)| key.into_val()).collect(), &machine.budget)
}

pub fn join<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let Some(count) = arguments.value(0).count() else { return Ok(Val::Str(arguments.value(0).text())) };
    let glue = arguments.text(1)?;
    let last_glue = if arguments.given(2).is_some() { arguments.text(2)? } else { glue.clone() };
    let mut out = String::new();
    for (index, item) in arguments.array(0, machine)?.values().enumerate() {
        if index > 0 {
            machine.budget.append(&mut out, if index + 1 == count { &last_glue } else { &glue })?;
        }
        machine.budget.append(&mut out, &item.text())?;
    }
    Ok(out.into())
}

pub fn merge<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    if let Some(other) = [arguments.value(0), arguments.value(1)].into_iter().find(|value| !value.is_array()) {
        return Err(arguments.needs("a list or a map", other));
    }
    Val::renumbered(arguments.value(0).entries().chain(arguments.value(1).entries()).collect(), &machine.budget)
}

pub fn reverse<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let value = arguments.value(0);
    if !value.is_array() {
        return Ok(value.text().chars().rev().collect::<String>().into());
    }
    rebuild(value.entries().rev().collect(), arguments.flag(1), machine)
}

pub fn slice<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let (value, start, length) = (arguments.value(0), arguments.int(1)?.unwrap_or(0), arguments.int(2)?);
    let Some(count) = value.count() else {
        let text = value.text();
        let part = bounds(text.chars().count(), start, length);
        return Ok(text.chars().skip(part.start).take(part.len()).collect::<String>().into());
    };
    let part = bounds(count, start, length);
    machine.budget.bytes(part.start.saturating_mul(4))?;
    rebuild(value.entries().skip(part.start).take(part.len()).collect(), arguments.flag(3), machine)
}

/// A negative start or length counts from the end.
fn bounds(count: usize, start: i64, length: Option<i64>) -> Range<usize> {
    let count = count as i64;
    let start = if start < 0 { (count + start).max(0) } else { start.min(count) };
    let end = match length {
        None => count,
        Some(length @ ..0) => count + length,
        Some(length) => start.saturating_add(length),
    };
    start as usize..end.clamp(start, count) as usize
}

fn rebuild<'a>(entries: Vec<Entry<'a>>, preserve_keys: bool, machine: &Machine) -> Result<Val<'a>> {
    if preserve_keys { Val::array(entries, &machine.budget) } else { Val::renumbered(entries, &machine.budget) }
}

pub fn batch<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let entries: Vec<_> = arguments.array(0, machine)?.entries().collect();
    let size = arguments.value(1).number()?.float().ceil() as usize;
    if size == 0 {
        return Err(Error::new("the size of a batch must be at least 1"));
    }
    let preserve_keys = arguments.given(3).is_none_or(Val::is_truthy);
    let mut batches = Vec::new();
    for chunk in entries.chunks(size) {
        let mut chunk = chunk.to_vec();
        if !preserve_keys {
            chunk.iter_mut().enumerate().for_each(|(index, entry)| entry.0 = Key::index(index));
        }
        if let Some(fill) = arguments.given(2) {
            let missing = size - chunk.len();
            machine.budget.items(missing)?;
            let next = next_index(&chunk);
            chunk.extend((0..missing as i64).map(|offset| (Key::Int(next.saturating_add(offset)), fill.clone())));
        }
        batches.push(Val::array(chunk, &machine.budget)?);
    }
    Val::list(batches, &machine.budget)
}

/// The key that PHP gives an appended item.
fn next_index(entries: &[Entry]) -> i64 {
    let indexes = entries.iter().filter_map(|(key, _)| if let Key::Int(index) = key { Some(*index) } else { None });
    indexes.max().map_or(0, |highest| highest.saturating_add(1).max(0))
}

pub fn column<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let name = arguments.given(1).map(Val::key).transpose()?;
    let index = arguments.given(2).map(Val::key).transpose()?;
    let (mut entries, mut next) = (Vec::new(), 0);
    for row in arguments.array(0, machine)?.values().filter(Val::is_array) {
        machine.budget.bytes(name.iter().chain(&index).map(Key::weight).sum())?;
        let Some(cell) = name.as_ref().map_or_else(|| Some(row.clone()), |name| row.get(name)) else { continue };
        let key = index.as_ref().and_then(|index| row.get(index)).map_or(Ok(Key::Int(next)), |key| key.key())?;
        if let Key::Int(used) = key {
            next = next.max(used.saturating_add(1));
        }
        entries.push((key, cell));
    }
    Val::array(entries, &machine.budget)
}

pub fn cycle<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let Some(count) = arguments.value(0).count() else { return Ok(arguments.value(0).clone()) };
    let position = arguments.int(1)?.unwrap_or(0).checked_rem(count as i64);
    let position = position.ok_or_else(|| Error::new("`cycle` needs at least one value"))?;
    Ok(arguments.array(0, machine)?.get(&Key::Int(position)).unwrap_or(Val::Null))
}

fn apply_to<'a>(entry: &Entry<'a>, machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    machine.apply(arguments.arrow()?, [Some(entry.1.clone()), Some(entry.0.clone().into_val())])
}

/// Twig walks nothing as no items, so a missing list may be mapped.
fn walkable<'v, 'a>(arguments: &'v Arguments<'a>, machine: &Machine) -> Result<&'v Val<'a>> {
    if arguments.given(0).is_none() { Ok(&Val::Null) } else { arguments.array(0, machine) }
}

pub fn map<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let mut entries = Vec::new();
    for entry in walkable(arguments, machine)?.entries() {
        let mapped = apply_to(&entry, machine, arguments)?;
        entries.push((entry.0, mapped));
    }
    Val::array(entries, &machine.budget)
}

pub fn filter<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let mut entries = Vec::new();
    for entry in arguments.array(0, machine)?.entries() {
        if apply_to(&entry, machine, arguments)?.is_truthy() {
            entries.push(entry);
        }
    }
    Val::array(entries, &machine.budget)
}

fn first_where<'a>(holds: bool, machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Option<Val<'a>>> {
    for entry in walkable(arguments, machine)?.entries() {
        if apply_to(&entry, machine, arguments)?.is_truthy() == holds {
            return Ok(Some(entry.1));
        }
    }
    Ok(None)
}

pub fn find<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    Ok(first_where(true, machine, arguments)?.unwrap_or(Val::Null))
}

pub fn has_some<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    Ok(Val::Bool(first_where(true, machine, arguments)?.is_some()))
}

pub fn has_every<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    Ok(Val::Bool(first_where(false, machine, arguments)?.is_none()))
}

pub fn reduce<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let mut carry = arguments.value(2).clone();
    for (key, value) in arguments.array(0, machine)?.entries() {
        carry = machine.apply(arguments.arrow()?, [Some(carry), Some(value), Some(key.into_val())])?;
    }
    Ok(carry)
}

pub fn sort<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let entries = arguments.array(0, machine)?.entries().collect();
    let sorted = merge_sort(entries, |(_, a): &Entry<'a>, (_, b)| match arguments.arrow {
        Some(arrow) => Ok(machine.apply(arrow, [Some(a.clone()), Some(b.clone())])?.cast_int() > 0),
        None => Ok(compare::spaceship(a, b, &machine.budget)?.is_gt()),
    })?;
    Val::array(sorted, &machine.budget)
}

/// A stable sort. The standard one may panic on an inconsistent order, which an author's arrow and PHP's loose
/// comparison can both be, and it cannot pass an error on.
fn merge_sort<T: Clone>(mut items: Vec<T>, mut goes_after: impl FnMut(&T, &T) -> Result<bool>) -> Result<Vec<T>> {
    let mut width = 1;
    while width < items.len() {
        let mut merged = Vec::with_capacity(items.len());
        for pair in items.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
                if goes_after(a, b)? {
                    merged.push(b.clone());
                    right = right_rest;
                } else {
                    merged.push(a.clone());
                    left = left_rest;
                }
            }
            merged.extend(left.iter().chain(right).cloned());
        }
        items = merged;
        width *= 2;
    }
    Ok(items)
}
