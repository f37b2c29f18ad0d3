//! `schemas/flow.schema.json` against the files that it describes.

use runnel_formats::Container;

use serde_json::{Value, json};

use crate::*;

fn violations(flow: &Value) -> Vec<String> {
    static SCHEMA: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
        let written = std::fs::read(runnel_testkit::repository().join("schemas/flow.schema.json")).unwrap();
        jsonschema::validator_for(&serde_json::from_slice(&written).unwrap()).unwrap()
    });
    SCHEMA.iter_errors(flow).map(|error| error.instance_path().to_string()).collect()
}

#[test]
fn the_examples_and_the_converted_corpus_meet_it() {
    let examples = runnel_testkit::example_workflows();
    assert!(!examples.is_empty());
    for path in examples.into_iter().chain(runnel_testkit::corpus_workflows().into_iter().flatten()) {
        assert_eq!(violations(converted(&open(&path), Container::Json).source().value()), [""; 0], "{path:?}");
    }
}

#[test]
fn it_points_at_a_mistake() {
    let sound = converted(&read(YAML), Container::Json).source().value().clone();
    assert_eq!(violations(&sound), [""; 0]);
    for (place, wrong) in [
        ("/nodes/0/id", json!("")),
        ("/nodes/0/position/x", json!("0")),
        ("/nodes/0/data/metadata/node_type_id", json!(5)),
        ("/interface/inputs/0/bindings/0", json!({"nodeId": "a"})),
        ("/edges", json!({})),
    ] {
        let mut flow = sound.clone();
        *flow.pointer_mut(place).unwrap() = wrong;
        assert_eq!(violations(&flow), [place]);
    }
}
