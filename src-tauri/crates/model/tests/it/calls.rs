//! A workflow as a node.

use runnel_model::calls::PROCESSOR_PREFIX;

use crate::*;

#[test]
fn a_node_type_that_names_a_workflow_gets_its_processor_once_that_is_found() {
    let calling = json!({"executor_plugin": format!("{PROCESSOR_PREFIX}inner")});
    let (catalog, document) = (catalog_of(spec(json!({}), json!({})), calling), one_node(json!({})));
    let callee = |catalog: Catalog| {
        catalog.for_document(&document).instance(document.node("n").unwrap())?.callee().map(str::to_owned)
    };
    assert_eq!(callee(catalog.clone()), None);
    let inner = |id: &str| Document::from_json(json!({"id": id, "nodes": []})).filter(|_| id == "inner");
    assert_eq!(callee(catalog.with_workflows(inner)).as_deref(), Some("inner"));
}
