use runnel_testkit::{Flow, MockServer, Reply};
use serde_json::{Value, json};

use crate::support::{Machine, fetch, finish, grant, id};

const SECRET: &str = "s3cr3t/va lue+&\"";

fn with_secret(machine: &Machine, args: &[&str]) -> Value {
    let process =
        machine.command(args).env("RUNNEL_SECRET_API_KEY", SECRET).stdout(std::process::Stdio::piped()).spawn();
    finish(process.unwrap()).json()
}

fn sending(server: &MockServer, mut config: Value) -> Flow {
    config["headers"] = json!({"X-Key": "key ${{ secrets.api_key }}"});
    fetch(&server.origin(), config)
}

#[test]
fn a_secret_is_sent_and_no_spelling_of_it_comes_back_or_is_stored() {
    // As it is, percent-encoded, and as the base64 of `u:` and the secret.
    let echoes = [SECRET, "s3cr3t%2Fva%20lue%2B%26%22", "dTpzM2NyM3QvdmEgbHVlKyYi"];
    for status in [200, 401] {
        let server = MockServer::start(move |_| Reply { status, ..Reply::json(&json!(echoes)) });
        let machine = Machine::with(&sending(&server, json!({})).output("json", "get:json"));
        let result = with_secret(
            &machine,
            &["run", "w.flow.json", "--json", "--allow", &grant(&server), "--allow", "secret:api_key"],
        );
        assert_eq!(server.requests()[0].header("x-key"), Some(format!("key {SECRET}").as_str()));
        assert!(
            status != 200 || result["outputs"]["json"] == json!(["<secret>", "<secret>", "dTp<secret>"]),
            "{result}"
        );
        let stored = machine.everything_stored();
        assert!(stored.contains("<secret>") && !stored.contains("s3cr3t") && !stored.contains("M2NyM3Q"));
    }
}

#[test]
fn a_secret_needs_a_grant_and_a_value() {
    let server = MockServer::start(|_| Reply::new(200, ""));
    let machine = Machine::with(&sending(&server, json!({})));
    let paused = machine.run(&["--allow", &grant(&server)]).json();
    assert_eq!(paused["waiting"][0]["details"]["grant"], "secret:api_key");
    let failed = machine.resume(id(&paused), json!([true])).json();
    assert!(
        failed["error"]["message"].as_str().unwrap().contains("RUNNEL_SECRET_API_KEY") && server.requests().is_empty()
    );
}

#[test]
fn rule_rt_gate_12_a_setting_with_a_secret_is_masked_whole_and_wired_text_is_never_filled() {
    let server = MockServer::start(|_| Reply::new(200, ""));
    let flow = sending(&server, json!({"method": "POST", "requiresConfirmation": "require"})).input("body", "get:body");
    let (machine, reference) = (Machine::with(&flow), "${{ secrets.api_key }}");
    let body = format!("body={reference}");
    let paused = machine.run(&["--input", &body, "--allow", &grant(&server), "--allow", "secret:api_key"]).json();
    let action = &paused["waiting"][0]["action"];
    assert_eq!([&action["headers"], &action["body"], &action["method"]], ["<secret>", reference, "POST"]);
    with_secret(machine.write("yes.json", "[true]"), &["resume", id(&paused), "--answers", "yes.json", "--json"]);
    assert_eq!(server.requests()[0].body, reference.as_bytes());
}
