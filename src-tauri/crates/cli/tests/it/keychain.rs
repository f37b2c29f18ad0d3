//! Against a real keychain daemon, on a bus of the test's own.

use std::io::Write;
use std::process::{Command, Stdio};

use runnel_testkit::{MockServer, Reply};
use serde_json::json;

use crate::support::{Background, Machine, eventually, fetch, grant};

const MARKER: &str = "marker-7f3a/9c+z";

/// It starts no service by itself.
const BUS: &str = r#"<busconfig><type>session</type><listen>ADDRESS</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"#;

fn start_keychain(machine: &Machine) -> [Background; 2] {
    let address = format!("unix:path={}", machine.path("bus").display());
    machine.write("bus.conf", BUS.replace("ADDRESS", &address)).write("keychain/password", "test");
    let start =
        |command: &mut Command| Background(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let bus = start(Command::new("dbus-daemon").arg("--nofork").arg("--config-file").arg(machine.path("bus.conf")));
    eventually(|| machine.path("bus").exists());
    let mut daemon = Command::new("gnome-keyring-daemon");
    daemon
        .args(["--foreground", "--unlock", "--components=secrets"])
        .env_clear()
        .env("DBUS_SESSION_BUS_ADDRESS", address);
    daemon.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, machine.path("keychain"))));
    let daemon = start(daemon.stdin(std::fs::File::open(machine.path("keychain/password")).unwrap()));
    eventually(|| machine.runnel(&["secrets"]).err.is_empty());
    [daemon, bus]
}

fn set(machine: &Machine, name: &str) -> String {
    let mut process =
        machine.command(&["secrets", "set", name]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    writeln!(process.stdin.take().unwrap(), "{MARKER}").unwrap();
    String::from_utf8(process.wait_with_output().unwrap().stderr).unwrap()
}

#[test]
fn a_secret_from_the_keychain_is_sent_and_then_found_nowhere() {
    let server = MockServer::start(|request| {
        Reply::json(&json!([request.target, request.header("x-key")])).header("X-Echo", MARKER)
    });
    let url = format!("{}/find?key=${{{{ secrets.api }}}}", server.origin());
    let machine = Machine::with(&fetch(&url, json!({"headers": {"X-Key": "${{ secrets.api }}"}})));
    let _keychain = start_keychain(&machine);
    assert_eq!(set(&machine, "api"), "");
    let run = || machine.run(&["--allow", &grant(&server), "--allow", "secret:api"]);

    let ran = run();
    let sent = &server.requests()[0];
    assert_eq!((sent.header("x-key"), sent.target.contains("marker-7f3a")), (Some(MARKER), true));
    let (result, listed) = (ran.json(), machine.runnel(&["secrets", "--json"]));
    assert_eq!(listed.json()[0]["source"], "keychain");
    machine.runnel(&["convert", "w.flow.json", "-o", "home/bundle.json", "--to", "bundle"]);
    let snapshot = machine.runnel(&["runs", "snapshot", crate::support::id(&result)]).out;
    let seen = [ran.out, ran.err, listed.out, snapshot, machine.show(&result).to_string(), machine.everything_stored()]
        .concat();
    assert!(seen.contains("/find?key=<secret>") && !seen.contains("7f3a"));

    machine.runnel(&["grants", "add", "w.flow.json", "secret:api"]);
    assert_eq!(machine.runnel(&["grants", "--json"]).json(), json!([{"workflow_id": "test", "grant": "secret:api"}]));
    assert_eq!(machine.runnel(&["secrets", "remove", "api"]).exit, 0);
    assert_eq!(machine.runnel(&["grants", "--json"]).json(), json!([]));
    assert_eq!(run().json()["error"]["code"], "SECRET_MISSING");
}

#[test]
fn with_no_keychain_the_variable_is_named() {
    let machine = Machine::new();
    let said = set(&machine, "my-key");
    assert!(said.contains("keychain cannot be used") && said.contains("RUNNEL_SECRET_MY_KEY"), "{said}");
    assert!(set(&machine, "a b").contains("letters, digits"));
}
