use crate::support::prelude::*;

pub const PROCESSOR: &str = "flowdrop_trigger:trigger";

/// The parts of a site's events that have ports of their own.
const PARTS: [(&str, &str); 6] = [
    ("cron", "Schedule"),
    ("user", "User"),
    ("form", "Form"),
    ("form_id", "Form id"),
    ("form_state", "Form state"),
    ("form_values", "Form values"),
];

pub struct Trigger;

impl Processor for Trigger {
    fn spec(&self) -> ProcessorSpec {
        let part = |(key, title)| (key, json!(schema::any(title, "That part of the event, if it has one.").hidden()));
        let variant = schema::text("Variant", "How the node is drawn.").default("start");
        super::spec(PROCESSOR, json!({"variant": variant}), PARTS.into_iter().map(part).collect())
    }

    fn node_type(&self) -> NodeType {
        let description = "FlowDrop's trigger, whose event is set in a file beside the workflow.";
        NodeType::seed("trigger", "Imported Trigger", &self.spec()).listed("triggers", "mdi:flash-outline", description)
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            let event = super::event(params, host);
            let parts = PARTS.iter().fold(Outputs::new(), |outputs, (key, _)| outputs.with(key, event[key].clone()));
            Ok(parts.with_shared("data", event))
        })
    }
}
