//! References to secrets, written `${{ secrets.NAME }}` in a setting.

use std::ops::Range;

use serde_json::Value;

/// What stands wherever a secret's value would be seen (RT-GATE-12).
pub const MASK: &str = "<secret>";

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_character)
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Each reference in a text, with the name in it.
pub fn references(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices("${{").filter_map(|(start, opening)| {
        let named = text[start + opening.len()..].trim_start().strip_prefix("secrets.")?;
        let (name, rest) = named.split_at(named.find(|c| !is_name_character(c))?);
        let rest = rest.trim_start().strip_prefix("}}").filter(|_| !name.is_empty())?;
        Some((start..text.len() - rest.len(), name))
    })
}

/// At any depth.
pub fn names_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => references(text).map(|(_, name)| name.to_owned()).collect(),
        Value::Array(items) => items.iter().flat_map(names_in).collect(),
        Value::Object(map) => {
            map.iter().flat_map(|(key, item)| [names_in(&key.as_str().into()), names_in(item)].concat()).collect()
        }
        _ => Vec::new(),
    }
}

/// In one pass, so that a value which looks like a reference is not filled in turn.
pub fn fill(text: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let (mut filled, mut copied) = (String::new(), 0);
    for (span, value) in references(text).filter_map(|(span, name)| Some((span, value(name)?))) {
        filled.extend([&text[copied..span.start], &value]);
        copied = span.end;
    }
    filled + &text[copied..]
}
