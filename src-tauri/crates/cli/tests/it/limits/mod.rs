//! What goes far past a limit of `docs/limits.md` is refused by name, in a process that has little memory and time.

mod computing;
mod models;
mod outside;
mod servers;
mod workflows;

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

/// For a limit that cuts something short, and lets the run go on.
#[track_caller]
fn completed(machine: &Machine, options: &[&str]) -> Value {
    let ran = machine.confined(CONFINED, &[&["run", "w.flow.json", "--json"], options].concat());
    assert_eq!(ran.exit, 0, "{ran:?}");
    ran.json()
}
