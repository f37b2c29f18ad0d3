//! From evaluated values to JSON: as a result, and as the text of `json_encode`.

use std::fmt::Write;

use serde_json::{Map, Value};

use super::{Val, number};
use crate::error::{Error, Result};
use crate::limits::{Budget, deeper};

/// Unlike PHP, this keeps an empty map a map.
pub fn to_value(value: &Val, budget: &Budget) -> Result<Value> {
    convert(value, budget, 0)
}

fn convert(value: &Val, budget: &Budget, depth: usize) -> Result<Value> {
    budget.bytes(size_of::<Value>() + value.as_str().map_or(0, str::len))?;
    Ok(match value {
        Val::Null => Value::Null,
        Val::Bool(flag) => (*flag).into(),
        Val::Int(int) => (*int).into(),
        Val::Big(big) => (*big).into(),
        Val::Float(float) => serde_json::Number::from_f64(*float).ok_or_else(Error::not_finite)?.into(),
        Val::Str(_) | Val::Markup(_) | Val::Date(_) => (*value.text()).into(),
        _ if value.is_map() => {
            let (mut map, depth) = (Map::new(), deeper(depth)?);
            for (key, item) in value.entries() {
                budget.bytes(size_of::<String>() + key.weight())?;
                map.insert(
                    key.text().to_string(),
                    convert(&item, budget, depth).map_err(|error| error.under(&*key.text()))?,
                );
            }
            Value::Object(map)
        }
        _ => {
            let depth = deeper(depth)?;
            let converted =
                |(index, item): (usize, Val)| convert(&item, budget, depth).map_err(|error| error.under(index));
            Value::Array(value.values().enumerate().map(converted).collect::<Result<_>>()?)
        }
    })
}

fn finite(float: f64) -> Result<f64> {
    if float.is_finite() {
        Ok(float)
    } else {
        Err(Error::new(format!("{} is not a JSON number", number::print(float))))
    }
}

const HEX_TAG: i64 = 1;
const HEX_AMP: i64 = 2;
const HEX_APOS: i64 = 4;
const HEX_QUOT: i64 = 8;
const FORCE_OBJECT: i64 = 16;
const UNESCAPED_SLASHES: i64 = 64;
const PRETTY_PRINT: i64 = 128;
const UNESCAPED_UNICODE: i64 = 256;
const PRESERVE_ZERO_FRACTION: i64 = 1024;

/// The options of `json_encode`, by their PHP names.
pub const FLAGS: [(&str, i64); 9] = [
    ("JSON_HEX_TAG", HEX_TAG),
    ("JSON_HEX_AMP", HEX_AMP),
    ("JSON_HEX_APOS", HEX_APOS),
    ("JSON_HEX_QUOT", HEX_QUOT),
    ("JSON_FORCE_OBJECT", FORCE_OBJECT),
    ("JSON_UNESCAPED_SLASHES", UNESCAPED_SLASHES),
    ("JSON_PRETTY_PRINT", PRETTY_PRINT),
    ("JSON_UNESCAPED_UNICODE", UNESCAPED_UNICODE),
    ("JSON_PRESERVE_ZERO_FRACTION", PRESERVE_ZERO_FRACTION),
];

pub fn encode(value: &Val, flags: i64, budget: &Budget) -> Result<String> {
    let mut encoder = Encoder { text: String::new(), flags, budget };
    encoder.value(value, 0)?;
    Ok(encoder.text)
}

struct Encoder<'b> {
    text: String,
    flags: i64,
    budget: &'b Budget,
}

impl Encoder<'_> {
    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    fn push(&mut self, text: &str) -> Result<()> {
        self.budget.append(&mut self.text, text)
    }

    fn value(&mut self, value: &Val, depth: usize) -> Result<()> {
        self.budget.steps(1)?;
        match value {
            Val::Null => self.push("null"),
            Val::Bool(flag) => self.push(if *flag { "true" } else { "false" }),
            Val::Int(_) | Val::Big(_) => self.push(&value.text()),
            Val::Float(float) => {
                let text = number::print_exact(finite(*float)?);
                self.push(&text)?;
                self.push(if self.has(PRESERVE_ZERO_FRACTION) && !text.contains('.') { ".0" } else { "" })
            }
            Val::Str(_) | Val::Markup(_) | Val::Date(_) => self.string(&value.text()),
            _ => self.array(value, deeper(depth)?),
        }
    }

    fn array(&mut self, array: &Val, depth: usize) -> Result<()> {
        let keyed = self.has(FORCE_OBJECT) || !array.is_sequence();
        self.push(if keyed { "{" } else { "[" })?;
        for (index, (key, item)) in array.entries().enumerate() {
            self.push(if index > 0 { "," } else { "" })?;
            self.new_line(depth)?;
            if keyed {
                self.string(&key.text())?;
                self.push(if self.has(PRETTY_PRINT) { ": " } else { ":" })?;
            }
            self.value(&item, depth)?;
        }
        if array.count() != Some(0) {
            self.new_line(depth - 1)?;
        }
        self.push(if keyed { "}" } else { "]" })
    }

    fn new_line(&mut self, depth: usize) -> Result<()> {
        if self.has(PRETTY_PRINT) { self.push(&format!("\n{}", "    ".repeat(depth))) } else { Ok(()) }
    }

    fn string(&mut self, text: &str) -> Result<()> {
        let mut quoted = String::with_capacity(text.len() + 2);
        quoted.push('"');
        for c in text.chars() {
            match c {
                '"' if self.has(HEX_QUOT) => quoted.push_str("\\u0022"),
                '<' if self.has(HEX_TAG) => quoted.push_str("\\u003C"),
                '>' if self.has(HEX_TAG) => quoted.push_str("\\u003E"),
                '&' if self.has(HEX_AMP) => quoted.push_str("\\u0026"),
                '\'' if self.has(HEX_APOS) => quoted.push_str("\\u0027"),
                '/' if !self.has(UNESCAPED_SLASHES) => quoted.push_str("\\/"),
                '"' | '\\' => quoted.extend(['\\', c]),
                '\n' => quoted.push_str("\\n"),
                '\r' => quoted.push_str("\\r"),
                '\t' => quoted.push_str("\\t"),
                '\x08' => quoted.push_str("\\b"),
                '\x0c' => quoted.push_str("\\f"),
                ' '..='\x7f' => quoted.push(c),
                _ if c > ' ' && self.has(UNESCAPED_UNICODE) && !matches!(c, '\u{2028}' | '\u{2029}') => quoted.push(c),
                _ => {
                    for unit in c.encode_utf16(&mut [0; 2]) {
                        let _ = write!(quoted, "\\u{unit:04x}");
                    }
                }
            }
        }
        quoted.push('"');
        self.push(&quoted)
    }
}
