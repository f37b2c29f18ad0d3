//! The difference between two documents, in a form that can be applied in either direction.
//!
//! JSON Patch would not do: it has no say in where a key goes, and a file is only written back byte for byte
//! if undo puts every key where it was.

use runnel_model::value::identical;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Stored in the undo history, so its serialized form must stay readable.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Patch(Vec<Change>);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Replace { at: String, before: Value, after: Value },
    Items { at: String, index: usize, before: Vec<Value>, after: Vec<Value> },
    AddKey { at: String, index: usize, key: String, value: Value },
    RemoveKey { at: String, index: usize, key: String, value: Value },
}

#[derive(Debug, thiserror::Error)]
#[error("the undo history does not fit this draft")]
pub struct PatchMismatch;

impl Patch {
    pub fn between(before: &Value, after: &Value) -> Self {
        let mut changes = Vec::new();
        compare("", before, after, &mut changes);
        Self(changes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn reversed(self) -> Self {
        Self(self.0.into_iter().rev().map(Change::reversed).collect())
    }

    pub fn apply(self, mut document: Value) -> Result<Value, PatchMismatch> {
        for change in self.0 {
            change.apply(&mut document).ok_or(PatchMismatch)?;
        }
        Ok(document)
    }
}

impl Change {
    fn reversed(self) -> Self {
        match self {
            Self::Replace { at, before, after } => Self::Replace { at, before: after, after: before },
            Self::Items { at, index, before, after } => Self::Items { at, index, before: after, after: before },
            Self::AddKey { at, index, key, value } => Self::RemoveKey { at, index, key, value },
            Self::RemoveKey { at, index, key, value } => Self::AddKey { at, index, key, value },
        }
    }

    fn apply(self, document: &mut Value) -> Option<()> {
        match self {
            Self::Replace { at, before, after } => *document.pointer_mut(&at).filter(|now| **now == before)? = after,
            Self::Items { at, index, before, after } => {
                let range = index..index.checked_add(before.len())?;
                let list = document.pointer_mut(&at)?.as_array_mut()?;
                (*list.get(range.clone())? == *before).then(|| drop(list.splice(range, after)))?;
            }
            Self::AddKey { at, index, key, value } => {
                let map = document.pointer_mut(&at)?.as_object_mut()?;
                (index <= map.len() && !map.contains_key(&key)).then(|| map.shift_insert(index, key, value))?;
            }
            Self::RemoveKey { at, key, value, .. } => {
                document.pointer_mut(&at)?.as_object_mut()?.shift_remove(&key).filter(|removed| *removed == value)?;
            }
        }
        Some(())
    }
}

fn compare(at: &str, before: &Value, after: &Value, changes: &mut Vec<Change>) {
    match (before, after) {
        _ if identical(before, after) => {}
        (Value::Object(before), Value::Object(after)) if shared_keys(before, after).eq(shared_keys(after, before)) => {
            compare_maps(at, before, after, changes);
        }
        (Value::Array(before), Value::Array(after)) => compare_lists(at, before, after, changes),
        _ => changes.push(Change::Replace { at: at.to_owned(), before: before.clone(), after: after.clone() }),
    }
}

fn shared_keys<'a>(map: &'a Map<String, Value>, other: &'a Map<String, Value>) -> impl Iterator<Item = &'a String> {
    map.keys().filter(|key| other.contains_key(*key))
}

fn compare_maps(at: &str, before: &Map<String, Value>, after: &Map<String, Value>, changes: &mut Vec<Change>) {
    // From the last key to the first, so that each index is right when its turn comes, in both directions.
    for (index, (key, value)) in before.iter().enumerate().rev().filter(|(_, (key, _))| !after.contains_key(*key)) {
        changes.push(Change::RemoveKey { at: at.to_owned(), index, key: key.clone(), value: value.clone() });
    }
    for (index, (key, value)) in after.iter().enumerate() {
        match before.get(key) {
            Some(old) => compare(&format!("{at}/{}", key.replace('~', "~0").replace('/', "~1")), old, value, changes),
            None => changes.push(Change::AddKey { at: at.to_owned(), index, key: key.clone(), value: value.clone() }),
        }
    }
}

fn compare_lists(at: &str, before: &[Value], after: &[Value], changes: &mut Vec<Change>) {
    if before.len() == after.len() {
        for (index, (old, new)) in before.iter().zip(after).enumerate() {
            compare(&format!("{at}/{index}"), old, new, changes);
        }
        return;
    }
    let start = before.iter().zip(after).take_while(|(old, new)| identical(old, new)).count();
    let (before, after) = (&before[start..], &after[start..]);
    let end = before.iter().rev().zip(after.iter().rev()).take_while(|(old, new)| identical(old, new)).count();
    changes.push(Change::Items {
        at: at.to_owned(),
        index: start,
        before: before[..before.len() - end].to_vec(),
        after: after[..after.len() - end].to_vec(),
    });
}
