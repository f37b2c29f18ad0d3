//! What goes far past a limit of `docs/limits.md` is refused by name, in a process that has little memory and time.

use runnel_testkit::{Flow, MockServer, Reply};
use serde_json::{Value, json};

use crate::support::{Machine, fetch, grant};

/// 2 GiB of data, and enough seconds of the processor for a debug build.
const CONFINED: &str = "ulimit -d 2097152; ulimit -t 120; exec";

#[track_caller]
fn refuses(machine: &Machine, args: &[&str], cause: &str) {
    let ran = machine.confined(CONFINED, args);
    let said: String = ran.out.chars().take(2000).chain(ran.err.chars().take(2000)).collect();
    assert!([1, 2].contains(&ran.exit) && said.contains(cause), "{}: {said}", ran.exit);
}

#[track_caller]
fn file_is_refused(name: &str, text: &str, cause: &str) {
    refuses(Machine::new().write(name, text), &["validate", name, "--json"], cause);
}

#[track_caller]
fn run_is_refused(flow: &Flow, cause: &str) {
    refuses(&Machine::with(flow), &["run", "w.flow.json", "--json"], cause);
}

#[track_caller]
fn node_is_refused(node_type: &str, config: Value, cause: &str) {
    run_is_refused(&Flow::new().node("subject", node_type, config), cause);
}

#[track_caller]
fn node_is_given(node_type: &str, config: Value, (port, value): (&str, Value), cause: &str) {
    let machine =
        Machine::with(&Flow::new().node("subject", node_type, config).input(port, &format!("subject:{port}")));
    machine.write("inputs.json", json!({port: value}).to_string());
    refuses(&machine, &["run", "w.flow.json", "--json", "--inputs", "inputs.json"], cause);
}

#[track_caller]
fn template_is_refused(template: &str, cause: &str) {
    node_is_refused("prompt_template", json!({"template": template}), cause);
}

#[test]
fn files() {
    refuses(&Machine::new(), &["validate", "/dev/zero"], "8 MiB");
    file_is_refused("w.flow.json", &"[".repeat(4_000_000), "FILE_TOO_COMPLEX");
    file_is_refused("w.yml", &format!("a: {}", "[".repeat(4_000_000)), "FILE_TOO_COMPLEX");
    let doubling: String = (1..50).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    file_is_refused("w.yml", &format!("a0: &a0 x\n{doubling}"), "FILE_TOO_COMPLEX");
}

#[test]
fn graphs() {
    let node = |flow: Flow, n| flow.node(&format!("n{n}"), "text_output", json!({}));
    run_is_refused(&(0..5_000).fold(Flow::new(), node), "the limit is 500");
    run_is_refused(
        &(0..5_000).fold((0..2).fold(Flow::new(), node), |flow, _| flow.wire("n0:text", "n1:text")),
        "the limit is 1000",
    );
    let steps: Value = (0..50_000).map(|n| json!({"id": format!("step-{n}"), "title": "T", "prompt": "P"})).collect();
    file_is_refused("w.json", &json!({"id": "big", "name": "Big", "steps": steps}).to_string(), "at most 490");
    file_is_refused("t.md", &format!("## Task Definition\n{}", "## Step 1\n".repeat(50_000)), "at most 490");
}

#[test]
fn calls_and_rounds() {
    let calling = |id: u32, called: u32| {
        let node_type = format!("flowdrop_workflow_executor_flowdrop_workflow_w{called}");
        Flow::new().set("id", json!(format!("w{id}"))).node("call", &node_type, json!({}))
    };
    run_is_refused(&calling(0, 0), "would never end");
    let machine = Machine::with(&calling(0, 1));
    (1..200).for_each(|n| _ = machine.write(&format!("w{n}.flow.json"), calling(n, n + 1).json().to_string()));
    refuses(&machine, &["run", "w.flow.json", "--json"], "more than 32 deep");

    let back = json!({"ports": {"inputs": [{"id": "loop_back", "exposed": true}]}});
    let endless = Flow::new().node("head", "text_input", back).node("gate", "boolean_gateway", json!({}));
    run_is_refused(&endless.wire("head:trigger", "gate:trigger").wire("gate:False", "head:loop_back"), "100 rounds");
}

#[test]
fn expressions() {
    template_is_refused(&"a".repeat(2 << 20), "1 MiB");
    template_is_refused(&format!("{{{{ {}1 }}}}", "(".repeat(100_000)), "64 levels");
    template_is_refused(&format!("{{{{ 1{} }}}}", " + 1".repeat(100_000)), "256 operations");
    template_is_refused("{{ (1..9000000000000)|length }}", "1000000 items");
    template_is_refused("{% set s = 'a' %}{% for i in 1..99 %}{% set s = s ~ s %}{% endfor %}", "32 MiB");
    template_is_refused("{% set v = 1 %}{% for i in 1..99999 %}{% set v = [v] %}{% endfor %}", "127 levels");
    let path = format!("${}", "[0,0,0,0,0,0,0,0]".repeat(20));
    let nested = (0..20).fold(json!(1), |inner, _| json!([inner]));
    node_is_given("data_extractor", json!({"path": path, "engine": "jsonpath"}), ("data", nested), "too much work");
}

#[test]
fn a_templates_work() {
    template_is_refused(
        "{% set all = 1..99999 %}{% for a in all %}{% for b in all %}{% endfor %}{% endfor %}",
        "too much work",
    );
}

#[test]
fn patterns() {
    let (pattern, text) = (r"^(a+)+\1$", "a".repeat(60) + "!");
    template_is_refused(&format!(r"{{{{ '{text}' matches '/^(a+)+\\1$/' }}}}"), "too much work");
    let rules = json!([{"column": "a", "pattern": pattern}]);
    node_is_given("check_rows", json!({"rules": rules}), ("rows", json!([{"a": text}])), "too much work");

    let rules = json!([{"column": "a", "pattern": "a|".repeat(200_000)}]);
    node_is_given("check_rows", json!({"rules": rules}), ("rows", json!([{"a": "a"}])), "8 KiB");

    let rule = json!({"type": "regex", "pattern": pattern, "message": "No."});
    let step = json!({"id": "one", "title": "One", "prompt": "Say.", "validationCriteria": [rule]});
    let machine = Machine::new();
    machine.write("answers.json", json!([text]).to_string());
    machine.write(
        "w.json",
        json!({"id": "rail", "name": "Rail", "description": "D", "version": "1.0.0", "steps": [step]}).to_string(),
    );
    refuses(&machine, &["run", "w.json", "--answers", "answers.json"], "too much work");
}

#[test]
fn values() {
    node_is_refused("range", json!({"start": 0, "end": 1e15}), "1000000 is the most");
    node_is_refused("repeat", json!({"value": "a".repeat(100_000), "count": 1_000_000}), "512 MiB");
    node_is_given("html_to_markdown", json!({}), ("html", json!("<div>".repeat(500_000))), "200 levels");
}

#[test]
fn scripts() {
    let script = |code: &str, cause| node_is_refused("javascript", json!({"code": code, "timeout": 600}), cause);
    script("const all = []; for (;;) all.push(new Uint8Array(1 << 24));", "OUT_OF_MEMORY");
    script("const deeper = () => deeper() + 1; return deeper();", "call stack size");
    script("const round = {}; round.round = round; return round;", "nested too deep");
    for code in ["for (;;);", "return /^(a+)+$/.test('a'.repeat(60) + '!');"] {
        node_is_refused("javascript", json!({"code": code, "timeout": 1}), "TIMEOUT");
    }
}

#[test]
fn responses() {
    let server = MockServer::start(|request| match &*request.target {
        "/many" => Reply::new(200, format!("[{}0]", "0,".repeat(15 << 20))).header("content-type", "application/json"),
        "/large" => Reply::new(200, vec![b'a'; 40 << 20]),
        _ => Reply::new(302, "").header("location", "/again"),
    });
    for (path, cause) in [("/large", "RESPONSE_TOO_LARGE"), ("/many", "512 MiB"), ("/again", "TOO_MANY_REDIRECTS")] {
        let machine = Machine::with(&fetch(&server.url(path), json!({})));
        refuses(&machine, &["run", "w.flow.json", "--json", "--allow", &grant(&server)], cause);
    }
}

#[test]
fn what_is_read_from_files_and_commands() {
    let machine = Machine::with(&Flow::new().node("read", "read_file", json!({"path": "huge"})));
    std::fs::File::create(machine.path("huge")).unwrap().set_len(64 << 30).unwrap();
    refuses(&machine, &["run", "w.flow.json", "--json", "--allow", "read:."], "256 MiB");

    for (node_type, format, content, cause) in [
        ("read_file", "lines", "\n".repeat(16 << 20), "512 MiB"),
        ("read_file", "json", format!("[{}0]", "0,".repeat(30 << 20)), "512 MiB"),
        ("read_table", "", ",".repeat(50 << 20), "more than 100000 cells"),
    ] {
        let config =
            if format.is_empty() { json!({"path": "many"}) } else { json!({"path": "many", "format": format}) };
        let machine = Machine::with(&Flow::new().node("read", node_type, config));
        refuses(machine.write("many", content), &["run", "w.flow.json", "--json", "--allow", "read:."], cause);
    }

    let endless = "WITH RECURSIVE n(a) AS (SELECT zeroblob(1000000) UNION ALL SELECT a FROM n) SELECT hex(a) FROM n";
    let machine =
        Machine::with(&Flow::new().node("query", "sqlite_query", json!({"path": "empty.db", "sql": endless})));
    refuses(
        machine.write("empty.db", ""),
        &["run", "w.flow.json", "--json", "--allow", "read:.", "--allow", "write:."],
        "512 MiB",
    );

    let machine = Machine::with(&Flow::new().node("say", "run_command", json!({"program": "yes"})));
    refuses(
        machine.write("answers.json", "[true]"),
        &["run", "w.flow.json", "--json", "--answers", "answers.json"],
        "32 MiB",
    );
}
