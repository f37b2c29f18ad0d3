//! Rewrites only the entries that changed, and keeps the text around them. The caller checks the result.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::rebase::{align, identical};
use super::tree::Tree;
use super::{Source, Syntax, yaml_writer};

pub(super) fn patch(source: &Source, new: &Value, newline: &str) -> Option<String> {
    let Source { text, tree, .. } = source;
    let step = tree.entries.first().and_then(|first| indentation(text, first.start)).filter(|step| !step.is_empty());
    let patcher = Patcher { text, syntax: source.syntax, newline, step: step.unwrap_or("  ") };
    let body = patcher.container(tree, &source.value, new)?;
    Some([text.get(..tree.span.start)?, &body, text.get(tree.span.end..)?].concat())
}

/// What stands before `at` on its line, if that is all blank.
fn indentation(text: &str, at: usize) -> Option<&str> {
    let before = text.get(..at)?;
    let rest = before.trim_end_matches([' ', '\t']);
    (rest.is_empty() || rest.ends_with('\n')).then(|| &before[rest.len()..])
}

/// The text between two entries, less its comma: the rest of the first one's line, and what leads up to the second.
fn split_gap(gap: &str) -> (&str, &str) {
    let gap = gap.trim_start_matches([' ', '\t']).strip_prefix(',').unwrap_or(gap);
    gap.split_at(gap.find(['\r', '\n']).unwrap_or(0))
}

struct Patcher<'a> {
    text: &'a str,
    syntax: Syntax,
    newline: &'a str,
    /// One level of JSON indentation.
    step: &'a str,
}

/// An entry of the new value, with the old entry that it continues.
struct Continued<'a> {
    key: Option<&'a str>,
    value: &'a Value,
    old: Option<(usize, &'a Value)>,
}

fn line_up<'a>(old: &'a Value, new: &'a Value) -> Option<Vec<Continued<'a>>> {
    Some(match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let places: HashMap<_, _> =
                old.iter().enumerate().map(|(index, (key, value))| (key, (index, value))).collect();
            new.iter().map(|(key, value)| Continued { key: Some(key), value, old: places.get(key).copied() }).collect()
        }
        (Value::Array(old), Value::Array(new)) => {
            let pairs = align(old, new).into_iter().zip(new);
            pairs.map(|(index, value)| Continued { key: None, value, old: index.map(|i| (i, &old[i])) }).collect()
        }
        _ => return None,
    })
}

impl Patcher<'_> {
    /// `None` unless both values are containers of one kind with something in them.
    fn container(&self, tree: &Tree, old: &Value, new: &Value) -> Option<String> {
        let continued = line_up(old, new).filter(|entries| !entries.is_empty())?;
        let first = tree.entries.first()?;
        // The gap after each old entry; the last one's runs to the closing bracket.
        let gap = |index: usize| {
            let end = tree.entries.get(index + 1).map_or(tree.span.end, |next| next.start);
            self.text.get(tree.entries[index].value.span.end..end)
        };
        let last = tree.entries.len() - 1;
        let indent = match indentation(self.text, first.start) {
            Some(indent) => Some(indent.to_owned()),
            None if tree.flow => None,
            None => Some(" ".repeat(self.text.get(..first.start)?.rsplit('\n').next()?.chars().count())),
        };
        let separator = indent.as_ref().map_or(" ".to_owned(), |indent| format!("{}{indent}", self.newline));
        let ends_with_comma = tree.flow && gap(last)?.trim_start().starts_with(',');

        let mut written = self.text.get(tree.span.start..first.start)?.to_owned();
        for (place, entry) in continued.iter().enumerate() {
            match entry.old {
                _ if place == 0 => {}
                Some((index @ 1.., _)) => written += split_gap(gap(index - 1)?).1,
                _ => written += &separator,
            }
            written += &self.kept(tree, entry).or_else(|| self.render(tree.flow, entry, indent.as_deref()))?;
            if tree.flow && (place + 1 < continued.len() || ends_with_comma) {
                written.push(',');
            }
            if let Some((index, _)) = entry.old {
                written += split_gap(gap(index)?).0;
            }
        }
        Some(written + split_gap(gap(last)?).1)
    }

    /// The entry's old text, with whatever changed inside it patched.
    fn kept(&self, tree: &Tree, entry: &Continued<'_>) -> Option<String> {
        let (index, old) = entry.old?;
        let place = tree.entries.get(index)?;
        if identical(old, entry.value) {
            return self.text.get(place.start..place.value.span.end).map(str::to_owned);
        }
        let body = self.container(&place.value, old, entry.value)?;
        Some(self.text.get(place.start..place.value.span.start)?.to_owned() + &body)
    }

    fn render(&self, flow: bool, entry: &Continued<'_>, indent: Option<&str>) -> Option<String> {
        if !flow {
            return Some(yaml_writer::entry(entry.key, entry.value, indent?.len()).replace('\n', self.newline));
        }
        let key = entry.key.map_or(String::new(), |key| format!("{}: ", Value::from(key)));
        let Some(indent) = indent.filter(|_| self.syntax == Syntax::Json) else {
            return Some(format!("{key}{}", entry.value));
        };
        let mut pretty = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.step.as_bytes());
        entry.value.serialize(&mut Serializer::with_formatter(&mut pretty, formatter)).ok()?;
        Some(key + &String::from_utf8(pretty).ok()?.replace('\n', &format!("{}{indent}", self.newline)))
    }
}
