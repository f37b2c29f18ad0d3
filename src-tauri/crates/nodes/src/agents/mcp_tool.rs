use std::time::Duration;

use runnel_model::value::entries;
use runnel_model::{Effect, Policy};

use crate::support::prelude::*;
use crate::support::values::integer;

pub const PROCESSOR: &str = "runnel:mcp_tool";
pub const SERVER: &str = "server";
pub const TOOL_NAME: &str = "tool_name";
pub const ARGUMENTS: &str = "arguments";

pub struct McpTool;

impl Processor for McpTool {
    fn spec(&self) -> ProcessorSpec {
        let name = "The tool to call. For a model, several can be listed with commas, and none offers all that the server has.";
        let parameters = json!({
            SERVER: schema::text("Server", "One of the MCP servers that you have set up under Models.").with("x-widget", "toolServer"),
            TOOL_NAME: schema::text("Tool", name),
            ARGUMENTS: schema::object("Arguments", "As the tool's own schema describes them.").format("json"),
            "timeout": schema::integer("Timeout", "In seconds.").default(300).at_least(1).at_most(86_400).advanced(),
        });
        let outputs = json!({
            "result": schema::text("Result", "The tool's text."),
            "data": schema::any("Data", "Its structured content, if it has any."),
        });
        ProcessorSpec::new(PROCESSOR, parameters, outputs).with_effect(Effect::External)
    }

    fn node_type(&self) -> NodeType {
        let mut node_type = NodeType::seed("mcp_tool", "MCP Tools", &self.spec())
            .listed(
                super::CATEGORY,
                "mdi:connection",
                "Calls a tool of an MCP server, or offers that server's tools to a model.",
            )
            .tagged(&["ai", "model context protocol", "server"])
            .connectable(&[TOOL_NAME, ARGUMENTS])
            .configurable(&[SERVER, TOOL_NAME, ARGUMENTS, "timeout"])
            .required(&[SERVER])
            .with_policy(Policy::Ask)
            .offered_as_tool();
        node_type.reserved_port_exposure.insert("tool".to_owned(), true);
        node_type
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::Async(Box::new(|params, host| Box::pin(run(params, host))))
    }
}

async fn run(params: &Params, host: &dyn Host) -> Result<Outputs, NodeError> {
    let (tool, seconds) = (params.text(TOOL_NAME).trim(), integer(params.get("timeout")).unwrap_or(300).max(1));
    if tool.is_empty() {
        return Err(NodeError::new("Name the tool to call, or wire this node to a model's tools."));
    }
    let call = host.agency()?.call_server(params.text(SERVER), tool, entries(params.get(ARGUMENTS)).clone());
    let late =
        |_| NodeError::new(format!("The tool {tool} did not answer within {seconds} s.")).with_code("TOOL_TIMED_OUT");
    let output = tokio::time::timeout(Duration::from_secs(seconds as u64), call).await.map_err(late)??;
    if output.is_error {
        return Err(NodeError::new(format!("The tool {tool} failed: {}", output.text)).with_code("TOOL_FAILED"));
    }
    let is_too_deep = runnel_model::value::is_deeper_than(&output.data, runnel_model::value::MAX_DEPTH);
    Ok(Outputs::new().with("result", output.text).with("data", if is_too_deep { Value::Null } else { output.data }))
}
