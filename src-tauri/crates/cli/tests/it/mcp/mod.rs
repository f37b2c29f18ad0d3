//! `runnel mcp`, through the protocol's official client library.

mod protocol;
mod trust;
mod workflows;
mod workrail;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rmcp::model::{CallToolRequestParams, CallToolResult, Tool};
use rmcp::service::{NotificationContext, RunningService};
use rmcp::transport::TokioChildProcess;
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use runnel_testkit::Flow;
use serde_json::{Value, json};

use crate::support::*;

/// Counts how often it is told that the tools have changed.
#[derive(Default)]
struct Listener(Arc<AtomicUsize>);

impl ClientHandler for Listener {
    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

struct Client {
    session: Option<RunningService<RoleClient, Listener>>,
    tokio: tokio::runtime::Runtime,
}

fn server(machine: &Machine, args: &[&str]) -> TokioChildProcess {
    let command = tokio::process::Command::from(machine.command(&[&["mcp"], args].concat()));
    TokioChildProcess::builder(command).stderr(std::fs::File::create(machine.path("log")).unwrap()).spawn().unwrap().0
}

fn request(tool: &str, arguments: &Value) -> CallToolRequestParams {
    CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments.as_object().unwrap().clone())
}

impl Client {
    fn of(machine: &Machine, args: &[&str]) -> Self {
        let tokio = tokio::runtime::Runtime::new().unwrap();
        let session = tokio.block_on(async { Listener::default().serve(server(machine, args)).await.unwrap() });
        Self { session: Some(session), tokio }
    }

    fn session(&self) -> &RunningService<RoleClient, Listener> {
        self.session.as_ref().unwrap()
    }

    fn tools(&self) -> Vec<Tool> {
        self.tokio.block_on(self.session().list_all_tools()).unwrap()
    }

    fn names(&self) -> Vec<String> {
        self.tools().into_iter().map(|tool| tool.name.into()).collect()
    }

    fn tool(&self, name: &str) -> Value {
        json!(self.tools().into_iter().find(|tool| tool.name == name).unwrap())
    }

    /// The JSON in the result's one text, and whether it is an error.
    fn attempt(&self, tool: &str, arguments: Value) -> (Value, bool) {
        let CallToolResult { content, is_error, structured_content, .. } =
            self.tokio.block_on(self.session().call_tool(request(tool, &arguments))).unwrap();
        assert_eq!(content.len(), 1);
        let said: Value = json!(content[0])["text"].as_str().unwrap().parse().unwrap();
        assert!(structured_content.is_none_or(|structured| structured == said));
        (said, is_error == Some(true))
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        let (said, is_error) = self.attempt(tool, arguments);
        assert!(!is_error, "{said}");
        said
    }

    #[track_caller]
    fn refused(&self, tool: &str, arguments: Value, cause: &str) {
        let (said, is_error) = self.attempt(tool, arguments);
        assert!(is_error && said["error"].to_string().contains(cause), "{said}");
    }

    fn look_up(&self, run: &Value) -> Value {
        self.call("runnel_get_run", json!({"run_id": id(run)}))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.session.take().into_iter().for_each(|session| _ = self.tokio.block_on(session.cancel()));
    }
}

/// A machine with this workflow, whose id is `test`, in the folder `flows`.
fn offering(flow: &Flow) -> Machine {
    let machine = Machine::new();
    machine.write("flows/test.flow.json", flow.json().to_string());
    machine
}

/// Puts a workflow in the library.
fn save(machine: &Machine, flow: &Flow) {
    machine.write("saved.flow.json", flow.json().to_string());
    assert_eq!(machine.runnel(&["convert", "saved.flow.json", "-o", "bundle.json", "--to", "bundle"]).exit, 0);
    let imported = machine.runnel(&["import", "bundle.json", "--trust"]);
    assert_eq!(imported.exit, 0, "{imported:?}");
}

fn delayed(seconds: u32) -> Flow {
    echo().node("wait", "delay", json!({"value": seconds}))
}
