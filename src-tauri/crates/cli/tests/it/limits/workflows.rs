use super::*;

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
fn what_a_run_starts_from() {
    let machine = Machine::with(&crate::support::echo());
    machine.write("deep.json", "[".repeat(4_000_000));
    for option in ["--inputs", "--answers", "--snapshot"] {
        refuses(&machine, &["run", "w.flow.json", option, "/dev/zero"], "8 MiB");
        refuses(&machine, &["run", "w.flow.json", option, "deep.json"], "63");
    }
    std::fs::File::create(machine.path("w.huge.test.json")).unwrap().set_len(64 << 30).unwrap();
    refuses(&machine, &["test", "w.huge.test.json"], "64 MiB");
}
