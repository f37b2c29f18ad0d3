//! How PHP reads, rounds and prints numbers.

use super::Val;
use crate::error::{Error, Result, excerpt};

#[derive(Debug, Clone, Copy)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Number::Int(int) => int as f64,
            Number::Float(float) => float,
        }
    }

    pub fn int(self) -> i64 {
        match self {
            Number::Int(int) => int,
            Number::Float(float) if float.is_finite() => float as i64,
            Number::Float(_) => 0,
        }
    }
}

impl From<Number> for Val<'_> {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(int) => Val::Int(int),
            Number::Float(float) => Val::Float(float),
        }
    }
}

impl Val<'_> {
    pub fn as_number(&self) -> Option<Number> {
        match *self {
            Val::Int(int) => Some(Number::Int(int)),
            Val::Big(big) => Some(Number::Float(big as f64)),
            Val::Float(float) => Some(Number::Float(float)),
            _ => None,
        }
    }

    /// The value as an operand of arithmetic. A text need only begin with a number.
    pub fn number(&self) -> Result<Number> {
        match (self, self.as_str()) {
            (Val::Null | Val::Bool(_), _) => Ok(Number::Int(self.is_truthy().into())),
            (_, Some(text)) => parse_start(text)
                .map(|(number, _)| number)
                .ok_or_else(|| Error::new(format!("the text \"{}\" is not a number", excerpt(text)))),
            _ => self.as_number().ok_or_else(|| Error::new(format!("{} is not a number", self.kind()))),
        }
    }

    /// PHP's `(float)`, which never fails.
    pub fn cast_float(&self) -> f64 {
        self.cast().float()
    }

    /// PHP's `(int)`, which never fails.
    pub fn cast_int(&self) -> i64 {
        self.cast().int()
    }

    pub fn cast(&self) -> Number {
        self.number().unwrap_or_else(|_| Number::Int(self.count().is_some_and(|count| count > 0).into()))
    }
}

fn is_space(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\x0b'
}

/// A text that is a number and nothing else but spaces.
pub fn parse(text: &str) -> Option<Number> {
    parse_start(text).filter(|(_, rest)| rest.chars().all(is_space)).map(|(number, _)| number)
}

fn parse_start(text: &str) -> Option<(Number, &str)> {
    let text = text.trim_start_matches(is_space);
    let bytes = text.as_bytes();
    let past_sign = |at: usize| at + usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
    let past_digits = |at: usize| at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = past_digits(past_sign(0));
    if bytes.get(end) == Some(&b'.') {
        end = past_digits(end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) && past_digits(past_sign(end + 1)) > past_sign(end + 1) {
        end = past_digits(past_sign(end + 1));
    }
    let (spelled, rest) = text.split_at(end);
    let number = spelled.parse().map(Number::Int).or_else(|_| spelled.parse().map(Number::Float)).ok()?;
    Some((number, rest))
}

/// Rounds half away from zero to `places` decimals, taking 1.005 for what was written rather than for the float below it.
pub fn round(value: f64, places: i64) -> f64 {
    let factor = 10f64.powi(places.unsigned_abs().min(308) as i32);
    let scaled = if places >= 0 { value * factor } else { value / factor };
    if !scaled.is_finite() || scaled.abs() >= 1e15 {
        return value;
    }
    let whole = format!("{scaled:.14e}").parse().unwrap_or(scaled).round();
    if places >= 0 { whole / factor } else { whole * factor }
}

/// To 14 significant digits, as `echo` does.
pub fn print(value: f64) -> String {
    match value {
        _ if value.is_nan() => "NAN".into(),
        f64::INFINITY => "INF".into(),
        f64::NEG_INFINITY => "-INF".into(),
        _ => lay_out(&format!("{value:.13e}"), 14, 'E'),
    }
}

/// The shortest text that reads back exactly, as `json_encode` does.
pub fn print_exact(value: f64) -> String {
    lay_out(&format!("{value:e}"), 17, 'e')
}

/// Rewrites Rust's scientific notation in plain digits, unless the exponent is below -4 or reaches `plain_digits`.
pub fn lay_out(scientific: &str, plain_digits: i32, marker: char) -> String {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let digits = mantissa.replace(['-', '.'], "");
    let digits = digits.trim_end_matches('0');
    if digits.is_empty() {
        return format!("{sign}0");
    }
    if exponent < -4 || exponent >= plain_digits {
        let (first, rest) = digits.split_at(1);
        return format!("{sign}{first}.{rest:0<1}{marker}{exponent:+}");
    }
    match usize::try_from(exponent).map(|exponent| exponent + 1) {
        Err(_) => format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        Ok(whole) if digits.len() <= whole => format!("{sign}{digits:0<whole$}"),
        Ok(whole) => format!("{sign}{}.{}", &digits[..whole], &digits[whole..]),
    }
}
