use runnel_model::Role;

use crate::support::prelude::*;

pub struct Note;

impl Processor for Note {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "content": schema::text("Text", "What the note says, in Markdown.").format("markdown").default(""),
            "noteType": schema::one_of("Kind", "Sets the note's colour.", &["info", "warning", "success", "error", "note"]),
        });
        stock_spec("note", parameters, json!({})).with_role(Role::NonExecutable)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("note", "Note", &self.spec())
            .listed("helpers", "mdi:note-text-outline", "A remark on the canvas. It never runs.")
            .tagged(&["comment", "sticky", "documentation"])
            .drawn_as("note")
            .configurable(&["content", "noteType"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|_, _| Ok(Outputs::new()))
    }
}
