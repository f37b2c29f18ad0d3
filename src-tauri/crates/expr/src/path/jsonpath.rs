//! RFC 9535 queries. The library neither shows its parse tree nor bounds its work, so the query's text is scanned for
//! both its shape and its cost.

use serde_json::Value;
use serde_json_path::JsonPath;

use crate::Engine;
use crate::error::{Error, Result, Stage, excerpt};

const MAX_BYTES: usize = 4 << 10;
/// The library's parser backtracks, taking several times as long with each level.
const MAX_NESTING: usize = 6;
const MAX_VISITS: f64 = 5e7;

#[derive(Debug)]
pub struct Query {
    path: JsonPath,
    shape: Shape,
}

#[derive(Debug, Default)]
struct Shape {
    /// It has a wildcard, a filter or a slice (LANG-15).
    selects_many: bool,
    nesting: usize,
    /// The product of the sizes of its unions, each of which may select one node several times.
    repeats: f64,
    /// Each `..` after the first visits a node once for each of its ancestors.
    descents: i32,
    /// Each query from `$` inside a filter may walk the whole document for every candidate.
    rescans: i32,
    ends_in_quotes: bool,
}

impl Query {
    pub fn parse(source: &str) -> Result<Self> {
        let text = source.trim();
        if text.len() > MAX_BYTES {
            return Err(Error::new(format!("it is longer than {} KiB", MAX_BYTES >> 10)));
        }
        let shape = Shape::of(text);
        if shape.nesting > MAX_NESTING {
            return Err(Error::new(format!("it is nested more than {MAX_NESTING} levels deep")));
        }
        // The library panics if the text ends in the middle of a `\u` escape. With a space after it, it only refuses.
        let padding = if shape.ends_in_quotes { " " } else { "" };
        let path = JsonPath::parse(&[text, padding].concat()).map_err(|error| {
            let at = source.len() - source.trim_start().len() + error.position().min(text.len());
            let at = (0..=at).rfind(|at| source.is_char_boundary(*at)).unwrap_or(0);
            // The library's own messages are in terms of its grammar's rules.
            let cause = match source[at..].trim() {
                "" => "it ends too soon; is a bracket or quote still open?".to_owned(),
                rest if rest.starts_with('-') => "a key with a dash goes in brackets, as in `$['a-b']`".to_owned(),
                rest => format!("JSONPath cannot go on with `{}`", excerpt(rest)),
            };
            Error::new(cause).at(at..source.len())
        })?;
        Ok(Self { path, shape })
    }

    pub fn selects_many(&self) -> bool {
        self.shape.selects_many
    }

    pub fn run<'a>(&self, document: &'a Value) -> Result<Vec<&'a Value>> {
        let Shape { repeats, descents, rescans, .. } = self.shape;
        if repeats > 16.0 || descents > 1 || rescans > 0 {
            let (size, depth) = measure(document);
            if repeats * depth.powi((descents - 1).max(0)) * size.powi(1 + rescans) > MAX_VISITS {
                let cause = "it could take too much work on this data; use fewer `..`, unions or `$` inside filters";
                return Err(Error::new(cause).during(Stage::Evaluate, Engine::JsonPath, ""));
            }
        }
        Ok(self.path.query(document).all())
    }
}

impl Shape {
    fn of(query: &str) -> Self {
        let mut shape = Shape { repeats: 1.0, ..Shape::default() };
        // For each open bracket or parenthesis, the commas directly inside it.
        let mut open: Vec<u32> = Vec::new();
        // The nesting at which a query from `$` inside a filter began, while it has selected one node at most.
        let mut inner_root = None;
        let mut chars = query.chars().peekable();
        while let Some(c) = chars.next() {
            let descends = c == '.' && chars.next_if_eq(&'.').is_some();
            let fans_out = matches!(c, '*' | '?' | ':');
            if inner_root.is_some_and(|level| level == open.len() && "=<>!&|,)]".contains(c)) {
                inner_root = None;
            }
            if (descends || fans_out) && inner_root.take().is_some() {
                shape.rescans += 1;
            }
            shape.descents += i32::from(descends);
            shape.selects_many |= fans_out;
            match c {
                '\'' | '"' => {
                    while let Some(inside) = chars.next_if(|inside| *inside != c) {
                        chars.next_if(|_| inside == '\\');
                    }
                    shape.ends_in_quotes = chars.next().is_none();
                }
                '[' | '(' => {
                    open.push(0);
                    shape.nesting = shape.nesting.max(open.len());
                }
                ']' => shape.repeats *= f64::from(open.pop().unwrap_or(0) + 1),
                ')' => drop(open.pop()),
                ',' => open.last_mut().into_iter().for_each(|commas| *commas += 1),
                '$' if !open.is_empty() => inner_root = Some(open.len()),
                _ => {}
            }
        }
        shape
    }
}

/// The number of nodes, and the depth.
fn measure(document: &Value) -> (f64, f64) {
    let (mut size, mut deepest) = (0.0, 0);
    let mut pending = vec![(document, 1)];
    while let Some((value, depth)) = pending.pop() {
        size += 1.0;
        deepest = deepest.max(depth);
        match value {
            Value::Array(items) => pending.extend(items.iter().map(|item| (item, depth + 1))),
            Value::Object(map) => pending.extend(map.values().map(|item| (item, depth + 1))),
            _ => {}
        }
    }
    (size, f64::from(deepest))
}
