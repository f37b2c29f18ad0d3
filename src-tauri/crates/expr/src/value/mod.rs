//! Values during evaluation: PHP's, over borrowed JSON.

pub mod compare;
pub mod json;
pub mod number;

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use indexmap::IndexMap;
use jiff::ZonedDateTime;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::limits::{Budget, deeper};

#[derive(Debug, Clone)]
pub enum Text<'a> {
    Borrowed(&'a str),
    Built(Rc<String>),
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Text::Borrowed(text) => text,
            Text::Built(text) => text,
        }
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Text::Built(Rc::new(text))
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text<'_> {}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

/// As in PHP, the key `"7"` is the key `7`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Int(i64),
    Name(Text<'a>),
}

impl<'a> Key<'a> {
    pub fn from_text(text: Text<'a>) -> Self {
        let digits = text.strip_prefix('-').unwrap_or(&text);
        let canonical = &*text == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
        match canonical.then(|| text.parse()) {
            Some(Ok(number)) => Key::Int(number),
            _ => Key::Name(text),
        }
    }

    pub fn named(name: &'a str) -> Self {
        Self::from_text(Text::Borrowed(name))
    }

    pub fn index(index: usize) -> Self {
        Key::Int(index as i64)
    }

    pub fn into_val(self) -> Val<'a> {
        match self {
            Key::Int(number) => Val::Int(number),
            Key::Name(text) => Val::Str(text),
        }
    }

    pub fn text(&self) -> Text<'a> {
        match self {
            Key::Int(number) => number.to_string().into(),
            Key::Name(text) => text.clone(),
        }
    }

    /// The work of hashing or comparing it.
    pub fn weight(&self) -> usize {
        match self {
            Key::Int(_) => 0,
            Key::Name(text) => text.len(),
        }
    }
}

/// A collection that an expression made. Its depth is kept so that a loop cannot nest it without end.
#[derive(Debug)]
pub struct Built<T> {
    items: T,
    depth: usize,
}

#[derive(Debug, Clone)]
pub enum Val<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// Past `i64::MAX`. PHP would round it; an id must print as it came.
    Big(u64),
    Float(f64),
    Str(Text<'a>),
    /// Rendered template text, which is not escaped a second time.
    Markup(Rc<String>),
    Date(Rc<ZonedDateTime>),
    /// An array or object of the input.
    Json(&'a Value),
    List(Rc<Built<Vec<Val<'a>>>>),
    Map(Rc<Built<IndexMap<Key<'a>, Val<'a>>>>),
}

pub type Entries<'v, 'a> = Box<dyn DoubleEndedIterator<Item = (Key<'a>, Val<'a>)> + 'v>;

impl<'a> From<&'a Value> for Val<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Val::Null,
            Value::Bool(flag) => Val::Bool(*flag),
            Value::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(int), _) => Val::Int(int),
                (_, Some(big)) => Val::Big(big),
                _ => Val::Float(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::String(text) => Val::Str(Text::Borrowed(text)),
            Value::Array(_) | Value::Object(_) => Val::Json(value),
        }
    }
}

impl From<String> for Val<'_> {
    fn from(text: String) -> Self {
        Val::Str(text.into())
    }
}

impl<'a> Val<'a> {
    pub fn list(items: Vec<Val<'a>>, budget: &Budget) -> Result<Self> {
        budget.items(items.len())?;
        let depth = deeper(items.iter().map(Val::depth).max().unwrap_or(0))?;
        Ok(Val::List(Rc::new(Built { items, depth })))
    }

    pub fn map(entries: impl IntoIterator<Item = (Key<'a>, Val<'a>)>, budget: &Budget) -> Result<Self> {
        let mut items = IndexMap::new();
        for (key, value) in entries {
            budget.steps(3)?;
            budget.bytes(key.weight())?;
            items.insert(key, value);
        }
        let depth = deeper(items.values().map(Val::depth).max().unwrap_or(0))?;
        Ok(Val::Map(Rc::new(Built { items, depth })))
    }

    /// A PHP array: a list if its keys are 0, 1, 2… in order, else a map.
    pub fn array(entries: Vec<(Key<'a>, Val<'a>)>, budget: &Budget) -> Result<Self> {
        if entries.iter().enumerate().all(|(index, (key, _))| *key == Key::index(index)) {
            return Val::list(entries.into_iter().map(|(_, value)| value).collect(), budget);
        }
        Val::map(entries, budget)
    }

    /// A PHP array whose numeric keys are counted afresh.
    pub fn renumbered(mut entries: Vec<(Key<'a>, Val<'a>)>, budget: &Budget) -> Result<Self> {
        for (index, (key, _)) in entries.iter_mut().filter(|(key, _)| matches!(key, Key::Int(_))).enumerate() {
            *key = Key::index(index);
        }
        Val::array(entries, budget)
    }

    fn depth(&self) -> usize {
        match self {
            Val::List(list) => list.depth,
            Val::Map(map) => map.depth,
            _ => 0,
        }
    }

    /// The number of entries of a list or map.
    pub fn count(&self) -> Option<usize> {
        match self {
            Val::Json(Value::Array(items)) => Some(items.len()),
            Val::Json(Value::Object(map)) => Some(map.len()),
            Val::List(list) => Some(list.items.len()),
            Val::Map(map) => Some(map.items.len()),
            _ => None,
        }
    }

    pub fn is_array(&self) -> bool {
        self.count().is_some()
    }

    pub fn is_map(&self) -> bool {
        matches!(self, Val::Map(_) | Val::Json(Value::Object(_)))
    }

    /// Whether its keys are 0, 1, 2… in order, which is all that makes a PHP array a list.
    pub fn is_sequence(&self) -> bool {
        self.is_array() && (!self.is_map() || self.entries().enumerate().all(|(at, (key, _))| key == Key::index(at)))
    }

    /// Empty for anything but a list or map.
    pub fn entries(&self) -> Entries<'_, 'a> {
        match *self {
            Val::Json(Value::Array(items)) => {
                Box::new(items.iter().enumerate().map(|(index, item)| (Key::index(index), item.into())))
            }
            Val::Json(Value::Object(map)) => Box::new(map.iter().map(|(key, item)| (Key::named(key), item.into()))),
            Val::List(ref list) => {
                Box::new(list.items.iter().enumerate().map(|(index, item)| (Key::index(index), item.clone())))
            }
            Val::Map(ref map) => Box::new(map.items.iter().map(|(key, item)| (key.clone(), item.clone()))),
            _ => Box::new(std::iter::empty()),
        }
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Val<'a>> {
        self.entries().map(|(_, value)| value)
    }

    pub fn get(&self, key: &Key<'a>) -> Option<Val<'a>> {
        let index = || match key {
            Key::Int(index) => usize::try_from(*index).ok(),
            Key::Name(_) => None,
        };
        match *self {
            Val::Json(Value::Array(items)) => items.get(index()?).map(Val::from),
            Val::Json(Value::Object(map)) => map.get(&*key.text()).map(Val::from),
            Val::List(ref list) => list.items.get(index()?).cloned(),
            Val::Map(ref map) => map.items.get(key).cloned(),
            _ => None,
        }
    }

    pub fn key(&self) -> Result<Key<'a>> {
        match self {
            Val::Bool(_) | Val::Int(_) | Val::Float(_) => Ok(Key::Int(self.cast_int())),
            Val::Null | Val::Big(_) | Val::Str(_) | Val::Markup(_) => Ok(Key::from_text(self.text())),
            _ => Err(Error::new(format!("{} cannot be a key", self.kind()))),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Val::Str(text) => Some(text),
            Val::Markup(text) => Some(text),
            _ => None,
        }
    }

    /// The value as PHP prints it.
    pub fn text(&self) -> Text<'a> {
        match self {
            Val::Null | Val::Bool(false) => Text::Borrowed(""),
            Val::Bool(true) => Text::Borrowed("1"),
            Val::Int(number) => number.to_string().into(),
            Val::Big(number) => number.to_string().into(),
            Val::Float(number) => number::print(*number).into(),
            Val::Str(text) => text.clone(),
            Val::Markup(text) => Text::Built(text.clone()),
            Val::Date(date) => crate::date::format(date, "c").into(),
            Val::Json(_) | Val::List(_) | Val::Map(_) => Text::Borrowed("Array"),
        }
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Val::Null => false,
            Val::Bool(flag) => *flag,
            Val::Int(number) => *number != 0,
            Val::Float(number) => *number != 0.0,
            Val::Str(text) => !matches!(&**text, "" | "0"),
            _ => self.count() != Some(0),
        }
    }

    /// Twig's `empty`, under which 0 and `"0"` are something.
    pub fn is_empty(&self) -> bool {
        matches!(self, Val::Null | Val::Bool(false)) || self.as_str() == Some("") || self.count() == Some(0)
    }

    /// For messages.
    pub fn kind(&self) -> &'static str {
        match self {
            Val::Null => "null",
            Val::Bool(_) => "a boolean",
            Val::Int(_) | Val::Big(_) | Val::Float(_) => "a number",
            Val::Str(_) | Val::Markup(_) => "a text",
            Val::Date(_) => "a date",
            _ if self.is_map() => "a map",
            _ => "a list",
        }
    }
}
