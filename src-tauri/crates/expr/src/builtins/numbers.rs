//! Filters, functions and tests on numbers.

use std::cmp::Ordering;

use super::Arguments;
use crate::error::{Error, Result, unknown};
use crate::eval::{Machine, operators};
use crate::syntax::Binary;
use crate::value::number::{self, Number};
use crate::value::{Val, compare, json};

pub fn abs<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    Ok(match arguments.value(0).number()? {
        Number::Int(int) if int != i64::MIN => Val::Int(int.abs()),
        other => Val::Float(other.float().abs()),
    })
}

pub fn round<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let (value, places) = (arguments.value(0).cast_float(), arguments.int(1)?.unwrap_or(0));
    let factor = 10f64.powf(places as f64);
    Ok(Val::Float(match &*arguments.text_or(2, "common")? {
        "common" => number::round(value, places),
        "ceil" => (value * factor).ceil() / factor,
        "floor" => (value * factor).floor() / factor,
        _ => return Err(Error::new("the method of `round` must be 'common', 'ceil' or 'floor'")),
    }))
}

pub fn number_format<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let decimals = arguments.int(1)?.unwrap_or(0).clamp(0, 100);
    let (point, separator) = (arguments.text_or(2, ".")?, arguments.text_or(3, ",")?);
    let value = number::round(arguments.value(0).cast_float(), decimals);
    let plain = format!("{:.*}", decimals as usize, value.abs());
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let mut out = String::from(if value < 0.0 { "-" } else { "" });
    for (index, digit) in whole.char_indices() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            machine.budget.append(&mut out, &separator)?;
        }
        out.push(digit);
    }
    if !fraction.is_empty() {
        out.extend([&point, fraction]);
    }
    Ok(out.into())
}

pub fn divisible_by<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let rest = operators::arithmetic(Binary::Modulo, arguments.value(0).number()?, arguments.value(1).number()?)?;
    Ok(Val::Bool(rest.int() == 0))
}

pub fn range<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let step = arguments.given(2).map_or(Ok(Number::Int(1)), Val::number)?;
    operators::range(arguments.value(0), arguments.value(1), step, &machine.budget)
}

pub fn max<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    extreme(Ordering::Greater, machine, arguments)
}

pub fn min<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    extreme(Ordering::Less, machine, arguments)
}

/// Of the arguments, or of the items of a lone one.
fn extreme<'a>(wanted: Ordering, machine: &Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let candidates: Vec<_> = match arguments.values.len() {
        1 => arguments.array(0, machine)?.values().collect(),
        _ => arguments.values.iter().flatten().cloned().collect(),
    };
    let mut candidates = candidates.into_iter();
    let first =
        candidates.next().ok_or_else(|| Error::new(format!("`{}` needs at least one value", arguments.name)))?;
    candidates.try_fold(first, |best, next| {
        Ok(if compare::loose(&next, &best, &machine.budget)? == Some(wanted) { next } else { best })
    })
}

pub fn random<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let chance = machine.ambient.random();
    let pick = |count: usize| (chance * count as f64) as usize;
    let (low, high) = match (arguments.value(0), arguments.int(1)?) {
        (array, _) if array.is_array() => {
            let item = arguments.array(0, machine)?.values().nth(pick(array.count().unwrap_or(0)));
            return item.ok_or_else(|| Error::new("`random` cannot pick from an empty list"));
        }
        (Val::Str(text), _) => return Ok(String::from_iter(text.chars().nth(pick(text.chars().count()))).into()),
        (Val::Null, high) => (0, high.unwrap_or(i32::MAX.into())),
        (end, other) => (end.cast_int().min(other.unwrap_or(0)), end.cast_int().max(other.unwrap_or(0))),
    };
    let offset = (chance * (high.abs_diff(low) as f64 + 1.0)) as u64;
    Ok(Val::Int(low.saturating_add_unsigned(offset).min(high)))
}

/// Only the constants that configure `json_encode`: the rest of PHP's describe a server that is not here.
pub fn constant<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let name = arguments.text(0)?;
    let found = json::FLAGS.iter().find(|(known, _)| *known == &*name).map(|(_, flag)| Val::Int(*flag));
    found.ok_or_else(|| unknown("constant", &name, json::FLAGS.map(|(known, _)| known)))
}
