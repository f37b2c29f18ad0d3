use super::*;

fn buffer(mut config: Value) -> Machine {
    let ports = ["messages", "count", "appended", "appended_any"];
    config["ports"] = json!({"outputs": ports.map(|port| json!({"id": port, "exposed": true}))});
    let flow = Flow::new().node("buffer", "conversation_buffer", config).input("calls", "buffer:message");
    Machine::with(&ports.iter().fold(flow, |flow, port| flow.output(port, &format!("buffer:{port}"))))
}

fn append(machine: &Machine, messages: Value) -> Value {
    invoke(machine, messages, &["--session", "s"])["outputs"].take()
}

fn said(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}

fn calling(ids: &[&str]) -> Value {
    json!({"role": "assistant", "content": "", "tool_calls": ids.iter().map(|id| call(id, "t", json!({}))).collect::<Value>()})
}

fn result(id: &str, content: &str) -> Value {
    json!({"role": "tool", "content": content, "tool_call_id": id})
}

fn placeholder(id: &str) -> Value {
    json!({"role": "tool", "content": "Tool call was interrupted; no result.", "metadata": {"tool_call_id": id, "healed": true}})
}

#[test]
fn rule_mem_1_a_call_is_answered_once_whether_in_the_store_or_in_the_same_append() {
    let machine = buffer(json!({}));
    assert_eq!(append(&machine, json!([calling(&["c1"]), result("c1", "first"), result("c1", "second")]))["count"], 2);
    let outputs = append(&machine, json!([result("c1", "third"), said("tool", "no id")]));
    assert_eq!((each(&outputs["messages"], "/content"), &outputs["count"]), (json!(["", "first", "no id"]), &json!(3)));
}

#[test]
fn rule_mem_2_an_assistant_turn_is_dropped_only_if_all_its_calls_are_known() {
    let turns = json!([
        calling(&["a", "b"]),
        calling(&["b"]),
        calling(&["b", "c"]),
        said("assistant", "x"),
        said("assistant", "x")
    ]);
    assert_eq!(
        each(&append(&buffer(json!({})), turns)["messages"], "/metadata/tool_calls/1/tool_call_id"),
        json!(["b", "c", null, null])
    );
}

#[test]
fn rule_mem_3_only_a_user_turn_heals_and_next_to_the_call() {
    let machine = buffer(json!({}));
    assert_eq!(
        append(&machine, json!([calling(&["c1", "c2"]), said("assistant", "later"), said("tool", "x")]))["count"],
        3
    );
    let messages = &append(&machine, said("user", "again"))["messages"];
    assert_eq!(
        [&messages[1], &messages[2], &messages[3]["content"], &messages[5]["content"]],
        [&placeholder("c1"), &placeholder("c2"), &json!("later"), &json!("again")]
    );
}

#[test]
fn rule_mem_10_a_real_result_takes_a_placeholders_place_and_nothing_else_does() {
    let machine = buffer(json!({}));
    append(&machine, json!([calling(&["c1"]), said("user", "hm")]));
    let mut healed = placeholder("c1");
    healed["content"] = json!("another");
    assert_eq!(append(&machine, healed)["messages"][1], placeholder("c1"));
    let messages = &append(&machine, json!([result("c1", "late"), result("c1", "later")]))["messages"];
    assert_eq!(messages[1], json!({"role": "tool", "content": "late", "metadata": {"tool_call_id": "c1"}}));
}

#[test]
fn rule_mem_11_a_calls_id_is_read_in_either_spelling() {
    let flat = |call: Value| json!({"role": "assistant", "content": "", "metadata": {"tool_calls": [call]}});
    let turns = json!([
        flat(json!({"id": "a"})),
        calling(&["a"]),
        flat(json!({"id": "x", "tool_call_id": "b"})),
        said("user", "hm")
    ]);
    let messages = &append(&buffer(json!({})), turns)["messages"];
    assert_eq!([&messages[1], &messages[3]], [&placeholder("a"), &placeholder("b")]);
}

#[test]
fn rule_mem_12_appends_from_several_processes_at_once_lose_no_turn() {
    let machine = buffer(json!({"scope": "global"}));
    machine.runs();
    let started: Vec<_> =
        (0..8).map(|turn| machine.start(&["run", "w.flow.json", "--input", &format!("calls=turn {turn}")])).collect();
    assert!(started.into_iter().all(|process| crate::support::finish(process).exit == 0));
    assert_eq!(machine.run(&[]).json()["outputs"]["count"], 8);
}

#[test]
fn rule_mem_14_appended_counts_new_entries_not_the_change_in_size() {
    let machine = buffer(json!({"max_messages": 3}));
    let counts = |messages| {
        let outputs = append(&machine, messages);
        json!([outputs["count"], outputs["appended"], outputs["appended_any"]])
    };
    assert_eq!(counts(json!([calling(&["c1"]), said("user", "a")])), json!([3, 2, true]));
    assert_eq!(counts(json!([result("c1", "late"), calling(&["c1"]), said("user", "")])), json!([3, 0, false]));
    assert_eq!(counts(said("user", "b")), json!([3, 1, true]));
}

#[test]
fn an_append_that_a_crash_repeats_is_made_once() {
    let flow =
        Flow::new().node("buffer", "conversation_buffer", json!({"scope": "global"})).input("calls", "buffer:message");
    let machine = Machine::with(&flow.output("count", "buffer:count"));
    let first = invoke(&machine, said("user", "once"), &[]);
    // As if the process had died after the append, with nothing of it in the journal.
    machine.database().execute_batch("DELETE FROM journal_chunks; UPDATE runs SET status = 'running'").unwrap();
    assert_eq!(machine.resume(id(&first), json!([])).json()["outputs"]["count"], 1);
}
