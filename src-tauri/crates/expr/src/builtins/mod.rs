//! The filters, functions and tests, with Twig's names for them and for their arguments.

mod dates;
pub mod escape;
pub mod html;
mod lists;
mod numbers;
mod sprintf;
mod text;

use crate::error::{Error, Result};
use crate::eval::Machine;
use crate::syntax::Arrow;
use crate::value::{Text, Val, compare};

/// The parameter that takes an arrow function.
pub const ARROW: &str = "arrow";

type Run = for<'a> fn(&mut Machine<'a>, &Arguments<'a>) -> Result<Val<'a>>;

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// A filter's or test's subject comes first. A last one that ends in `…` takes any number of values.
    pub parameters: &'static [&'static str],
    pub required: usize,
    run: Run,
}

impl Builtin {
    pub fn is_variadic(&self) -> bool {
        self.parameters.last().is_some_and(|last| last.ends_with('…'))
    }

    /// Pays for reading the texts that go in and for writing the one that comes out. A builtin pays for the rest
    /// itself: walking a list, or a text that could grow by more than a constant factor.
    pub fn call<'a>(&self, machine: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
        machine.budget.steps(2)?;
        machine.budget.bytes(arguments.values.iter().flatten().filter_map(Val::as_str).map(str::len).sum())?;
        let result = (self.run)(machine, arguments)?;
        machine.budget.text(result.as_str().map_or(0, str::len))?;
        Ok(result)
    }
}

pub struct Arguments<'a> {
    pub name: &'static str,
    pub values: Vec<Option<Val<'a>>>,
    pub arrow: Option<&'a Arrow>,
}

impl<'a> Arguments<'a> {
    /// `None` when left out or null.
    fn given(&self, index: usize) -> Option<&Val<'a>> {
        self.values.get(index)?.as_ref().filter(|value| !matches!(value, Val::Null))
    }

    fn value(&self, index: usize) -> &Val<'a> {
        self.given(index).unwrap_or(&Val::Null)
    }

    fn text(&self, index: usize) -> Result<Text<'a>> {
        self.text_or(index, "")
    }

    fn text_or(&self, index: usize, default: &'static str) -> Result<Text<'a>> {
        match self.given(index) {
            None => Ok(Text::Borrowed(default)),
            Some(value) if value.is_array() => Err(self.needs("a text", value)),
            Some(value) => Ok(value.text()),
        }
    }

    fn int(&self, index: usize) -> Result<Option<i64>> {
        self.given(index).map(|value| Ok(value.number()?.int())).transpose()
    }

    fn flag(&self, index: usize) -> bool {
        self.value(index).is_truthy()
    }

    /// A list or map, with one walk over it paid for.
    fn array(&self, index: usize, machine: &Machine) -> Result<&Val<'a>> {
        let value = self.value(index);
        machine.budget.steps(value.count().ok_or_else(|| self.needs("a list or a map", value))?)?;
        Ok(value)
    }

    fn arrow(&self) -> Result<&'a Arrow> {
        self.arrow.ok_or_else(|| Error::new(format!("`{}` needs an arrow function", self.name)))
    }

    fn needs(&self, what: &str, given: &Val) -> Error {
        Error::new(format!("`{}` needs {what}, not {}", self.name, given.kind()))
    }
}

const fn builtin(name: &'static str, parameters: &'static [&'static str], required: usize, run: Run) -> Builtin {
    Builtin { name, parameters, required, run }
}

pub static FILTERS: &[Builtin] = &[
    builtin("abs", &["value"], 1, numbers::abs),
    builtin("batch", &["value", "size", "fill", "preserve_keys"], 2, lists::batch),
    builtin("capitalize", &["value"], 1, text::capitalize),
    builtin("column", &["value", "name", "index"], 2, lists::column),
    builtin("date", &["value", "format", "timezone"], 1, dates::format),
    builtin("date_modify", &["value", "modifier"], 2, dates::modify),
    builtin("default", &["value", "default"], 1, default),
    builtin("e", &["value", "strategy", "charset"], 1, escape::escape),
    builtin("escape", &["value", "strategy", "charset"], 1, escape::escape),
    builtin("filter", &["value", ARROW], 2, lists::filter),
    builtin("find", &["value", ARROW], 2, lists::find),
    builtin("first", &["value"], 1, lists::first),
    builtin("format", &["value", "values…"], 1, sprintf::format),
    builtin("join", &["value", "glue", "and"], 1, lists::join),
    builtin("json_encode", &["value", "options"], 1, text::json_encode),
    builtin("keys", &["value"], 1, lists::keys),
    builtin("last", &["value"], 1, lists::last),
    builtin("length", &["value"], 1, lists::length),
    builtin("lower", &["value"], 1, |_, arguments| Ok(arguments.text(0)?.to_lowercase().into())),
    builtin("map", &["value", ARROW], 2, lists::map),
    builtin("merge", &["value", "with"], 2, lists::merge),
    builtin("nl2br", &["value"], 1, html::nl2br),
    builtin("number_format", &["value", "decimal", "decimal_point", "thousand_sep"], 1, numbers::number_format),
    builtin("raw", &["value"], 1, |_, arguments| Ok(arguments.value(0).clone())),
    builtin("reduce", &["value", ARROW, "initial"], 2, lists::reduce),
    builtin("replace", &["value", "from"], 2, text::replace),
    builtin("reverse", &["value", "preserve_keys"], 1, lists::reverse),
    builtin("round", &["value", "precision", "method"], 1, numbers::round),
    builtin("slice", &["value", "start", "length", "preserve_keys"], 2, lists::slice),
    builtin("sort", &["value", ARROW], 1, lists::sort),
    builtin("spaceless", &["value"], 1, html::spaceless),
    builtin("split", &["value", "delimiter", "limit"], 2, text::split),
    builtin("striptags", &["value", "allowable_tags"], 1, html::striptags),
    builtin("title", &["value"], 1, text::title),
    builtin("trim", &["value", "character_mask", "side"], 1, text::trim),
    builtin("upper", &["value"], 1, |_, arguments| Ok(arguments.text(0)?.to_uppercase().into())),
    builtin("url_encode", &["value"], 1, escape::url_encode),
];

pub static FUNCTIONS: &[Builtin] = &[
    builtin("constant", &["constant"], 1, numbers::constant),
    builtin("cycle", &["values", "position"], 2, lists::cycle),
    builtin("date", &["date", "timezone"], 0, dates::date),
    builtin("max", &["values…"], 1, numbers::max),
    builtin("min", &["values…"], 1, numbers::min),
    builtin("random", &["values", "max"], 0, numbers::random),
    builtin("range", &["low", "high", "step"], 2, numbers::range),
];

pub static TESTS: &[Builtin] = &[
    builtin("divisible by", &["value", "divisor"], 2, numbers::divisible_by),
    builtin("empty", &["value"], 1, |_, arguments| Ok(Val::Bool(arguments.value(0).is_empty()))),
    builtin("even", &["value"], 1, |_, arguments| Ok(Val::Bool(arguments.value(0).number()?.int() % 2 == 0))),
    builtin("iterable", &["value"], 1, |_, arguments| Ok(Val::Bool(arguments.value(0).is_array()))),
    builtin("mapping", &["value"], 1, |_, arguments| Ok(Val::Bool(arguments.value(0).is_map()))),
    builtin("none", &["value"], 1, |_, arguments| Ok(Val::Bool(arguments.given(0).is_none()))),
    builtin("null", &["value"], 1, |_, arguments| Ok(Val::Bool(arguments.given(0).is_none()))),
    builtin("odd", &["value"], 1, |_, arguments| Ok(Val::Bool(arguments.value(0).number()?.int() % 2 != 0))),
    builtin("same as", &["value", "other"], 2, |machine, arguments| {
        compare::identical(arguments.value(0), arguments.value(1), &machine.budget).map(Val::Bool)
    }),
    builtin("sequence", &["value"], 1, |_, arguments| {
        Ok(Val::Bool(arguments.value(0).is_array() && !arguments.value(0).is_map()))
    }),
];

pub static QUANTIFIERS: &[Builtin] = &[
    builtin("has some", &["value", ARROW], 2, lists::has_some),
    builtin("has every", &["value", ARROW], 2, lists::has_every),
];

/// Symfony has only `min` and `max`. The rest are Twig's filters, without which a list could not even be counted.
pub fn expression_functions() -> impl Iterator<Item = &'static Builtin> + Clone {
    const FROM_FILTERS: [&str; 14] = [
        "abs", "first", "join", "keys", "last", "length", "lower", "merge", "replace", "round", "slice", "split",
        "trim", "upper",
    ];
    let filters = FILTERS.iter().filter(|filter| FROM_FILTERS.contains(&filter.name));
    FUNCTIONS.iter().filter(|function| matches!(function.name, "min" | "max")).chain(filters)
}

fn default<'a>(_: &mut Machine<'a>, arguments: &Arguments<'a>) -> Result<Val<'a>> {
    let value = arguments.value(0);
    let fallback = || arguments.values.get(1).cloned().flatten().unwrap_or(Val::Str(Text::Borrowed("")));
    Ok(if value.is_empty() { fallback() } else { value.clone() })
}
