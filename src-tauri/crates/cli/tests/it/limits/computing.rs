use super::*;

#[track_caller]
fn template_is_refused(template: &str, cause: &str) {
    node_is_refused("prompt_template", json!({"template": template}), cause);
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
    for (path, cause) in
        [(".a".repeat(100_000), "4 KiB"), (format!("[?{}@.a{}]", "(".repeat(900), ")".repeat(900)), "6 levels")]
    {
        node_is_given(
            "data_extractor",
            json!({"path": format!("${path}"), "engine": "jsonpath"}),
            ("data", json!([])),
            cause,
        );
    }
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

    let rules = json!([{"column": "a", "pattern": "a|".repeat(4_000)}]);
    node_is_given("check_rows", json!({"rules": rules}), ("rows", json!([{"a": "a"}])), "500");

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
    node_is_refused("repeat", json!({"value": 1, "count": 1e15}), "1000000");

    node_is_given("html_to_markdown", json!({}), ("html", json!("<div>".repeat(500_000))), "200 levels");
}

/// That node fails on no text. It says why in its log.
#[test]
fn xml() {
    let text = "<a>".repeat(500_000) + &"</a>".repeat(500_000);
    let flow = Flow::new().node("read", "message_to_data", json!({"format": "xml", "message": text}));
    let machine = Machine::with(&flow.output("success", "read:success"));
    let result = completed(&machine, &[]);
    assert!(result["outputs"]["success"] == false && machine.show(&result).to_string().contains("60 levels"));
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
