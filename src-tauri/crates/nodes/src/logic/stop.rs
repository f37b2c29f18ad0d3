use runnel_model::Role;

use crate::support::prelude::*;

pub struct Stop;

impl Processor for Stop {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({"value": schema::any("Value", "What the run ends with.")});
        let outputs = json!({"value": schema::any("Value", "The same, for declaring as an output of the workflow.")});
        ProcessorSpec::new("runnel:stop", parameters, outputs).with_role(Role::Terminal)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("stop", "Stop", &self.spec())
            .listed(
                "logic",
                "mdi:stop-circle-outline",
                "Ends the run here, as a success. Nothing that has not started will.",
            )
            .tagged(&["end", "exit", "return"])
            .connectable(&["value"])
            .configurable(&["value"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            host.driver()?.stop_run();
            Ok(Outputs::new().passing_on(params, &["value"]))
        })
    }
}
