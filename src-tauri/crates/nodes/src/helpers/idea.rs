use runnel_model::Role;

use crate::support::prelude::*;

pub struct Idea;

impl Processor for Idea {
    fn spec(&self) -> ProcessorSpec {
        let port = |title, shown: bool| {
            schema::boolean(title, "Whether FlowDrop's editor draws this port.").default(shown).advanced()
        };
        let parameters = json!({
            "instanceTitle": schema::text("Title", "The idea in a few words."),
            "instanceDescription": schema::text("Description", "What this step should do, once it is built.").format("multiline"),
            "title": schema::text("Title", "The title, as FlowDrop 1.x stores it."),
            "description": schema::text("Description", "The description, as FlowDrop 1.x stores it.").format("multiline"),
            "color": schema::text("Colour", "Its colour in FlowDrop's editor.").default("#6366f1").advanced(),
            "icon": schema::text("Icon", "Its icon in FlowDrop's editor.").default("mdi:lightbulb-outline").advanced(),
            "enableLeftPort": port("Left port", true),
            "enableRightPort": port("Right port", true),
            "enableTopPort": port("Top port", false),
            "enableBottomPort": port("Bottom port", false),
        });
        stock_spec("idea", parameters, json!({})).with_role(Role::NonExecutable)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("idea", "Idea", &self.spec())
            .listed("helpers", "mdi:lightbulb-outline", "A box for sketching a step before building it. It never runs.")
            .tagged(&["draft", "plan", "todo"])
            .drawn_as("idea")
            .configurable(&["instanceTitle", "instanceDescription"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|_, _| Ok(Outputs::new()))
    }
}
