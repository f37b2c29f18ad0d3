use serde_json::Value;

use crate::Scope;
use crate::error::{Error, Result};
use crate::value::Key;

/// The keys of `a.b.0`, `[a][b][0]` or `a[b].0`, which are one path (LANG-17).
#[derive(Debug)]
pub struct PropertyPath(Vec<String>);

impl PropertyPath {
    pub fn parse(source: &str) -> Result<Self> {
        let source = source.trim_end();
        let mut rest = source.trim_start();
        let mut keys = Vec::new();
        while !rest.is_empty() {
            let start = source.len() - rest.len();
            let fault = |cause: &str| Error::new(cause).at(start..source.len());
            let (key, after) = if let Some(inside) = rest.strip_prefix('[') {
                inside.split_once(']').ok_or_else(|| fault("a `[` is never closed"))?
            } else if rest.starts_with(']') {
                return Err(fault("a `]` has no `[`"));
            } else {
                let name = if keys.is_empty() { Some(rest) } else { rest.strip_prefix('.') };
                let name = name.ok_or_else(|| fault("expected `.` or `[` after `]`"))?;
                name.split_at(name.find(['.', '[', ']']).unwrap_or(name.len()))
            };
            if key.is_empty() {
                return Err(fault("a step of the path is empty"));
            }
            keys.push(key.to_owned());
            rest = after;
        }
        Ok(Self(keys))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn read<'a>(&self, document: &'a Value) -> Option<&'a Value> {
        walk(&self.0, document)
    }

    /// Reads the first key as a variable of the scope.
    pub fn read_variable<'a>(&self, scope: Scope<'a>) -> Option<&'a Value> {
        let (name, keys) = self.0.split_first()?;
        walk(keys, scope.get(name)?)
    }
}

fn walk<'a>(keys: &[String], start: &'a Value) -> Option<&'a Value> {
    keys.iter().try_fold(start, |value, key| match (value, Key::named(key)) {
        (Value::Object(map), _) => map.get(key),
        (Value::Array(items), Key::Int(index)) => items.get(usize::try_from(index).ok()?),
        _ => None,
    })
}
