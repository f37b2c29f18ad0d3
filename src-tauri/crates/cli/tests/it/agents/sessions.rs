use super::*;

#[test]
fn an_agent_remembers_its_session_and_no_other() {
    let model = ModelServer::start(|body| Says::Text(format!("I have {}", body["messages"].as_array().unwrap().len())));
    let machine = Machine::with(&agent(json!({}))).connected_to(&model);
    let first = machine.say("One", &[]);
    let replies = [
        machine.say("Two", &["--session", first["session"]["id"].as_str().unwrap()]),
        machine.say("Three", &[]),
        machine.say("Four", &["--session", "One"]),
        machine.say("Five", &["--session", "One"]),
    ];
    assert_eq!(each(&json!(replies), "/outputs/reply"), json!(["I have 3", "I have 1", "I have 1", "I have 3"]));
    assert_eq!(each(&model.bodies()[1]["messages"], "/content"), json!(["One", "I have 1", "Two"]));
}

#[test]
fn a_chat_input_gives_the_history_and_a_turn_with_no_outputs_prints_its_replies() {
    let flow = Flow::new().node("in", "chat_input", json!({})).node("json", "data_to_json", json!({})).node(
        "out",
        "chat_output",
        json!({}),
    );
    let machine = Machine::with(&flow.wire("in:history", "json:data").wire("json:json", "out:message"));
    let turn = |message| machine.runnel(&["run", "w.flow.json", "--session", "s", "--message", message]).out;
    assert_eq!(turn("Hi"), "[]\n");
    assert_eq!(
        turn("Again").parse::<Value>().unwrap(),
        json!([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "[]"}])
    );
}

#[test]
fn a_session_takes_one_turn_at_a_time_and_keeps_its_state_even_past_a_cancelled_one() {
    let flow = Flow::new().node("count", "state_storage", json!({"operation": "increment", "key": "turns"}));
    let flow = flow.node("ask", "confirmation", json!({"message": "?"})).wire("count:trigger", "ask:trigger");
    let machine = Machine::with(&flow.output("turns", "count:value"));
    let paused = machine.run(&["--session", "s"]).json();
    let busy = machine.run(&["--session", "s"]);
    assert!(busy.exit == 2 && busy.err.contains(id(&paused)) && machine.runs().len() == 1, "{busy:?}");
    machine.runnel(&["stop", id(&paused)]);
    let turns = |session| machine.run(&["--session", session]).json()["outputs"]["turns"].take();
    assert_eq!([turns("s"), turns("other")], [2, 1]);
}
