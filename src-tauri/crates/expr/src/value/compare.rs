//! PHP 8's `<=>` and `===`.

use std::cmp::Ordering;

use super::Val;
use super::number::{self, Number};
use crate::error::Result;
use crate::limits::{Budget, deeper};

/// `None` for values with no order, such as maps with different keys.
pub fn loose<'a>(left: &Val<'a>, right: &Val<'a>, budget: &Budget) -> Result<Option<Ordering>> {
    loose_at(left, right, budget, 0)
}

pub fn equal<'a>(left: &Val<'a>, right: &Val<'a>, budget: &Budget) -> Result<bool> {
    Ok(loose(left, right, budget)? == Some(Ordering::Equal))
}

/// PHP calls the left one greater when there is no order.
pub fn spaceship<'a>(left: &Val<'a>, right: &Val<'a>, budget: &Budget) -> Result<Ordering> {
    Ok(loose(left, right, budget)?.unwrap_or(Ordering::Greater))
}

fn loose_at<'a>(left: &Val<'a>, right: &Val<'a>, budget: &Budget, depth: usize) -> Result<Option<Ordering>> {
    pay(left, right, budget)?;
    Ok(match (left, right) {
        (Val::Null, Val::Str(_)) | (Val::Str(_), Val::Null) => Some(left.text().cmp(&right.text())),
        (Val::Null | Val::Bool(_), _) | (_, Val::Null | Val::Bool(_)) => Some(left.is_truthy().cmp(&right.is_truthy())),
        (Val::Date(left), Val::Date(right)) => Some(left.timestamp().cmp(&right.timestamp())),
        _ => match (left.count(), right.count()) {
            (None, None) => scalars(left, right),
            (a, b) if a != b => Some(a.cmp(&b)),
            _ => return same_sized_arrays(left, right, budget, deeper(depth)?),
        },
    })
}

fn same_sized_arrays<'a>(left: &Val<'a>, right: &Val<'a>, budget: &Budget, depth: usize) -> Result<Option<Ordering>> {
    for (key, mine) in left.entries() {
        budget.bytes(key.weight())?;
        let Some(theirs) = right.get(&key) else { return Ok(None) };
        let order = loose_at(&mine, &theirs, budget, depth)?;
        if order != Some(Ordering::Equal) {
            return Ok(order);
        }
    }
    Ok(Some(Ordering::Equal))
}

fn scalars(left: &Val, right: &Val) -> Option<Ordering> {
    let numeric = |value: &Val| value.as_number().or_else(|| number::parse(value.as_str()?));
    match (numeric(left), numeric(right)) {
        (Some(Number::Int(a)), Some(Number::Int(b))) => Some(a.cmp(&b)),
        // Two long ids may round to one float.
        (Some(a), Some(b)) if a.float() == b.float() && is_long_id(left) && is_long_id(right) => {
            Some(left.text().cmp(&right.text()))
        }
        (Some(a), Some(b)) => a.float().partial_cmp(&b.float()),
        _ => Some(left.text().cmp(&right.text())),
    }
}

fn is_long_id(value: &Val) -> bool {
    let digits = |text: &str| text.len() >= 19 && !text.starts_with('0') && text.bytes().all(|b| b.is_ascii_digit());
    matches!(value, Val::Big(_)) || value.as_str().is_some_and(digits)
}

pub fn identical<'a>(left: &Val<'a>, right: &Val<'a>, budget: &Budget) -> Result<bool> {
    identical_at(left, right, budget, 0)
}

fn identical_at<'a>(left: &Val<'a>, right: &Val<'a>, budget: &Budget, depth: usize) -> Result<bool> {
    pay(left, right, budget)?;
    Ok(match (left, right) {
        (Val::Null, Val::Null) => true,
        (Val::Bool(a), Val::Bool(b)) => a == b,
        (Val::Int(a), Val::Int(b)) => a == b,
        (Val::Big(a), Val::Big(b)) => a == b,
        (Val::Float(a), Val::Float(b)) => a == b,
        (Val::Str(a), Val::Str(b)) => a == b,
        (Val::Markup(a), Val::Markup(b)) => a == b,
        (Val::Date(a), Val::Date(b)) => a == b,
        _ if left.is_array() && left.count() == right.count() => {
            for ((my_key, mine), (their_key, theirs)) in left.entries().zip(right.entries()) {
                budget.bytes(my_key.weight())?;
                if my_key != their_key || !identical_at(&mine, &theirs, budget, deeper(depth)?)? {
                    return Ok(false);
                }
            }
            true
        }
        _ => false,
    })
}

fn pay(left: &Val, right: &Val, budget: &Budget) -> Result<()> {
    budget.steps(1)?;
    budget.bytes(left.as_str().map_or(0, str::len) + right.as_str().map_or(0, str::len))
}
