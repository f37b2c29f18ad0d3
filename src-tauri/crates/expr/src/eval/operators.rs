//! What each binary operator does to two values.

use std::cmp::Ordering;

use crate::error::{Error, Result};
use crate::limits::Budget;
use crate::syntax::Binary;
use crate::value::number::{self, Number};
use crate::value::{Val, compare};

pub fn apply<'a>(operator: Binary, left: &Val<'a>, right: &Val<'a>, twig: bool, budget: &Budget) -> Result<Val<'a>> {
    let ordered = |holds: fn(Ordering) -> bool| Ok(compare::loose(left, right, budget)?.is_some_and(holds));
    let texts = |holds: fn(&str, &str) -> bool| {
        // Twig says no to anything but two texts, where Symfony converts.
        let applies = !twig || matches!((left, right), (Val::Str(_), Val::Str(_)));
        let (text, part) = (left.text(), right.text());
        budget.bytes(text.len() + part.len()).map(|()| applies && holds(&text, &part))
    };
    let holds = match operator {
        Binary::Or => Ok(left.is_truthy() || right.is_truthy()),
        Binary::And => Ok(left.is_truthy() && right.is_truthy()),
        Binary::Xor => Ok(left.is_truthy() != right.is_truthy()),
        Binary::Equal => ordered(Ordering::is_eq),
        Binary::NotEqual => ordered(Ordering::is_eq).map(|equal| !equal),
        Binary::Less => ordered(Ordering::is_lt),
        Binary::LessOrEqual => ordered(Ordering::is_le),
        Binary::Greater => compare::loose(right, left, budget).map(|order| order.is_some_and(Ordering::is_lt)),
        Binary::GreaterOrEqual => compare::loose(right, left, budget).map(|order| order.is_some_and(Ordering::is_le)),
        Binary::Identical => compare::identical(left, right, budget),
        Binary::NotIdentical => compare::identical(left, right, budget).map(|same| !same),
        Binary::In => is_in(left, right, twig, budget),
        Binary::NotIn => is_in(left, right, twig, budget).map(|found| !found),
        Binary::Contains => texts(|text, part| text.contains(part)),
        Binary::StartsWith => texts(|text, part| text.starts_with(part)),
        Binary::EndsWith => texts(|text, part| text.ends_with(part)),
        Binary::Spaceship => return Ok(Val::Int(compare::spaceship(left, right, budget)? as i64)),
        Binary::Range => return range(left, right, Number::Int(1), budget),
        Binary::Concat => {
            let (left, right) = (left.text(), right.text());
            budget.text(left.len() + right.len())?;
            return Ok([&*left, &*right].concat().into());
        }
        Binary::Add if left.is_array() && right.is_array() => return union(left, right, budget),
        _ => {
            budget.bytes(left.as_str().map_or(0, str::len) + right.as_str().map_or(0, str::len))?;
            return arithmetic(operator, left.number()?, right.number()?).map(Val::from);
        }
    };
    holds.map(Val::Bool)
}

/// Whole numbers stay whole until they overflow or do not divide.
pub fn arithmetic(operator: Binary, left: Number, right: Number) -> Result<Number> {
    let either = |whole: fn(i64, i64) -> Option<i64>, float: fn(f64, f64) -> f64| {
        let exact = if let (Number::Int(a), Number::Int(b)) = (left, right) { whole(a, b) } else { None };
        exact.map_or_else(|| Number::Float(float(left.float(), right.float())), Number::Int)
    };
    let divide = || either(|a, b| a.checked_div(b).filter(|_| a % b == 0), |a, b| a / b);
    Ok(match operator {
        Binary::Divide | Binary::FloorDivide if right.float() == 0.0 => return Err(Error::new("division by zero")),
        Binary::Modulo if right.int() == 0 => return Err(Error::new("modulo by zero")),
        Binary::Add => either(i64::checked_add, |a, b| a + b),
        Binary::Subtract => either(i64::checked_sub, |a, b| a - b),
        Binary::Multiply => either(i64::checked_mul, |a, b| a * b),
        Binary::Power => either(|a, b| a.checked_pow(b.try_into().ok()?), f64::powf),
        Binary::Divide => divide(),
        Binary::FloorDivide => match divide() {
            Number::Float(quotient) => Number::Int(Number::Float(quotient.floor()).int()),
            whole => whole,
        },
        Binary::Modulo => Number::Int(left.int().wrapping_rem(right.int())),
        Binary::BitAnd => Number::Int(left.int() & right.int()),
        Binary::BitOr => Number::Int(left.int() | right.int()),
        Binary::BitXor => Number::Int(left.int() ^ right.int()),
        other => return Err(Error::new(format!("{other:?} is not arithmetic"))),
    })
}

fn is_in<'a>(needle: &Val<'a>, haystack: &Val<'a>, twig: bool, budget: &Budget) -> Result<bool> {
    if !twig && !haystack.is_array() {
        return Err(Error::new(format!("`in` needs a list on its right, not {}", haystack.kind())));
    }
    if let Some(text) = haystack.as_str() {
        budget.bytes(text.len())?;
        return Ok((needle.as_str().is_some() || needle.as_number().is_some()) && text.contains(&*needle.text()));
    }
    for item in haystack.values() {
        if compare::equal(needle, &item, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// PHP's `+` on arrays: the left one, and the right one's other keys.
fn union<'a>(left: &Val<'a>, right: &Val<'a>, budget: &Budget) -> Result<Val<'a>> {
    budget.steps(right.count().unwrap_or(0))?;
    let added = right.entries().filter(|(key, _)| left.get(key).is_none());
    Val::array(left.entries().chain(added).collect(), budget)
}

/// From one number or letter to another, both included, upwards or downwards.
pub fn range<'a>(from: &Val, to: &Val, step: Number, budget: &Budget) -> Result<Val<'a>> {
    let stride = step.float().abs();
    if stride == 0.0 || !stride.is_finite() {
        return Err(Error::new("a range's step must be a number other than zero"));
    }
    budget.bytes(from.as_str().map_or(0, str::len) + to.as_str().map_or(0, str::len))?;
    let letter = |end: &Val| end.as_str().filter(|text| number::parse(text).is_none())?.chars().next();
    let (from, to, letters) = match (letter(from), letter(to)) {
        (Some(from), Some(to)) => (Number::Int(from as i64), Number::Int(to as i64), true),
        _ => (from.cast(), to.cast(), false),
    };
    let items = match (from, to) {
        (Number::Int(from), Number::Int(to)) if stride.fract() == 0.0 => {
            let count = (from.abs_diff(to) / stride as u64).saturating_add(1);
            budget.items(usize::try_from(count).unwrap_or(usize::MAX))?;
            let stride = i128::from(stride as u64) * if to < from { -1 } else { 1 };
            let codes = (0..count).map(|index| (i128::from(from) + i128::from(index) * stride) as i64);
            if letters {
                codes.filter_map(|code| char::from_u32(code as u32)).map(|c| c.to_string().into()).collect()
            } else {
                codes.map(Val::Int).collect()
            }
        }
        _ => {
            let distance = to.float() - from.float();
            // The nudge keeps the end of `range(0, 0.3, 0.1)`, which division puts just short of 3 steps.
            let count = ((distance.abs() / stride + 1e-9) as usize).saturating_add(1);
            budget.items(count)?;
            (0..count).map(|index| Val::Float(from.float() + index as f64 * stride.copysign(distance))).collect()
        }
    };
    Val::list(items, budget)
}
