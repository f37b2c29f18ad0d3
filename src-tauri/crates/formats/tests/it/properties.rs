use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use runnel_formats::Container;
use runnel_formats::text::{Source, Syntax};
use serde_json::{Value, json};

use crate::*;

/// Texts made of all that means something to YAML.
fn text() -> impl Strategy<Value = String> + Clone {
    let pieces = r#"a é 😀 : - # ' " \ { ] , & * ! | > % @ ` ? ~ . + 0 1 e x _ y no null <<  --- ..."#.split(' ');
    let pieces: Vec<_> =
        pieces.chain([" ", "\n", "\n", "\t", "\r", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\0", "\x7f"]).collect();
    proptest::collection::vec(select(pieces), 0..5).prop_map(|pieces| pieces.concat())
}

fn value(key: impl Strategy<Value = String> + Clone + 'static) -> impl Strategy<Value = Value> {
    let scalars = json!([null, true, 0, -7, 1.0, 0.1, 1e300, 1e-7, u64::MAX, i64::MIN]);
    prop_oneof![text().prop_map(Value::from), select(scalars.as_array().unwrap().clone())].prop_recursive(
        4,
        20,
        4,
        move |inner| {
            prop_oneof![
                proptest::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                proptest::collection::vec((key.clone(), inner), 0..4).prop_map(Value::from_iter),
            ]
        },
    )
}

fn object() -> impl Strategy<Value = Value> {
    proptest::collection::vec((text(), value(text())), 1..4).prop_map(Value::from_iter)
}

/// Objects with a workflow's keys, holding anything.
fn workflow() -> impl Strategy<Value = Value> {
    let keys = "id name label nodes data config metadata runnel interface inputs bindings nodeId input_ports port node_id title
                dependencies schema_version uuid other";
    let key = select(keys.split_whitespace().collect::<Vec<_>>()).prop_map(str::to_owned);
    (proptest::collection::vec((key.clone(), value(key.clone())), 0..6), proptest::collection::vec(value(key), 0..3))
        .prop_map(|(fields, nodes)| {
            let mut workflow = Value::from_iter(fields);
            workflow["nodes"] = nodes.into();
            workflow
        })
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| pointers(item, format!("{at}/{index}"), found))
        }
        Value::Object(map) => {
            map.iter().for_each(|(key, item)| pointers(item, format!("{at}/{}", key.replace('~', "~0")), found))
        }
        _ => {}
    }
    found.push(at);
}

/// Replaces, adds to, takes from or reorders one place below the top.
fn change(value: &mut Value, place: Index, kind: u8, new: Value) {
    let mut places = Vec::new();
    pointers(value, String::new(), &mut places);
    places.pop();
    match (value.pointer_mut(place.get::<String>(&places)).unwrap(), kind) {
        (Value::Array(items), 0) => items.insert(items.len() / 2, new),
        (Value::Array(items), 1) if !items.is_empty() => drop(items.remove(0)),
        (Value::Array(items), 2) => items.reverse(),
        (Value::Object(map), 0) => drop(map.insert("added".to_owned(), new)),
        (Value::Object(map), 1) => *map = std::mem::take(map).into_iter().skip(1).collect(),
        (place, _) => *place = new,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back_the_same(value in object()) {
        for syntax in [Syntax::Json, Syntax::Yaml] {
            let source = Source::parse(syntax.render(&value).as_bytes(), Some(syntax)).unwrap();
            prop_assert_eq!(source.value().to_string(), value.to_string());
        }
    }

    #[test]
    fn any_edit_reads_back_and_keeps_the_files_comments(before in object(), place: Index, kind in 0..4u8, new in value(text())) {
        let mut after = before.clone();
        change(&mut after, place, kind, new);
        for (syntax, comment) in [(Syntax::Json, "// mine\n"), (Syntax::Yaml, "# mine\n")] {
            let text = format!("{comment}{}{comment}", syntax.render(&before));
            let written = String::from_utf8(Source::parse(text.as_bytes(), None).unwrap().rewritten(&after)).unwrap();
            prop_assert_eq!(Source::parse(written.as_bytes(), None).unwrap().value().to_string(), after.to_string());
            prop_assert_eq!(written.matches(comment).count(), 2, "{}\nbecame\n{}", text, written);
        }
    }

    #[test]
    fn reading_writing_and_reading_again_is_stable(workflow in workflow(), syntax in select(vec![Syntax::Json, Syntax::Yaml])) {
        let file = read(syntax.render(&workflow));
        for container in [Container::Json, Container::Yaml] {
            let once = converted(&file, container);
            let twice = converted(&once, container);
            prop_assert_eq!(once.document(), twice.document());
            prop_assert_eq!(&once.document().json()["nodes"], &workflow["nodes"]);
        }
    }

    #[test]
    fn no_damage_to_a_file_panics_the_reader_or_the_writer(clean in select(vec![JSON, YAML]), damage in proptest::collection::vec((any::<Index>(), 0..9usize, text()), 1..4)) {
        let mut characters: Vec<char> = clean.chars().collect();
        for (place, length, text) in damage {
            let start = place.index(characters.len());
            characters.splice(start..characters.len().min(start + length), text.chars());
        }
        if let Ok(file) = try_read(String::from_iter(characters)) {
            let after = read(file.rewritten(&edited(&file, |json| json["description"] = json!("Edited")), &CATALOG));
            prop_assert_eq!(after.document().description(), "Edited");
            prop_assert_eq!(&after.document().json()["nodes"], &file.document().json()["nodes"]);
        }
    }
}
