use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::harness::*;

fn said(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}

fn calling(id: &str) -> Value {
    json!({"role": "assistant", "content": "", "tool_calls": [{"name": "t", "args": {}, "tool_call_id": id}]})
}

fn result(id: &str, content: &str) -> Value {
    json!({"role": "tool", "content": content, "tool_call_id": id})
}

fn normalize(messages: Value) -> (Value, Value) {
    let mut outputs = run("conversation_normalize", json!({"messages": messages}));
    (outputs["messages"].take(), outputs["dropped"].take())
}

#[test]
fn rule_mem_4_inputs_are_joined_in_declared_order_and_an_empty_one_adds_nothing() {
    let given = json!({"z": [said("user", "a"), said("user", "b")], "none": null, "blank": {}, "a": said("user", "c")});
    assert_eq!(run("message_assemble", given)["messages"], json!(["a", "b", "c"].map(|content| said("user", content))));
}

#[test]
fn rule_mem_5_messages_are_coerced_hoisted_and_paired() {
    let interrupted = result("c1", "Tool call was interrupted; no result.");
    assert_eq!(
        normalize(json!([result("c1", "early"), calling("c1")])),
        (json!([calling("c1"), interrupted]), json!(1))
    );
    assert_eq!(normalize(json!([calling("0"), result("0", "x")])), (json!([]), json!(3)));
    let stored = json!({"role": "tool", "content": {"a": 1}, "metadata": {"tool_call_id": "c1"}});
    let messy = json!(["bare", {"content": "no role"}, calling("c1"), said("system", "1"), stored, result("c1", "twice"), calling("c1"), said("system", "2")]);
    assert_eq!(
        normalize(messy),
        (json!([said("system", "1"), said("system", "2"), calling("c1"), result("c1", "{\"a\":1}")]), json!(5))
    );
}

#[test]
fn rule_mem_16_text_becomes_one_flat_message_or_none() {
    let message = |given| run("text_to_message", given)["message"].take();
    assert_eq!(message(json!({"text": "hello", "role": "operator", "tool_call_id": "c1"})), said("user", "hello"));
    assert_eq!(message(json!({"text": [1], "role": "tool", "tool_call_id": " c1 "})), result("c1", "[1]"));
    assert_eq!(message(json!({"text": 0, "role": "tool", "tool_call_id": " "})), said("tool", "0"));
    assert_eq!(
        run("text_to_message", json!({"text": "", "role": "tool", "tool_call_id": "c1"})),
        json!({"messages": [], "message": {}})
    );
    assert_eq!(
        run("text_to_message", json!({"text": "a", "role": "system"}))["messages"],
        json!([said("system", "a")])
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_list_comes_out_paired_and_then_stays_as_it_is(picks in proptest::collection::vec((0..4, 0..4), 0..12)) {
        let message = |(kind, id): &(i32, i32)| [said("user", "u"), said("system", "s"), calling(&id.to_string()), result(&id.to_string(), "r")][*kind as usize].clone();
        let (once, _) = normalize(picks.iter().map(message).collect());
        prop_assert_eq!(normalize(once.clone()), (once.clone(), json!(0)));
        for (place, message) in once.as_array().unwrap().iter().enumerate() {
            prop_assert_eq!(&message["tool_calls"][0]["tool_call_id"], &once[place + 1]["tool_call_id"]);
        }
    }
}
