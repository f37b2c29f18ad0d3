use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use runnel_testkit::Flow;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder to work in, with the data folder inside it.
pub struct Machine(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub exit: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        self.out.parse().unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

impl Machine {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// A machine with this workflow in `w.flow.json`.
    pub fn with(flow: &Flow) -> Self {
        let machine = Self::new();
        machine.write("w.flow.json", format!("{:#}", flow.json()));
        machine
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(Path::new(env!("CARGO_BIN_EXE_runnel")));
        command.args(args).current_dir(self.0.path()).env("RUNNEL_HOME", self.path("home")).stdin(Stdio::null());
        command
    }

    pub fn runnel(&self, args: &[&str]) -> Ran {
        let output = self.command(args).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { exit: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Runs `w.flow.json` for its JSON.
    pub fn run(&self, options: &[&str]) -> Ran {
        self.runnel(&[&["run", "w.flow.json", "--json"], options].concat())
    }

    pub fn show(&self, result: &Value) -> Value {
        self.runnel(&["runs", "show", result["run_id"].as_str().unwrap(), "--json"]).json()
    }

    pub fn runs(&self) -> Vec<Value> {
        self.runnel(&["runs", "--json"]).json().as_array().unwrap().clone()
    }
}

/// Takes `text` and gives it back as `said`.
pub fn echo() -> Flow {
    Flow::new()
        .node("in", "chat_input", json!({}))
        .node("out", "chat_output", json!({}))
        .wire("in:message", "out:message")
        .declare("inputs", "text", "in:message", json!({"required": true}))
        .output("said", "out:message")
}

pub fn fetch(url: &str, mut config: Value) -> Flow {
    config["url"] = json!(url);
    Flow::new().node("get", "http_request", config).output("body", "get:body")
}

pub fn grant(server: &runnel_testkit::MockServer) -> String {
    format!("net:{}", server.address())
}
