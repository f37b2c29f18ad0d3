use crate::support::prelude::*;

pub const PROCESSOR: &str = "flowdrop_orchestration_connector:orchestration_trigger";
pub const EVENT_TYPE: &str = "orchestration.invoke";

const STRATEGY: Choice<()> =
    Choice { key: "strategy", options: &[("asynchronous", ()), ("synchronous_pipeline", ()), ("stategraph", ())] };

pub struct OnInvocation;

impl Processor for OnInvocation {
    fn spec(&self) -> ProcessorSpec {
        let published = "A JSON Schema that is shown to the calling platform. Nothing is checked against it.";
        let parameters = json!({
            "event_type": schema::text("Event", "What it waits for.").default(EVENT_TYPE),
            "variant": schema::text("Variant", "How the node is drawn.").default("start"),
            "payload_schema": schema::object("Payload", published).format("json"),
            "strategy": STRATEGY.property("Strategy", "With `asynchronous` the caller is answered at once, else when the run ends or pauses."),
        });
        let mut spec = super::spec(PROCESSOR, parameters, json!({}));
        // OCX-1.
        spec.outputs["properties"]["data"]["properties"] = json!({
            "source": schema::text("Source", "What invoked it."),
            "payload": schema::any("Payload", "The request's body."),
            "trigger_config_id": schema::text("Trigger", "The id of the service that was invoked."),
            "trigger_node_id": schema::text("Node", "The id of this node."),
        });
        spec
    }

    fn node_type(&self) -> NodeType {
        let description = "Offers the saved workflow as a service to an automation platform, once it is switched on.";
        NodeType::seed("orchestration_trigger", "On an Invocation", &self.spec())
            .listed("triggers", "mdi:webhook", description)
            .tagged(&["orchestration", "service", "api", "start"])
            .configurable(&["payload_schema", "strategy"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| Ok(Outputs::new().with_shared("data", super::event(params, host))))
    }
}
