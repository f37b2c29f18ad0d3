//! Each server must go on serving after a refusal.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;
use crate::serve::started;
use crate::support::{Background, HeldServer, echo};

/// As many values as fit in this many bytes, which is the most memory that they can ask for.
fn zeros(bytes: usize) -> String {
    format!("[{}0]", "0,".repeat(bytes / 2))
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

#[test]
fn bodies_sent_to_the_api() {
    let machine = Machine::new();
    let (_server, api) = started(machine.confined_command(CONFINED, &["serve", "--port", "0"]));
    for (body, code) in [(zeros(60 << 20), "BODY_TOO_LARGE"), (nested(4_000_000), "BODY_TOO_DEEP")] {
        assert_eq!(api.send("POST", "workflows", body).refusal().1, code);
    }
    assert!((400..500).contains(&api.send("POST", "workflows", zeros((8 << 20) - 4)).status));
    assert_eq!(api.post("workflows", echo().json()).data()["id"], "test");
}

#[test]
fn launches_through_the_api() {
    let (machine, held) = (Machine::new(), HeldServer::start());
    let (_server, api) = started(machine.confined_command(CONFINED, &["serve", "--port", "0"]));
    api.post("workflows", fetch(&held.server.url("/"), json!({"timeout": 3600})).json()).data();
    assert_eq!(machine.runnel(&["grants", "add", "test", &grant(&held.server)]).exit, 0);
    let refused = (0..600).map(|_| api.post("workflow/test/run", json!({}))).filter(|answer| answer.status == 429);
    assert_eq!((refused.count(), api.get("workflows").status), (100, 200));
}

struct Speaker(Background);

impl Speaker {
    fn to(machine: &Machine) -> Self {
        let mut command = machine.confined_command(CONFINED, &["mcp", "."]);
        let mut speaker = Self(Background(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()));
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "c", "version": "1"}});
        speaker.ask("initialize", &hello.to_string());
        speaker
    }

    fn send(&mut self, line: &str) {
        writeln!(self.0.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// With the id last, where the protocol's TypeScript library puts it.
    fn ask(&mut self, method: &str, params: &str) -> Value {
        self.send(&format!(r#"{{"method":"{method}","params":{params},"jsonrpc":"2.0","id":"last"}}"#));
        let line = BufReader::new(self.0.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let answer: Value = line.parse().unwrap();
        assert_eq!(answer["id"], "last");
        answer
    }

    fn call(&mut self, tool: &str, arguments: &str) -> Value {
        self.ask("tools/call", &format!(r#"{{"name":"{tool}","arguments":{arguments}}}"#))
    }
}

#[test]
fn messages_sent_to_the_mcp_server() {
    let machine = Machine::with(&echo());
    let mut speaker = Speaker::to(&machine);
    for value in [zeros(30 << 20), nested(200), nested(5_000_000)] {
        let answer = speaker.call("test", &format!(r#"{{"text":{value}}}"#));
        assert_eq!(answer["error"]["message"], "A message may have 8 MiB and be nested 100 levels deep.");
    }
    // Neither is a request, so neither is answered, and neither takes the next line with it.
    speaker.send(&"[".repeat(9 << 20));
    speaker.send(&format!(r#"{{"jsonrpc":"2.0","id":1,"result":{}}}"#, nested(200)));
    assert_eq!(
        speaker.call("test", &format!(r#"{{"unknown":{}}}"#, zeros((8 << 20) - 200)))["result"]["isError"],
        true
    );
    assert_eq!(speaker.call("test", r#"{"text":"a"}"#)["result"]["structuredContent"]["outputs"]["said"], "a");
}

#[test]
fn an_mcp_result_and_a_workrail_context() {
    let repeating = Flow::new().node("many", "repeat", json!({"value": "a".repeat(1000), "count": 30_000}));
    let machine = Machine::with(&repeating.output("all", "many:items"));
    let step = json!({"id": "one", "title": "One", "prompt": "Say."});
    let rail = json!({"id": "rail", "name": "Rail", "description": "D", "version": "1.0.0", "steps": [step]});
    let mut speaker = Speaker::to(machine.write("rail.json", rail.to_string()));

    let result = speaker.call("test", "{}")["result"]["structuredContent"].to_string();
    assert!(result.len() < 1000 && result.contains("completed") && result.contains(r#"["all"]"#), "{result:.1000}");
    let arguments = json!({"workflowId": "rail", "completedSteps": [], "context": {"a": "a".repeat(7 << 20)}});
    let refusal = speaker.call("workflow_next", &arguments.to_string()).to_string();
    assert!(refusal.contains("may have 256"), "{refusal:.1000}");
}
