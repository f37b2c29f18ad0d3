use runnel_editor::{Edit, EditError, Keys, Point, Reading, apply_fix};
use runnel_model::{Direction, Document, FixAction};
use runnel_testkit::Flow;
use serde_json::json;

use crate::fixtures::*;

fn connect(from: &str, to: &str) -> Edit {
    Edit::Connect { from: port(from), to: port(to) }
}

fn set(key: &str, reading: Reading, text: &str) -> Edit {
    Edit::SetConfig { node: "a".into(), key: key.into(), value: entered(reading, text) }
}

fn remove_node(key: &str) -> Edit {
    Edit::Remove { nodes: vec![key.into()], edges: vec![] }
}

fn expose(name: &str, exposed: bool) -> Edit {
    Edit::SetExposure { side: Direction::Output, port: port(name), exposed }
}

#[test]
fn a_new_node_takes_no_id_that_a_leftover_wire_names() {
    let before = document(Flow::new().node("shout.1", "shout", json!({})).wire("shout.2:text", "shout.1:text"));
    let after = edited(&before, Edit::AddNode { node_type: "shout".into(), at: Point { x: 8, y: -4 } });
    assert_eq!(after.node("shout.3").unwrap().position(), Some((8.0, -4.0)));
}

#[test]
fn rule_expo_4_a_node_stores_ports_only_while_one_differs_from_its_default() {
    let added = edited(&document(Flow::new()), Edit::AddNode { node_type: "shout".into(), at: Point { x: 0, y: 0 } });
    assert_eq!(config(&added, "shout.1"), &json!({}));
    let shown = edited(&added, expose("shout.1:error", true));
    assert_eq!(config(&shown, "shout.1"), &json!({"ports": {"outputs": [{"id": "error", "exposed": true}]}}));
    assert_eq!(edited(&shown, expose("shout.1:error", false)), added);
}

#[test]
fn rule_expo_2_a_toggle_keeps_entries_that_fix_an_order() {
    let ports = json!({"ports": {"outputs": [{"id": "length", "exposed": false}, {"id": "text"}]}});
    let after = edited(&document(Flow::new().node("a", "shout", ports)), expose("a:length", true));
    assert_eq!(config(&after, "a")["ports"]["outputs"], json!([{"id": "length"}, {"id": "text"}]));
}

#[test]
fn a_refused_wire_says_why() {
    let wired = edited(&document(two_shouts()), connect("a:text", "b:text"));
    assert_eq!(wires(&wired), ["a:text>b:text"]);
    let refusal = |from, to| try_edit(&wired, connect(from, to)).unwrap_err().to_string();
    assert_eq!(refusal("a:length", "b:text"), r#""length" gives Number, but "text" takes String."#);
    assert_eq!(refusal("a:text", "b:text"), "These two ports are wired already.");
    assert_eq!(refusal("a:text", "a:text"), "A node cannot be wired to itself.");
    assert_eq!(refusal("a:error", "b:trigger"), r#""a" shows no output "error"."#);
}

#[test]
fn a_removed_node_takes_its_wires_and_declarations_along() {
    let before = document(two_shouts().wire("a:text", "b:text").input("in", "a:text").output("out", "b:text"));
    let expected = Flow::new().node("b", "shout", json!({})).output("out", "b:text");
    assert_eq!(edited(&before, remove_node("a")), document(expected));
}

#[test]
fn twins_have_keys_of_their_own_and_either_can_be_removed_without_the_wires() {
    let flow = two_shouts().node("a", "shout", json!({"suffix": "?"})).node("a#2", "shout", json!({}));
    let before = document(flow.raw_node(json!(7)).wire("a:text", "b:text"));
    assert_eq!(Keys::of(&before).nodes, ["a", "b", "a#3", "a#2", "#1"]);
    for (removed, remaining) in [("a", json!({"suffix": "?"})), ("a#3", json!({}))] {
        let after = edited(&before, remove_node(removed));
        assert_eq!(config(&after, "a"), &remaining);
        assert_eq!(wires(&after), ["a:text>b:text"]);
    }
    assert!(matches!(try_edit(&before, connect("a#3:text", "b:text")), Err(EditError::NoOwnId(_))));
}

#[test]
fn long_numbers_stay_exact() {
    let start = document(two_shouts());
    let stored = |text| config(&edited(&start, set("extra", Reading::Loose, text)), "a")["extra"].clone();
    assert_eq!(stored("7615917337495251231"), json!(7615917337495251231_u64));
    assert_eq!(stored("76159173374952512317615917"), json!("76159173374952512317615917"));
}

#[test]
fn what_a_field_shows_reads_back_as_the_same_value() {
    for value in [json!("5"), json!(5), json!("true"), json!("a b"), json!(" "), json!("\"q\""), json!({"a": [1]})] {
        for reading in [Reading::Loose, Reading::Json] {
            assert_eq!(entered(reading, &reading.show(&value)).read(), Ok(Some(value.clone())));
        }
    }
}

#[test]
fn an_emptied_text_is_stored_only_to_override_a_default() {
    let start = document(Flow::new().node("a", "shout", json!({"extra": "x"})));
    let emptied = edited(&edited(&start, set("suffix", Reading::Text, "")), set("extra", Reading::Text, ""));
    assert_eq!(config(&emptied, "a"), &json!({"suffix": ""}));
}

#[test]
fn a_value_that_no_file_could_hold_is_refused() {
    let start = document(two_shouts());
    assert!(matches!(try_edit(&start, set("extra", Reading::Json, "{\"a\": ")), Err(EditError::NotJson(_))));
    let nested = format!("{}{}", "[".repeat(60), "]".repeat(60));
    assert_eq!(try_edit(&start, set("extra", Reading::Json, &nested)), Err(EditError::TooDeep));
}

#[test]
fn rule_store_2_a_name_has_1_to_255_code_points() {
    let rename = |name: String| try_edit(&Document::new("a", "A"), Edit::SetName { name });
    assert_eq!(rename("é".repeat(255)).unwrap().name().chars().count(), 255);
    assert_eq!(rename("é".repeat(256)), Err(EditError::WorkflowName));
    assert_eq!(rename(String::new()), Err(EditError::WorkflowName));
}

#[test]
fn renaming_changes_the_title_that_shows() {
    let before = document(Flow::new().node("a", "shout", json!({"instanceTitle": "Old"})));
    let after = edited(&before, Edit::RenameNode { node: "a".into(), title: "New".into() });
    assert_eq!(after.node("a").unwrap().title(), "New");
}

#[test]
fn a_stand_in_keeps_the_wired_ports_and_remembers_what_it_replaced() {
    let flow = two_shouts().node("x", "site_thing", json!({"bundle": "page"})).wire("a:text", "x:query");
    let before = document(flow.wire("x:rows", "b:text").wire("x:error", "b:trigger"));
    let after = edited(&before, Edit::ReplaceNodeType { node: "x".into(), node_type: "mapper".into() });

    let catalog = catalog();
    let node = after.node("x").unwrap();
    let shown = |side| -> Vec<String> {
        let ports = catalog.instance(node).unwrap().ports(side).into_iter();
        ports.filter(|entry| entry.exposed).map(|entry| entry.port.id).collect()
    };
    assert_eq!(shown(Direction::Input), ["query", "trigger"]);
    assert_eq!(shown(Direction::Output), ["rows", "trigger", "error"]);
    assert_eq!(wires(&after), wires(&before));
    let swap = json!({"previousNodeTypeId": "site_thing", "previousConfig": {"bundle": "page"}});
    assert_eq!(node.json["data"]["extensions"]["swap"], swap);
}

#[test]
fn fixes_change_only_what_they_name() {
    let flow = Flow::new().node("a", "shout", json!({"sufix": "?", "extra": 1})).node("b", "shout", json!({}));
    let before = document(flow.wire("a:txt", "b:text").wire("a:trigger", "b:trigger"));
    let fixed = |action| apply_fix(&before, &catalog(), &action).unwrap();

    let renamed = fixed(FixAction::RenameConfig { node: 0, from: "sufix".into(), to: "suffix".into() });
    assert_eq!(config(&renamed, "a").to_string(), r#"{"suffix":"?","extra":1}"#);
    let repointed = fixed(FixAction::SetEdgePort { edge: 0, direction: Direction::Output, port: "text".into() });
    assert_eq!(wires(&repointed), ["a:text>b:text", "a:trigger>b:trigger"]);
    assert_eq!(wires(&fixed(FixAction::RemoveEdge { edge: 0 })), ["a:trigger>b:trigger"]);
}
