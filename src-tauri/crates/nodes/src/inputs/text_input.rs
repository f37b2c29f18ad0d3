use crate::support::prelude::*;
use crate::support::values::shared_text;

pub struct TextInput;

impl Processor for TextInput {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "data": schema::any("Input", "Takes the place of the fixed text. Anything but text is written as JSON."),
            "defaultValue": schema::text("Text", "Used when nothing arrives on the input.").format("multiline"),
        });
        stock_spec(
            "text_input",
            parameters,
            json!({"text": schema::text("Text", "The input, or else the fixed text.")}),
        )
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("text_input", "Text Input", &self.spec())
            .listed("inputs", "mdi:form-textbox", "A fixed text, which a wire or the run's input can replace.")
            .tagged(&["start", "constant", "value"])
            .connectable(&["data"])
            .configurable(&["defaultValue"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let source = if params.get("data").is_null() { "defaultValue" } else { "data" };
            Ok(Outputs::new().with_shared("text", shared_text(params, source)))
        })
    }
}
