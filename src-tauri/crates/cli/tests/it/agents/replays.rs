//! Agents' runs as workflow tests.

use super::*;
use crate::support::mirror;

#[test]
fn a_turn_replays_its_model_and_its_tools_and_notices_another_prompt() {
    let shop = mirror();
    let model = ModelServer::saying([
        Says::text("Hello"),
        Says::call("a", "post", json!({"body": "refund"})),
        Says::text("Settled"),
    ]);
    let flow = |instructions: &str| {
        let config = json!({"url": shop.origin(), "method": "POST", "requiresConfirmation": "require"});
        with_tool(agent(json!({"systemPrompt": instructions})), "agent", "post", "http_request", config)
    };
    let machine = Machine::with(&flow("Be kind")).connected_to(&model);
    // The second turn of a session, whose memory a replay does not have.
    machine.write("yes.json", "[true]").say("Hi", &["--session", "s"]);
    let test = machine.save_test(
        &machine.say("It never came", &["--session", "s", "--allow", &grant(&shop), "--answers", "yes.json"]),
    );
    assert_eq!(
        json!([test["message"], test["expect"]["said"], test["answers"][0]["in"]]),
        json!(["It never came", ["Settled"], "agent[0]"])
    );
    assert_eq!(each(&test["replies"], "/model_call"), json!([null, 0, 1]));
    machine.passes();

    let found = machine.differences(&flow("Be curt"));
    assert_eq!(json!([found[0]["node"], found[0]["changes"][0]["path"]]), json!(["agent", "messages[0].content"]));
    assert_eq!((model.requests().len(), shop.requests().len()), (3, 1));
}

#[test]
fn an_agent_with_an_mcp_server_is_replaced_whole_and_the_server_is_not_started() {
    let model = ModelServer::saying([Says::call("a", "count_up", json!({"by": 2})), Says::text("Done")]);
    let config = json!({"server": "counter", "requiresConfirmation": "waive"});
    let machine = Machine::with(&with_tool(agent(json!({})), "agent", "mcp", "mcp_tool", config)).connected_to(&model);
    machine.write("server.cjs", super::tool_servers::COUNTER).models(&["server", "counter", "node server.cjs"]);
    let result = machine.say("Count", &["--allow", "mcp:counter"]);
    machine.write("server.cjs", "require('node:fs').writeFileSync('started', '')");
    let test = machine.save_test(&result);
    assert_eq!(json!([each(&test["replies"], "/node"), test["expect"]["said"]]), json!([["agent"], ["Done"]]));
    machine.passes();
    assert!(!machine.path("started").exists());
}
