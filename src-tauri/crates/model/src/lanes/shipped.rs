//! The lanes that Runnel ships, declared here and nowhere else (SCH-36).

use serde_json::{Value, json};

use super::{ANY, Lane};

/// Served disabled for one more major version, so that old wires stay compatible (SCH-38.a).
pub const RETIRED: [&str; 1] = [ANY];

/// Id, name, category, hue and description.
const LANES: [[&str; 5]; 25] = [
    ["trigger", "Trigger", "basic", "purple", "Says when a node may run, and carries no value"],
    ["mixed", "Mixed", "basic", "slate", "Any value"],
    ["string", "String", "basic", "emerald", "Text"],
    ["number", "Number", "numeric", "blue", "A whole or fractional number"],
    ["boolean", "Boolean", "logical", "purple", "True or false"],
    ["array", "Array", "collection", "amber", "A list of anything"],
    ["string[]", "String Array", "collection", "emerald", "A list of texts"],
    ["number[]", "Number Array", "collection", "blue", "A list of numbers"],
    ["boolean[]", "Boolean Array", "collection", "purple", "A list of true or false values"],
    ["json[]", "JSON Array", "collection", "orange", "A list of objects"],
    ["file[]", "File Array", "collection", "red", "A list of files"],
    ["image[]", "Image Array", "collection", "pink", "A list of images"],
    ["json", "JSON", "complex", "orange", "An object with named fields"],
    ["file", "File", "file", "red", "A reference to a file"],
    ["image", "Image", "media", "pink", "A reference to an image"],
    ["audio", "Audio", "media", "indigo", "A reference to a sound recording"],
    ["video", "Video", "media", "teal", "A reference to a video"],
    ["tool", "Tool", "special", "amber", "Offers a node to a model, and carries no value"],
    ["url", "URL", "special", "cyan", "A web address"],
    ["email", "Email", "special", "cyan", "An email address"],
    ["date", "Date", "temporal", "lime", "A calendar day"],
    ["datetime", "DateTime", "temporal", "lime", "A day and a time"],
    ["time", "Time", "temporal", "lime", "A time of day"],
    ["messages", "Messages", "complex", "fuchsia", "A list of chat messages"],
    [ANY, "Any", "basic", "slate", "Deprecated: use Mixed for a value, or Trigger for a signal"],
];

/// Wider than the generated rules (SCH-39, SCH-43).
pub const WIDENINGS: [(&str, &str); 1] = [
    // A conversation is a list, and nodes that work on any list must be able to take one.
    ("messages", "array"),
];

pub fn lanes() -> impl Iterator<Item = Lane> {
    LANES.into_iter().map(|[id, name, category, hue, description]| Lane {
        id: id.to_owned(),
        name: name.to_owned(),
        description: Some(description.to_owned()),
        color: format!("var(--fd-node-{hue})"),
        category: Some(category.to_owned()),
        aliases: Vec::new(),
        enabled: !RETIRED.contains(&id),
        schema: shape(id),
    })
}

/// Every lane but the primitives has a shape (SCH-42).
fn shape(id: &str) -> Option<Value> {
    let text = json!({"type": "string"});
    Some(match id {
        "file" | "image" | "audio" | "video" => {
            json!({"type": "object", "properties": {"name": text, "uri": text, "mime_type": text}})
        }
        "url" => json!({"type": "string", "format": "uri"}),
        "datetime" => json!({"type": "string", "format": "date-time"}),
        "email" | "date" | "time" => json!({"type": "string", "format": id}),
        "messages" => {
            json!({"type": "array", "items": {"type": "object", "properties": {"role": text, "content": text}}})
        }
        "json[]" => json!({"type": "array", "items": {"type": "object"}}),
        _ => {
            let item = id.strip_suffix("[]")?;
            json!({"type": "array", "items": shape(item).unwrap_or_else(|| json!({"type": item}))})
        }
    })
}
