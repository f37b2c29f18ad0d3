use std::borrow::Cow;

use runnel_expr::Engine;
use runnel_expr::path::Path;
use runnel_model::Shared;
use runnel_model::value::excerpt;

use crate::support::expression::failure;
use crate::support::prelude::*;

pub struct GetWorkflowData;

impl Processor for GetWorkflowData {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "path": schema::text("Path", "A property path or JSONPath into the starting data. Empty gives all of it."),
            "default_value": schema::any("Default", "Given when there is nothing at the path.").format("json"),
        });
        let outputs = json!({
            "data": schema::any("Data", "What is at the path, or else the default."),
            "exists": schema::boolean("Exists", "Whether the path leads to anything, even to null."),
            "initial_data": schema::object("Starting data", "All the data that the run started with."),
            "workflow_id": schema::text("Workflow", "The id of the workflow."),
            "execution_id": schema::text("Run", "The id of this run."),
            "pipeline_id": schema::text("Pipeline", "The id of this run, under FlowDrop's other name for it."),
            "path": schema::echo("string", "Path"),
        });
        stock_spec("get_workflow_data", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("get_workflow_data", "Run Data", &self.spec())
            .listed(
                "inputs",
                "mdi:database-import-outline",
                "Gives the data that the run started with, and the run's id.",
            )
            .tagged(&["get workflow data", "initial", "context"])
            .configurable(&["path", "default_value"])
    }

    fn prepare(&self, fixed: &Params) -> Executor {
        let path = Prepared::new(fixed, &["path"], |params| {
            Path::parse(Engine::JsonPath, params.text("path")).map_err(|error| path_failure(params, &error))
        });
        Executor::inline(move |params, host| {
            let run = host.run();
            let found =
                path.with(params, |path| path.find(&run.initial_data).map_err(|error| path_failure(params, &error)))?;
            let exists = found.is_some();
            let data = match found {
                Some(Cow::Borrowed(all)) if std::ptr::eq(all, &*run.initial_data) => run.initial_data.clone(),
                Some(part) => Shared::new(part.into_owned()),
                None => params.shared("default_value"),
            };
            Ok(Outputs::new()
                .with_shared("data", data)
                .with("exists", exists)
                .with_shared("initial_data", run.initial_data.clone())
                .with("workflow_id", run.workflow_id.as_str())
                .with("execution_id", run.run_id.as_str())
                .with("pipeline_id", run.run_id.as_str())
                .passing_on(params, &["path"]))
        })
    }
}

fn path_failure(params: &Params, error: &runnel_expr::Error) -> NodeError {
    failure(&format!("Path \"{}\"", excerpt(params.text("path"))), error)
}
