//! Checks a value against one parameter's schema, when saving (R6.d to R6.h) and when running (CFG-10 to CFG-12).

use serde_json::Value;

use crate::pattern::Pattern;
use crate::value::{self, excerpt, items};

/// A schema's constraints, read once.
#[derive(Debug, Clone, Default)]
pub struct Constraints {
    types: Vec<JsonType>,
    members: Option<Vec<Value>>,
    minimum: Option<f64>,
    maximum: Option<f64>,
    min_length: Option<u64>,
    max_length: Option<u64>,
    pattern: Option<Pattern>,
    format: Option<&'static Format>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// The schema keyword that failed.
    pub constraint: &'static str,
    /// Goes on from the value's name: "must be at least 1".
    pub message: String,
}

impl Constraints {
    pub fn of(schema: &Value) -> Self {
        let declared =
            if schema["type"].is_array() { items(&schema["type"]) } else { std::slice::from_ref(&schema["type"]) };
        // One name that we do not know admits anything (CFG-11).
        let types = declared.iter().map(|name| JsonType::named(name.as_str()?)).collect::<Option<_>>();
        let pattern = schema["pattern"].as_str().and_then(|source| {
            let compiled = Pattern::new(source, "u").or_else(|_| Pattern::new(source, ""));
            // The node type is at fault, not the author (R6.h).
            compiled.inspect_err(|error| tracing::warn!(source, %error, "ignoring a pattern")).ok()
        });
        Self {
            types: types.unwrap_or_default(),
            members: schema["enum"].as_array().cloned(),
            minimum: schema["minimum"].as_f64(),
            maximum: schema["maximum"].as_f64(),
            min_length: schema["minLength"].as_u64(),
            max_length: schema["maxLength"].as_u64(),
            pattern,
            format: FORMATS.iter().find(|format| schema["format"] == format.name),
        }
    }

    /// The first failure, `format` aside (R6.d).
    pub fn check_saved(&self, value: &Value) -> Option<Violation> {
        self.check(value).into_iter().find(|violation| violation.constraint != "format")
    }

    /// A failed `type` or `enum` alone, else every other failure. Null always passes (CFG-10, R6.i).
    pub fn check(&self, value: &Value) -> Vec<Violation> {
        if value.is_null() {
            return Vec::new();
        }
        if let Some(violation) = self.check_type(value).or_else(|| self.check_enum(value)) {
            return vec![violation];
        }
        let mut found = Vec::new();
        let mut fail = |constraint, message| found.push(Violation { constraint, message });
        if let Some(number) = value.as_f64() {
            if let Some(minimum) = self.minimum.filter(|minimum| number < *minimum) {
                fail("minimum", format!("must be at least {minimum}, but is {value}"));
            }
            if let Some(maximum) = self.maximum.filter(|maximum| number > *maximum) {
                fail("maximum", format!("must be at most {maximum}, but is {value}"));
            }
        }
        if let Some(text) = value.as_str() {
            let length = || text.chars().count() as u64;
            if let Some(least) = self.min_length.filter(|least| length() < *least) {
                fail("minLength", format!("must be at least {least} characters long, but has {}", length()));
            }
            if let Some(most) = self.max_length.filter(|most| length() > *most) {
                fail("maxLength", format!("must be at most {most} characters long, but has {}", length()));
            }
            match self.pattern.as_ref().map(|pattern| (pattern.source(), pattern.is_found_in(text))) {
                Some((source, Ok(false))) => fail("pattern", format!("must match the pattern {source}")),
                Some((source, Err(_))) => {
                    fail("pattern", format!("takes too much work to match with the pattern {source}"))
                }
                _ => {}
            }
            if let Some(format) = self.format.filter(|format| !(format.accepts)(text)) {
                fail("format", format!("must be {}", format.description));
            }
        }
        found
    }

    fn check_type(&self, value: &Value) -> Option<Violation> {
        if self.types.is_empty() || self.types.iter().any(|wanted| wanted.accepts(value)) {
            return None;
        }
        let wanted: Vec<_> = self.types.iter().map(|wanted| wanted.description()).collect();
        let message = format!("must be {}, but is {}", wanted.join(" or "), value::kind(value));
        Some(Violation { constraint: "type", message })
    }

    fn check_enum(&self, value: &Value) -> Option<Violation> {
        check_membership(self.members.as_ref()?, value)
    }
}

/// R6.e, MAN-16.
pub fn check_membership(members: &[Value], value: &Value) -> Option<Violation> {
    if members.iter().any(|member| value::equal(member, value)) {
        return None;
    }
    let members: Vec<_> = members.iter().map(Value::to_string).collect();
    let message = format!("must be one of {}, but is {}", members.join(", "), excerpt(&value.to_string()));
    Some(Violation { constraint: "enum", message })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JsonType {
    String,
    Number,
    Integer,
    Boolean,
    Array,
    Object,
    Null,
}

impl JsonType {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "string" => Self::String,
            "number" => Self::Number,
            "integer" => Self::Integer,
            "boolean" => Self::Boolean,
            "array" => Self::Array,
            "object" => Self::Object,
            "null" => Self::Null,
            _ => return None,
        })
    }

    pub fn accepts(self, value: &Value) -> bool {
        match self {
            Self::String => value.is_string(),
            Self::Number => value.is_number(),
            Self::Integer => value.as_f64().is_some_and(|number| number.fract() == 0.0),
            Self::Boolean => value.is_boolean(),
            Self::Array => value.is_array(),
            Self::Object => value.is_object(),
            Self::Null => value.is_null(),
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::String => "text",
            Self::Number => "a number",
            Self::Integer => "a whole number",
            Self::Boolean => "true or false",
            Self::Array => "a list",
            Self::Object => "an object",
            Self::Null => "null",
        }
    }
}

#[derive(Debug)]
struct Format {
    name: &'static str,
    description: &'static str,
    accepts: fn(&str) -> bool,
}

/// The formats that are enforced; any other is an editor's hint (CFG-12).
static FORMATS: [Format; 5] = [
    Format { name: "email", description: "an email address", accepts: is_email },
    Format { name: "uri", description: "a full URL, with its scheme", accepts: |text| url::Url::parse(text).is_ok() },
    Format { name: "uuid", description: "a UUID", accepts: |text| text.parse::<uuid::fmt::Hyphenated>().is_ok() },
    Format {
        name: "date",
        description: "a date such as 2026-01-31",
        accepts: |text| text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok(),
    },
    Format {
        name: "date-time",
        description: "a date and time such as 2026-01-31T09:00:00Z",
        accepts: |text| text.parse::<jiff::Timestamp>().is_ok(),
    },
];

fn is_email(text: &str) -> bool {
    text.split_once('@').is_some_and(|(local, domain)| {
        let plain = !local.is_empty() && !domain.contains('@') && !text.contains(char::is_whitespace);
        plain && domain.contains('.') && domain.split('.').all(|label| !label.is_empty())
    })
}
