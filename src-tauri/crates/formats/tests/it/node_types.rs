//! The node type files beside a workflow.

use std::fs;
use std::path::{Path, PathBuf};

use runnel_formats::flowdrop::write;
use runnel_formats::{Container, FlowdropFile};
use serde_json::json;

use crate::*;

fn type_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("flowdrop_node_type.flowdrop_node_type.{id}.yml"))
}

fn put_type(folder: &Path, id: &str, label: &str) {
    fs::write(type_path(folder, id), format!("id: {id}\nlabel: {label}\nexecutor_plugin: 'test:greet'\n")).unwrap();
}

/// A folder with a workflow that uses the node type `shout`.
fn site() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("welcome.yml");
    fs::write(&path, YAML.replace("greet\n", "shout\n")).unwrap();
    put_type(folder.path(), "shout", "Shout");
    (folder, path)
}

fn labels(file: &FlowdropFile) -> Vec<&str> {
    file.document().node_types().iter().map(|node_type| node_type["label"].as_str().unwrap()).collect()
}

#[test]
fn those_that_are_used_or_replace_ours_come_along_and_stay_out_of_the_saved_file() {
    let (folder, path) = site();
    put_type(folder.path(), "greet", "Theirs");
    put_type(folder.path(), "unused", "Unused");
    let file = open(&path);
    assert_eq!(labels(&file), ["Theirs", "Shout"]);
    let after = saved(&file, |json| json["name"] = json!("New"));
    assert_eq!(changed_lines(file.source().text(), &after).1, ["label: New"]);
}

#[test]
fn a_broken_one_is_reported_under_its_own_name_only_if_it_is_used() {
    let (folder, path) = site();
    fs::write(type_path(folder.path(), "greet"), "id: [").unwrap();
    assert_eq!(labels(&open(&path)), ["Shout"]);
    for broken in ["label: a\nid: a: b", "label: a\nid: other"] {
        fs::write(type_path(folder.path(), "shout"), broken).unwrap();
        let error = FlowdropFile::read(&path, &CATALOG).unwrap_err();
        assert_eq!((error.path, error.line), (Some(type_path(folder.path(), "shout")), Some(2)));
    }
}

#[test]
fn json_holds_them_inside_and_yaml_beside() {
    let ((_site, path), elsewhere) = (site(), tempfile::tempdir().unwrap());
    for (container, files) in [(Container::Json, 1), (Container::Yaml, 3)] {
        let copy = elsewhere.path().join(container.file_name("welcome"));
        write(open(&path).document(), &copy, container, &CATALOG).unwrap();
        assert_eq!(labels(&open(&copy)), ["Shout"]);
        assert_eq!(elsewhere.path().read_dir().unwrap().count(), files);
    }
}

#[test]
fn another_file_of_the_same_name_is_neither_overwritten_nor_allowed_to_change_the_workflow() {
    let ((_site, path), elsewhere) = (site(), tempfile::tempdir().unwrap());
    put_type(elsewhere.path(), "shout", "Other");
    let (file, fresh, copy) = (open(&path), elsewhere.path().join("fresh.yml"), elsewhere.path().join("copy.yml"));
    write(file.document(), &fresh, Container::Yaml, &CATALOG).unwrap();
    file.write_copy(file.document(), &copy, &CATALOG).unwrap();
    assert_eq!((labels(&open(&fresh)), labels(&open(&copy))), (vec!["Shout"], vec!["Shout"]));
    assert!(fs::read_to_string(type_path(elsewhere.path(), "shout")).unwrap().contains("Other"));
}

#[test]
fn a_copy_is_byte_for_byte_and_brings_its_node_types() {
    let ((_site, path), elsewhere) = (site(), tempfile::tempdir().unwrap());
    let (file, copy) = (open(&path), elsewhere.path().join("copy.yml"));
    file.write_copy(file.document(), &copy, &CATALOG).unwrap();
    assert_eq!(fs::read(&copy).unwrap(), fs::read(&path).unwrap());
    assert_eq!(labels(&open(&copy)), ["Shout"]);
}

#[test]
fn an_id_cannot_steer_where_a_file_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let id = "x/../../escaped";
    let json = json!({"nodes": [{"data": {"metadata": {"node_type_id": id}}}], "metadata": {"runnel": {"nodeTypes": [{"id": id, "label": "Odd"}]}}});
    let path = folder.path().join("odd.yml");
    write(read(json.to_string()).document(), &path, Container::Yaml, &CATALOG).unwrap();
    assert_eq!((folder.path().read_dir().unwrap().count(), labels(&open(&path))), (1, vec!["Odd"]));
}
