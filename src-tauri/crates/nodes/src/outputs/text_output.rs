use runnel_model::value;

use crate::support::prelude::*;
use crate::support::values::{integer, shared_text};

pub struct TextOutput;

impl Processor for TextOutput {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "text": schema::any("Text", "What to show. Anything but text is written as JSON."),
            "format": schema::one_of("Format", "What the text is written in.", &["plain", "markdown", "html"]),
            "maxLength": schema::integer("Longest length", "A longer text is cut here and ends in three dots. 0 never cuts.")
                .at_least(0)
                .default(1000),
        });
        let outputs = json!({
            "text": schema::text("Text", "The text as shown."),
            "length": schema::number("Length", "The number of characters shown."),
        });
        stock_spec("text_output", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("text_output", "Text Output", &self.spec())
            .listed("outputs", "mdi:text-box-outline", "Shows any value as text, and passes that text on.")
            .tagged(&["result", "print", "display"])
            .connectable(&["text"])
            .configurable(&["format", "maxLength"])
            // A result that is cut without the author's asking is a nasty surprise.
            .with_default("maxLength", json!(0))
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let mut text = shared_text(params, "text");
            let limit = integer(params.get("maxLength")).filter(|limit| *limit > 0);
            if let Some((end, _)) = limit.and_then(|limit| value::text(&text).char_indices().nth(limit as usize)) {
                text = json!(format!("{}...", &value::text(&text)[..end])).into();
            }
            let length = value::text(&text).chars().count();
            Ok(Outputs::new().with_shared("text", text).with("length", length))
        })
    }
}
