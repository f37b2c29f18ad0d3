//! The nodes that read or write a data format.

use runnel_model::LogLevel;
use serde_json::{Value, json};

use crate::harness::*;

fn read(format: &str, message: &str) -> Value {
    run("message_to_data", json!({"format": format, "message": message}))["data"].take()
}

#[test]
fn json_survives_a_round_trip_with_its_order_and_long_ids() {
    let text = r#"{"z":1234567890123456789,"a":["é/",0.1,null]}"#;
    let data = run("json_to_data", json!({"json": format!("\u{feff}{text}")}))["data"].take();
    assert_eq!(run("data_to_json", json!({"data": data}))["json"], text);
    assert_eq!(run("data_to_json", json!({"data": [1], "pretty": true}))["json"], "[\n  1\n]");
}

#[test]
fn only_tolerant_mode_reads_a_fenced_block() {
    for answer in ["Sure:\n```json\n{\"a\": \"```\"}\n```\nand ```[2]```", "```{\"a\": \"```\"}```"] {
        let tolerant = run("json_to_data", json!({"json": answer, "parse_mode": "tolerant"}));
        assert_eq!(tolerant, json!({"data": {"a": "```"}, "success": true, "parse_source": "fenced"}));
        assert_eq!(run("json_to_data", json!({"json": answer}))["success"], false);
    }
    assert_eq!(run("json_to_data", json!({"json": "```\n1 apple\n```", "parse_mode": "tolerant"}))["success"], false);
}

#[test]
fn bad_json_is_no_failure_but_the_log_says_where_it_is() {
    let host = TestHost::default();
    let out = try_on(&host, "json_to_data", json!({"json": "{\n  \"a\": oops}"})).unwrap();
    assert_eq!(out, json!({"data": null, "success": false, "parse_source": "none"}));
    let logged = (LogLevel::Warning, "The text is not JSON: expected value at line 2 column 8.".to_owned());
    assert_eq!(*host.log.lock().unwrap(), [logged]);
    assert_eq!(run("json_to_data", json!({"json": "null"}))["success"], true);
}

#[test]
fn csv_is_read_as_spreadsheets_write_it() {
    let records = json!([{"id": "007", "a,b": "1,5"}, {"id": "two\nlines \"q\"", "a,b": ""}]);
    assert_eq!(read("csv", "\u{feff}id;\"a,b\"\r\n007;1,5\r\n\r\n\"two\nlines \"\"q\"\"\"\r\n"), records);
    assert_eq!(read("csv", "a\t\ta\n1\t2\t3\t\n"), json!([{"a": "1", "column_2": "2", "a_2": "3"}]));
}

#[test]
fn xml_keeps_attributes_repeats_and_prefixes() {
    let feed = r#"<?xml version="1.0"?><!DOCTYPE feed><feed xmlns="urn:a" xmlns:m="urn:m" v="2">
        <item id="1">A &amp; <![CDATA[<b>]]></item><item/><m:item>C</m:item></feed>"#;
    assert_eq!(read("xml", feed), json!({"@v": "2", "item": [{"@id": "1", "#text": "A & <b>"}, ""], "m:item": "C"}));
}

#[test]
fn yaml_and_key_values_are_read_and_fields_can_be_picked() {
    assert_eq!(read("yaml", "a: [1, two]"), json!({"a": [1, "two"]}));
    assert_eq!(read("key_value", "# a=0\n a = 1 \nprose\nurl=x?y=z"), json!({"a": "1", "url": "x?y=z"}));
    let out = run("message_to_data", json!({"format": "csv", "message": "a,b\n1,2", "extractFields": ["b", "c"]}));
    assert_eq!((&out["data"], &out["extracted_fields"]), (&json!([{"b": "2"}]), &json!(["b"])));
}

#[test]
fn text_that_is_not_in_the_format_gives_an_empty_result_and_a_warning() {
    for (format, message, cause) in [
        ("json", "{", "EOF"),
        ("csv", "a\n1,2", "row 2 has 2 cells, but the header has 1"),
        ("xml", "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>", "entities"),
        ("xml", &("<a>".repeat(50_000) + &"</a>".repeat(50_000)), "nested"),
        ("yaml", "a: [", "yaml"),
        ("key_value", "prose", "no line"),
    ] {
        let host = TestHost::default();
        let out = try_on(&host, "message_to_data", json!({"format": format, "message": message})).unwrap();
        assert!(out["success"] == false && [json!({}), json!([])].contains(&out["data"]), "{format}");
        assert!(host.log.lock().unwrap()[0].1.contains(cause), "{format}");
    }
}
