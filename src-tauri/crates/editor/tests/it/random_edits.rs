use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use runnel_editor::{
    ChangeKind, DeclaredDetail, Edit, Extraction, Move, Patch, Point, PortList, PortRef, Reading, Relay, difference,
};
use runnel_model::{Direction, Document};
use serde_json::{Value, json};

use crate::fixtures::*;

fn one_of(words: &'static [&'static str]) -> impl Strategy<Value = String> + Clone {
    select(words).prop_map(str::to_owned)
}

/// Any JSON, with the keys that documents use, so that every part turns up with every wrong type.
fn any_json() -> impl Strategy<Value = Value> {
    let key = one_of(&["id", "data", "config", "ports", "inputs", "position", "source", "name", "a/b", "~", "0"]);
    let leaf = select(vec![json!(null), json!(1), json!(1.0), json!("a"), json!(""), json!(true)]);
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((key.clone(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn any_document() -> impl Strategy<Value = Document> {
    prop::array::uniform4(any_json()).prop_map(|[node, edge, config, interface]| {
        let flow = two_shouts().node("m", "mapper", config).node("s", "switch", json!({})).raw_node(node);
        document(flow.wire("a:text", "b:text").raw_edge(edge).set("interface", interface))
    })
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let node = one_of(&["a", "b", "m", "s", "shout.1", "mapper.1", "#1", "a#2", ""]);
    let word = one_of(&["text", "trigger", "error", "input_1", "output_1", "Yes", "name", "ports", "branches", "[1]"]);
    let parts = (
        (0..21, node.clone(), node, word.clone(), word, one_of(&NODE_TYPES)),
        (select(&PortList::ALL[..]), select(&Direction::BOTH[..]), 0..3_u32, -99..99, any::<bool>()),
    );
    parts.prop_map(|((kind, node, other, word, text, node_type), (list, side, index, x, flag))| {
        let (at, value) = (Point { x, y: -x }, entered(Reading::Loose, &text));
        let port = PortRef { node: node.clone(), port: word.clone() };
        match kind {
            0 => Edit::SetName { name: word },
            1 => Edit::AddNode { node_type, at },
            2 => Edit::MoveNodes { moves: vec![Move { node, to: at }] },
            3 => Edit::RenameNode { node, title: word },
            4 => Edit::ReplaceNodeType { node, node_type },
            5 => Edit::Remove { nodes: vec![node], edges: vec![format!("e{index}")] },
            6 => Edit::SetConfig { node, key: word, value },
            7 => Edit::SetExposure { side, port, exposed: flag },
            8 => Edit::AddListedPort { node, list },
            9 => Edit::SetListedPort { node, list, index, key: word, value },
            10 => Edit::MoveListedPort { node, list, index, to: flag.into() },
            11 => Edit::RemoveListedPort { node, list, index },
            12 => Edit::Declare { side, port },
            13 => Edit::SetDeclared { side, index, detail: DeclaredDetail::Required { required: flag } },
            14 => Edit::Undeclare { side, index },
            15 => Edit::AddWired { node_type, at, side, port },
            16 => Edit::AddOnWire { node_type, at, edge: format!("e{index}") },
            17 => Edit::PutOnWire { node, edge: format!("e{index}") },
            18 => Edit::Paste {
                text: two_shouts().wire("a:text", "b:text").raw_node(json!({"data": x})).json().to_string(),
                at,
            },
            19 => Edit::Reconnect { edge: format!("e{index}"), from: port, to: PortRef { node: other, port: text } },
            _ => Edit::Connect { from: port, to: PortRef { node: other, port: text } },
        }
    })
}

/// As the undo history has it: written out and read again.
fn stored(patch: &Patch) -> Patch {
    serde_json::from_str(&serde_json::to_string(patch).unwrap()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    // Compared as text, since `==` overlooks the order of keys.
    #[test]
    fn a_patch_leads_there_and_back_with_every_key_in_its_place(a in any_json(), b in any_json()) {
        let patch = Patch::between(&a, &b);
        prop_assert_eq!(stored(&patch).apply(a.clone()).unwrap().to_string(), b.to_string());
        prop_assert_eq!(stored(&patch).reversed().apply(b).unwrap().to_string(), a.to_string());
    }

    #[test]
    fn any_broken_documents_can_be_pasted_compared_and_cut_up(a in any_document(), b in any_document()) {
        let paste = Edit::Paste { text: b.json().to_string(), at: Point { x: i32::MAX, y: 0 } };
        let pasted = edited(&a, paste);
        prop_assert_eq!(pasted.nodes().len(), a.nodes().len() + b.nodes().filter(|node| node.json.is_object()).count());
        let found = difference(&a, &pasted);
        prop_assert!(found.nodes.iter().all(|(_, kind, _)| *kind == ChangeKind::Added));
        let same = difference(&a, &a);
        prop_assert!(same.nodes.is_empty() && same.wires.is_empty() && same.workflow.is_empty());
        let relay = Relay { node_type: "shout", port: "text" };
        if let Ok(extraction) = Extraction::of(&a, &catalog(), &["b".to_owned()], relay) {
            prop_assert!(extraction.replaced_in(&a, &catalog(), "shout").unwrap().node("b").is_none());
        }
    }

    #[test]
    fn random_edits_of_a_broken_document_undo_and_redo(
        first in any_document(),
        edits in prop::collection::vec(any_edit(), 40),
    ) {
        let catalog = catalog();
        let (mut last, mut patches) = (first.clone(), Vec::new());
        for edit in edits {
            if let Ok(next) = edit.apply(&last, &catalog) {
                patches.push(Patch::between(last.json(), next.json()));
                last = next;
            }
        }
        let undo = |json, patch| stored(patch).reversed().apply(json).unwrap();
        let undone = patches.iter().rev().fold(last.json().clone(), undo);
        prop_assert_eq!(undone.to_string(), first.json().to_string());
        let redone = patches.iter().fold(undone, |json, patch| stored(patch).apply(json).unwrap());
        prop_assert_eq!(redone.to_string(), last.json().to_string());
    }
}

#[test]
fn a_patch_is_refused_by_a_document_that_it_was_not_made_from() {
    let patch = Patch::between(&json!({"list": [1, 2]}), &json!({"list": [1]}));
    assert!(patch.apply(json!({"list": [1, 3]})).is_err());
}

#[test]
fn the_stored_form_of_a_patch_stays_readable() {
    let patch = json!([
        {"remove_key": {"at": "", "index": 0, "key": "gone", "value": 1}},
        {"add_key": {"at": "", "index": 0, "key": "new", "value": 2}},
        {"items": {"at": "/list", "index": 1, "before": [], "after": [4]}},
        {"replace": {"at": "/list/0", "before": 0, "after": 3}},
    ]);
    let after = serde_json::from_value::<Patch>(patch).unwrap().apply(json!({"gone": 1, "list": [0]})).unwrap();
    assert_eq!(after.to_string(), r#"{"new":2,"list":[3,4]}"#);
}
