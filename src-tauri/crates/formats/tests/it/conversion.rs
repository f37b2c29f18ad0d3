use runnel_formats::Container;
use runnel_formats::flowdrop::bundle::{Bundle, EnvelopeError};
use runnel_model::Direction;
use serde_json::json;

use crate::*;

#[test]
fn drupals_spelling_reads_as_the_editors() {
    let file = read(YAML);
    let json = file.document().json();
    assert_eq!((file.document().name(), &json["edges"]), ("Wélcome 😀", &json!([])));
    let entry = json!({"id": "who", "name": "Who", "bindings": [{"nodeId": "greet.1", "portId": "text"}]});
    assert_eq!(json["interface"], json!({"inputs": [entry]}));
    assert_eq!(file.document().extension("contract"), &json!({"schema_version": "1.0.0"}));
}

#[test]
fn phps_empty_collection_becomes_the_kind_that_the_setting_expects() {
    let expected = json!({"text": "Hello,\nworld", "names": [], "headers": {}});
    assert_eq!(read(YAML).document().node("greet.1").unwrap().raw_config(), &expected);
    let from_php = JSON.replace(r#""text":"#, r#""names": [], "headers": [], "text":"#);
    assert_eq!(read(from_php).document().node("greet.1").unwrap().raw_config(), &expected);
}

#[test]
fn yaml_comes_back_from_json_byte_for_byte() {
    assert_eq!(converted(&converted(&read(YAML), Container::Json), Container::Yaml).source().text(), YAML);
}

#[test]
fn what_drupal_has_no_key_for_comes_back_from_yaml() {
    let interface = json!({
        "inputs": [{"id": "draft", "bindings": []}, {"id": "who", "dataType": "string", "bindings": [{"nodeId": "a", "portId": "b"}]}],
        "note": "kept",
    });
    let original = json!({"id": "a", "name": "A", "nodes": [], "edges": [], "interface": interface, "revision": 3, "metadata": {"author": "Ada"}});
    let mut back = converted(&read(original.to_string()), Container::Yaml).into_document();
    assert_eq!(back.manifest(Direction::Input).count(), 1);
    back.take_extension("drupal");
    assert_eq!(back.json(), &original);
}

#[test]
fn a_bundle_comes_back_whole_and_a_wrong_envelope_is_named() {
    let bundle = Bundle {
        publisher: Some("acme".to_owned()),
        flow: read(YAML).into_document(),
        node_types: vec![json!({"id": "greet", "executor_plugin": "test:greet"})],
        sub_workflows: vec![read(YAML.replace("welcome", "child")).into_document()],
        processors: vec!["test:greet".to_owned()],
    };
    let mut back = Bundle::from_json(&serde_json::from_str(&bundle.render(&CATALOG)).unwrap()).unwrap();
    back.sub_workflows
        .iter_mut()
        .chain([&mut back.flow])
        .for_each(|document| CATALOG.settle_empty_collections(document));
    assert_eq!(back, bundle);
    assert_eq!(
        Bundle::from_json(&json!({"format": "v2", "payload": {}})),
        Err(EnvelopeError::Format("\"v2\"".to_owned()))
    );
    assert_eq!(Bundle::from_json(&json!({"format": "flowdrop.bundle/v1", "payload": {}})), Err(EnvelopeError::NoFlow));
}
