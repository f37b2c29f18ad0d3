use runnel_editor::{ChangeKind, Edit, EditError, Point, cut_after, difference, excerpt_of, outdated};
use runnel_model::{Direction, Document};
use runnel_testkit::Flow;
use serde_json::json;

use crate::fixtures::*;

const AT: Point = Point { x: 100, y: 50 };

fn ids(document: &Document) -> Vec<&str> {
    document.nodes().map(|node| node.id()).collect()
}

fn chain() -> Flow {
    two_shouts().node("c", "shout", json!({})).wire("a:text", "b:text").wire("b:text", "c:text")
}

#[test]
fn a_node_added_from_a_wire_takes_it_on_a_port_that_fits_or_on_a_new_one() {
    let add = |node_type: &str, from: &str| {
        let edit = Edit::AddWired { node_type: node_type.into(), at: AT, side: Direction::Output, port: port(from) };
        try_edit(&document(two_shouts()), edit).map(|after| wires(&after))
    };
    assert_eq!(add("shout", "a:text").unwrap(), ["a:text>shout.1:text"]);
    assert_eq!(add("shout", "a:trigger").unwrap(), ["a:trigger>shout.1:trigger"]);
    assert_eq!(add("mapper", "a:length").unwrap(), ["a:length>mapper.1:length"]);
    assert!(matches!(add("shout", "a:length"), Err(EditError::NoFittingPort { .. })));
}

#[test]
fn a_gateway_put_on_a_trigger_wire_passes_it_on_by_its_first_branch() {
    let before = document(two_shouts().wire("a:trigger", "b:trigger"));
    let edge = before.edges().next().unwrap().id().to_owned();
    let after = edited(&before, Edit::AddOnWire { node_type: "switch".into(), at: AT, edge });
    assert_eq!(wires(&after), ["a:trigger>switch.1:trigger", "switch.1:Yes>b:trigger"]);
}

#[test]
fn pasted_nodes_get_free_ids_and_names_and_keep_their_wires_and_their_distance() {
    let placed = |id: &str, x: i32| {
        let data = json!({"label": "Top 10 words", "config": {"extra": 7615917337495251231_u64}, "metadata": {"node_type_id": "shout"}});
        json!({"id": id, "position": {"x": x, "y": 7}, "data": data})
    };
    let flow = Flow::new().raw_node(placed("s.1", -40)).raw_node(placed("s.2", 260)).node("c", "shout", json!({}));
    let before = document(flow.wire("s.1:text", "s.2:text").wire("s.2:text", "c:text"));
    let text = excerpt_of(&before, &["s.2".into(), "s.1".into()]).json().to_string();
    let after = edited(&before, Edit::Paste { text, at: AT });

    assert_eq!(ids(&after), ["s.1", "s.2", "c", "s.3", "s.4"]);
    assert_eq!(wires(&after)[2..], ["s.3:text>s.4:text"]);
    let last = after.node("s.4").unwrap();
    assert_eq!((last.title(), last.position()), ("Top 10 words 3", Some((400.0, 50.0))));
    assert_eq!(config(&after, "s.4")["extra"].to_string(), "7615917337495251231");
}

#[test]
fn text_that_holds_no_nodes_is_not_pasted() {
    for text in ["", "hello", "[1]", r#"{"nodes": [1]}"#] {
        let paste = Edit::Paste { text: text.into(), at: AT };
        assert_eq!(try_edit(&document(two_shouts()), paste), Err(EditError::NothingToPaste), "{text}");
    }
}

#[test]
fn a_cut_keeps_a_whole_loop_before_the_node_and_nothing_after_it() {
    let looped =
        document(chain().node("d", "shout", json!({})).wire("c:text", "a:loop_back").wire("a:length", "d:trigger"));
    assert_eq!(ids(&edited(&looped, cut_after(&looped, "d"))), ["a", "b", "c", "d"]);
    assert_eq!(ids(&edited(&looped, cut_after(&looped, "b"))), ["a", "b"]);
}

#[test]
fn a_difference_holds_what_was_lost_beside_what_was_changed() {
    let before = document(chain());
    let after = document(
        Flow::new().node("a", "shout", json!({"suffix": "?"})).node("b", "shout", json!({})).wire("a:text", "b:text"),
    );
    let found = difference(&before, &after);
    assert_eq!(ids(&found.merged), ["a", "b", "c"]);
    let kinds: Vec<_> = found.nodes.iter().map(|(index, kind, details)| (*index, *kind, details.len())).collect();
    assert_eq!(kinds, [(0, ChangeKind::Changed, 1), (2, ChangeKind::Removed, 0)]);
    assert_eq!(found.wires, [(1, ChangeKind::Removed)]);
}

#[test]
fn an_edit_outdates_what_follows_it_as_far_as_a_fixed_node_and_a_new_name_outdates_nothing() {
    let ran = document(chain());
    let stale = |edit: Edit, fixed: &str| {
        let draft = edited(&ran, edit);
        let mut stale: Vec<_> = outdated(&ran, &draft, |id| id == fixed, |_| false).into_iter().collect();
        stale.sort_unstable();
        stale.join(" ")
    };
    let set = |node: &str| Edit::SetConfig {
        node: node.into(),
        key: "suffix".into(),
        value: entered(runnel_editor::Reading::Text, "?"),
    };
    assert_eq!(stale(set("b"), ""), "b c");
    assert_eq!(stale(set("a"), "b"), "a");
    assert_eq!(stale(Edit::Remove { nodes: vec!["a".into()], edges: Vec::new() }, ""), "b c");
    assert_eq!(stale(Edit::RenameNode { node: "a".into(), title: "First".into() }, ""), "");
}
