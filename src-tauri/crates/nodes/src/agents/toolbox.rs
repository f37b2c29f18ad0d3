use runnel_model::ToolUse;

use crate::support::prelude::*;

pub struct Toolbox;

impl Processor for Toolbox {
    fn spec(&self) -> ProcessorSpec {
        let (gathered, offered) = (super::tools_port("The tools to gather."), super::tools_port("All of them."));
        stock_spec("toolbox", json!({"tool": gathered}), json!({"tool": offered})).with_tools(ToolUse::Forwards)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("flowdrop_node_processor_toolbox", "Toolbox", &self.spec())
            .listed(super::CATEGORY, "mdi:toolbox-outline", "Gathers tools, so that one wire offers them all.")
            .tagged(&["ai", "tools"])
            .connectable(&["tool"])
    }

    /// Its wires are followed when the workflow is compiled, so there is nothing left to do.
    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|_, _| Ok(Outputs::new()))
    }
}
