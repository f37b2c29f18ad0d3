use crate::*;

#[test]
fn taking_the_last_extension_leaves_the_metadata_as_it_was() {
    let before = Document::from_json(json!({"nodes": [], "metadata": {"author": "x"}})).unwrap();
    let mut document = before.clone();
    document.set_extension("pins", json!([1]));
    assert_eq!([document.take_extension("pins"), document.take_extension("pins")], [Some(json!([1])), None]);
    assert_eq!(document, before);
}

#[test]
fn a_node_is_described_by_whatever_it_has() {
    let nodes = json!([{"id": "a", "data": {"label": "Fetch"}}, {"id": "b"}, {}]);
    let document = Document::from_json(json!({"nodes": nodes, "edges": [{"id": "e1"}, {"id": 2}]})).unwrap();
    assert_eq!(
        document.nodes().map(|node| node.describe()).collect::<Vec<_>>(),
        ["\"Fetch\" (a)", "\"b\"", "node number 3"]
    );
    assert_eq!(document.edges().map(|edge| edge.id()).collect::<Vec<_>>(), ["e1", ""]);
}

#[test]
fn only_an_entry_with_no_binding_is_a_draft() {
    let inputs = json!([{"id": "a", "bindings": []}, {"id": "b", "bindings": [{"nodeId": "n", "portId": "p"}]}, "c"]);
    let document = Document::from_json(json!({"nodes": [], "interface": {"inputs": inputs}})).unwrap();
    let drafts: Vec<_> = document.interface(Direction::Input).map(|entry| entry.is_draft()).collect();
    assert_eq!(drafts, [true, false, false]);
}
