//! Saving changes what was edited and leaves the rest of the text alone.

use runnel_formats::text::{Source, Syntax};
use runnel_model::{Direction, Target};
use serde_json::{Value, json};

use crate::*;

const COMMENTED_YAML: &str = "\
# About this workflow
label: Commented # its name
nodes:
  # the first
  - id: a
    data:
      config:
        text: old # why
        names: [x, y] # short
        empty:
  # the second
  - id: b
edges: []
# the end
";

const COMMENTED_JSON: &str = r#"// About this workflow
{
	"name": "Commented", // its name
	"nodes": [
		// the first
		{"id": "a", "data": {"config": {"text": "old" /* why */, "names": ["x", "y"]}}}, // short
		// the second
		{"id": "b"},
	],
	"edges": [], "ratio": 1.50
}
// the end
"#;

fn config(json: &mut Value) -> &mut Value {
    &mut json["nodes"][0]["data"]["config"]
}

#[test]
fn one_changed_setting_is_one_changed_line() {
    let after = saved(&read(JSON), |json| config(json)["text"] = json!("Bye"));
    assert_eq!(
        changed_lines(JSON, &after),
        (vec![r#"          "text": "Hello,\nworld""#], vec![r#"          "text": "Bye""#])
    );
    let after = saved(&read(YAML), |json| config(json)["text"] = json!("Hello,\nyou"));
    assert_eq!(changed_lines(YAML, &after), (vec!["          world"], vec!["          you"]));
}

#[test]
fn comments_survive_every_kind_of_edit() {
    let edits: [fn(&mut Value); 10] = [
        |json| config(json)["text"] = json!("new"),
        |json| config(json)["text"] = json!("two\nlines\n"),
        |json| config(json)["text"] = json!("blank lines after\n\n"),
        |json| config(json)["text"] = json!({"now": ["a", "map"]}),
        |json| config(json)["empty"] = json!(1),
        |json| config(json)["added"] = json!([{"a": 1}]),
        |json| config(json)["names"] = json!(["y"]),
        |json| json["nodes"].as_array_mut().unwrap().push(json!({"id": "c"})),
        |json| json["nodes"].as_array_mut().unwrap().reverse(),
        |json| json["edges"] = json!([{"source": "a", "target": "b"}]),
    ];
    for text in [COMMENTED_YAML, COMMENTED_JSON] {
        for edit in edits {
            let (file, after) = (read(text), saved(&read(text), edit));
            assert_eq!(read(&after).document(), &edited(&file, edit), "{after}");
            for comment in ["About this workflow", "its name", "the first", "why", "short", "the second", "the end"] {
                assert_eq!(after.matches(comment).count(), 1, "{comment} in\n{after}");
            }
        }
    }
}

#[test]
fn a_comment_goes_with_the_node_that_it_stands_above() {
    for text in [COMMENTED_YAML, COMMENTED_JSON] {
        for (removed, gone, kept) in [(0, "the first", "the second"), (1, "the second", "the first")] {
            let after = saved(&read(text), |json| drop(json["nodes"].as_array_mut().unwrap().remove(removed)));
            assert!(!after.contains(gone) && after.contains(kept), "{after}");
        }
    }
}

#[test]
fn what_is_added_follows_the_files_own_indent_and_numbers_keep_their_spelling() {
    let after = saved(&read(COMMENTED_JSON), |json| json["nodes"].as_array_mut().unwrap().push(json!({"id": "c"})));
    assert_eq!(changed_lines(COMMENTED_JSON, &after), (vec![], vec!["\t\t{", "\t\t\t\"id\": \"c\"", "\t\t},"]));
}

#[test]
fn an_edit_under_an_anchor_changes_only_what_was_edited() {
    let file = read("name: Shared\nnodes:\n  - {id: a, data: &data {label: Same}}\n  - {id: b, data: *data}\n");
    let after = read(saved(&file, |json| json["nodes"][0]["data"]["label"] = json!("Changed")));
    assert_eq!(after.document().nodes().map(|node| node.title()).collect::<Vec<_>>(), ["Changed", "Same"]);
}

#[test]
fn yaml_is_never_saved_as_text_that_would_open_as_json_under_a_comment() {
    let read = |bytes: &[u8]| Source::parse(bytes, Some(Syntax::Yaml)).unwrap();
    for (before, meant) in [
        ("// a:\n  {\"b\": c}\n", json!({"// a": {"b": "c d"}})),
        ("// a:\r {\"b\": c}\n", json!({"// a": {"b": 1}})),
        ("a: 1\n", json!({"//a": "{\n}\n"})),
    ] {
        assert_eq!(read(&read(before.as_bytes()).rewritten(&meant)).value(), &meant, "{before}");
        assert_eq!(read(Syntax::Yaml.render(&meant).as_bytes()).value(), &meant);
    }
}

#[test]
fn utf_16_with_no_mark_still_opens_after_an_edit_that_makes_it_start_outside_ascii() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let before: Vec<_> = "a: 1\n名: 2\n".encode_utf16().flat_map(order).collect();
        let after = Source::parse(&before, None).unwrap().rewritten(&json!({"名": 2}));
        assert_eq!(Source::parse(&after, None).unwrap().value(), &json!({"名": 2}));
    }
}

#[test]
fn a_key_of_any_length_is_saved_as_yaml_that_opens_and_can_be_edited_again() {
    let read = |bytes: &[u8]| Source::parse(bytes, None).unwrap();
    for key in (1018..1028).chain([5000]).flat_map(|length| ["k", " ", "é"].map(|letter| letter.repeat(length))) {
        let mut source = read(b"a: 1\n");
        for value in [json!("two\nlines"), json!([1, {&key: {}}]), json!({&key: 2}), json!({&key: 3, "b": 4})] {
            let meant = json!({"a": 1, &key: value});
            source = read(&source.rewritten(&meant));
            assert_eq!(source.value(), &meant);
            assert_eq!(read(Syntax::Yaml.render(&meant).as_bytes()).value(), &meant);
        }
    }
}

#[test]
fn drupals_own_keys_follow_an_edit() {
    let after = saved(&read(YAML), |json| {
        json["nodes"]
            .as_array_mut()
            .unwrap()
            .push(json!({"id": "n", "data": {"metadata": {"node_type_id": "a_note"}}}));
        json["interface"] = json!({"outputs": [{"id": "said", "bindings": [{"nodeId": "greet.1", "portId": "text"}]}]});
    });
    let written = read(&after).source().value().clone();
    let types = ["a_note", "greet"].map(|id| format!("flowdrop_node_type.flowdrop_node_type.{id}"));
    assert_eq!(written["dependencies"]["config"], json!(types));
    assert_eq!(written["output_ports"], json!([{"name": "said", "node_id": "greet.1", "port": "text"}]));
    assert!(written["input_ports"].is_null() && !after.contains("runnel"), "{after}");
}

#[test]
fn a_diagnostics_target_has_its_line_in_either_spelling() {
    let line = |text, target: Target| {
        let file = read(text);
        file.span(&target).map(|span| file.source().line_of(span.start))
    };
    assert_eq!(line(YAML, Target::Interface { side: Direction::Input, index: 0 }), Some(28));
    assert_eq!(line(JSON, Target::Workflow), None);
    for (text, expected) in [(YAML, 17), (JSON, 9)] {
        let source = read(text).source().clone();
        assert_eq!(source.line_of(source.span(&["nodes", "0", "data", "config", "text", "not there"]).start), expected);
    }
}
