//! Filters and functions on dates. The time zone is UTC unless one is named.

use std::rc::Rc;

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

use super::Arguments;
use crate::date;
use crate::error::Result;
use crate::eval::Machine;
use crate::value::Val;

/// Reading a date costs far more than an operator.
const READ_STEPS: usize = 20;

pub fn format<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let letters = arguments.text_or(1, "F j, Y H:i")?;
    machine.budget.steps(letters.len())?;
    Ok(date::format(&subject(machine, arguments, arguments.value(2))?, &letters).into())
}

pub fn date<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    Ok(Val::Date(Rc::new(subject(machine, arguments, arguments.value(1))?)))
}

pub fn modify<'a>(machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let start = subject(machine, arguments, &Val::Bool(false))?;
    Ok(Val::Date(Rc::new(date::parse(&arguments.text(1)?, &start)?)))
}

/// The first argument as a date in `zone`. The zone `false` keeps the date's own.
fn subject(machine: &Machine, arguments: &Arguments, zone: &Val) -> Result<ZonedDateTime> {
    machine.budget.steps(READ_STEPS)?;
    let date = match arguments.value(0) {
        Val::Date(date) => (**date).clone(),
        Val::Float(seconds) => date::from_unix(*seconds)?,
        _ => date::parse(&arguments.text(0)?, &machine.ambient.now().to_zoned_datetime(TimeZone::UTC))?,
    };
    Ok(match zone {
        Val::Bool(false) => date,
        Val::Null => date.with_time_zone(TimeZone::UTC),
        name => date.with_time_zone(date::time_zone(&name.text())?),
    })
}
