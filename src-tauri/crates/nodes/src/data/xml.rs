//! XML as data.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::map::Entry;
use serde_json::{Map, Value};

/// Each level can become two, an object inside a list.
const MAX_DEPTH: usize = 60;

/// What is inside the root. Attributes are `@name`, repeated elements are a list, and an element with nothing but text
/// is that text; otherwise its text is `#text`.
pub fn read(text: &str) -> Result<Value, String> {
    // A doctype is harmless, but entities can expand a small text without bound.
    if text.contains("<!DOCTYPE") && text.contains("<!ENTITY") {
        return Err("it defines entities of its own, which are not expanded".to_owned());
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options).map_err(|error| error.to_string())?;
    element(document.root_element(), 0)
}

fn element(node: Node, depth: usize) -> Result<Value, String> {
    if depth == MAX_DEPTH {
        return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
    }
    let mut fields = Map::new();
    for attribute in node.attributes() {
        fields
            .insert(format!("@{}", prefixed(node, attribute.namespace(), attribute.name())), attribute.value().into());
    }
    for child in node.children().filter(Node::is_element) {
        let value = element(child, depth + 1)?;
        match fields.entry(prefixed(child, child.tag_name().namespace(), child.tag_name().name())) {
            Entry::Vacant(first) => drop(first.insert(value)),
            Entry::Occupied(mut earlier) => match earlier.get_mut() {
                Value::Array(list) => list.push(value),
                only => *only = Value::Array(vec![only.take(), value]),
            },
        }
    }
    let text: String = node.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    if fields.is_empty() {
        return Ok(text.trim().into());
    }
    if !text.trim().is_empty() {
        fields.insert("#text".to_owned(), text.trim().into());
    }
    Ok(fields.into())
}

/// A feed's `title` and `media:title` are different things.
fn prefixed(node: Node, namespace: Option<&str>, name: &str) -> String {
    match namespace.and_then(|uri| node.lookup_prefix(uri)) {
        Some(prefix) => format!("{prefix}:{name}"),
        None => name.to_owned(),
    }
}
