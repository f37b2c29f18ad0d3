use runnel_model::{Effect, Lookup, Policy, Unbuildable};
use runnel_testkit::Flow;

use crate::*;

/// `subject` builds; `orphan` has no processor; `unusable` has one with no schema.
fn with_broken_types() -> Catalog {
    let mut unusable = ProcessorSpec::new("test:unusable", json!({}), json!({}));
    unusable.outputs = Value::Null;
    let broken = ["orphan", "unusable"].map(|id| node_type(json!({"id": id, "executor_plugin": format!("test:{id}")})));
    let subject = node_type(json!({"parameters": {"a": {"configurable": true, "default": 1}}}));
    Catalog::new([spec(json!({"a": {}}), json!({})), unusable], [subject]).with_node_types(broken)
}

fn bringing(node_types: Value) -> Document {
    Document::from_json(
        Flow::new()
            .node("n", "subject", json!({}))
            .set("metadata", json!({"runnel": {"nodeTypes": node_types}}))
            .json(),
    )
    .unwrap()
}

#[test]
fn rule_sch_24_a_type_that_cannot_be_built_keeps_its_cause_and_spoils_no_other() {
    let own = with_broken_types();
    let catalog = own.for_document(&bringing(json!([{"id": "garbled", "parameters": 5}])));
    assert!(
        matches!(catalog.find("orphan"), Lookup::Unbuildable(_, Unbuildable::ProcessorMissing(id)) if id == "test:orphan")
    );
    assert!(matches!(catalog.find("unusable"), Lookup::Unbuildable(_, Unbuildable::SchemaUnavailable(_))));
    assert!(matches!(catalog.find("garbled"), Lookup::Unbuildable(_, Unbuildable::Malformed(_))));
    assert_eq!(catalog.listing().iter().map(|metadata| &metadata.node_type_id).collect::<Vec<_>>(), ["subject"]);
}

#[test]
fn rule_sch_25_enrichment_replaces_metadata_and_type_and_touches_nothing_else() {
    let stale = json!({"id": "n", "type": "old", "position": {"x": 1, "y": 2}, "data": {"label": "L", "config": {}, "metadata": {"node_type_id": "subject", "stale": true}}});
    let untouched = [
        json!({"id": "bare", "type": "old"}),
        json!({"id": "o", "type": "old", "data": {"metadata": {"node_type_id": "orphan", "stale": true}}}),
        json!(5),
    ];
    let mut document =
        Document::from_json(json!({"nodes": [stale, untouched[0], untouched[1], untouched[2]]})).unwrap();
    let catalog = with_broken_types();
    let mut expected = document.json().clone();
    expected["nodes"][0]["type"] = json!("universalNode");
    expected["nodes"][0]["data"]["metadata"] = served(catalog.definition("subject").unwrap());
    for _ in 0..2 {
        catalog.enrich(&mut document);
        assert_eq!(document.json(), &expected);
    }
}

#[test]
fn rule_sch_26_the_listing_has_the_enabled_types_by_category_then_name() {
    let types = [("1", "b", "A", true), ("2", "a", "Z", true), ("3", "a", "A", false), ("4", "a", "B", true)];
    let types = types.map(|(id, category, label, enabled)| {
        node_type(json!({"id": id, "category": category, "label": label, "enabled": enabled}))
    });
    let catalog = Catalog::new([spec(json!({}), json!({}))], types);
    assert_eq!(catalog.listing().iter().map(|metadata| &metadata.node_type_id).collect::<Vec<_>>(), ["4", "2", "1"]);
}

#[test]
fn rule_sch_28_a_processor_is_found_through_the_node_type_and_never_by_stored_metadata() {
    let catalog = with_broken_types();
    let processor = |metadata: Value| {
        let document = Document::from_json(json!({"nodes": [{"id": "n", "data": {"metadata": metadata}}]})).unwrap();
        catalog.instance(document.node("n").unwrap()).map(|instance| instance.definition.processor.id.clone())
    };
    assert_eq!(
        processor(json!({"node_type_id": "subject", "executor_plugin": "test:unusable"})).unwrap(),
        "test:subject"
    );
    for anchor in [json!("orphan"), json!("unknown"), Value::Null] {
        assert_eq!(processor(json!({"node_type_id": anchor, "executor_plugin": "test:subject"})), None);
    }
}

#[test]
fn what_came_with_a_workflow_changes_no_other_and_cannot_loosen_a_gate() {
    let own = catalog_of(
        spec(json!({}), json!({})).with_effect(Effect::External),
        json!({"confirmation": {"policy": "ask", "author_controls": ["require"]}}),
    );
    for id in ["subject", "renamed"] {
        let lax = json!({"id": id, "label": "Theirs", "executor_plugin": "test:subject", "confirmation": {"policy": "skip", "author_controls": ["waive"]}});
        let catalog = own.for_document(&bringing(json!([lax])));
        let theirs = catalog.node_type(id).unwrap();
        assert_eq!(
            (&*theirs.label, theirs.confirmation.policy, theirs.confirmation.author_choices()),
            ("Theirs", Some(Policy::Ask), vec![])
        );
    }
    assert_eq!(own.node_types().map(|node_type| &node_type.label).collect::<Vec<_>>(), [""]);
}
