//! JSON or YAML is read, and then edited where its own length says. What is written must read back as what was meant.

#![no_main]

use runnel_formats::text::{Source, Syntax};
use serde_json::{Value, json};

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    let escaped = |key: &str| key.replace('~', "~0").replace('/', "~1");
    match value {
        Value::Array(items) => items.iter().zip(0..).for_each(|(item, n)| pointers(item, format!("{at}/{n}"), found)),
        Value::Object(map) => {
            map.iter().for_each(|(key, item)| pointers(item, format!("{at}/{}", escaped(key)), found))
        }
        _ => {}
    }
    found.push(at);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::parse(bytes, Some(Syntax::Yaml)) else { return };
    assert!(source.rewritten(source.value()) == bytes);
    source.exact_value();
    // A workflow is an object.
    if !source.value().is_object() {
        return;
    }
    let mut places = Vec::new();
    pointers(source.value(), String::new(), &mut places);
    let place = &places[bytes.len() % places.len()];
    assert!(source.text().get(source.span(&place.split('/').skip(1).collect::<Vec<_>>())).is_some());

    // The file's own end is the new text.
    let text: String = source.text().chars().rev().take(12).collect();
    for kind in 0..4 {
        let mut meant = source.value().clone();
        match (meant.pointer_mut(place).unwrap(), kind) {
            (Value::Array(items), 0) => items.insert(items.len() / 2, json!(text)),
            (Value::Array(items), 1) => items.reverse(),
            (Value::Object(map), 0) => drop(map.insert(text.clone(), json!([text, {}]))),
            (Value::Object(map), 1) => *map = std::mem::take(map).into_iter().skip(1).collect(),
            (value, 2) => *value = json!({&text: text}),
            (value, 3) if !place.is_empty() => *value = json!(text),
            _ => continue,
        }
        let written = source.rewritten(&meant);
        let read = Source::parse(&written, Some(source.syntax())).map(|again| again.value().to_string());
        assert_eq!(read, Ok(meant.to_string()), "written as {:?}", String::from_utf8_lossy(&written));
    }
});
