use runnel_expr::php::strip_tags;

use crate::support::prelude::*;

pub struct TextProcessor;

const OPERATION: Choice<fn(&str) -> String> = Choice {
    key: "operation",
    options: &[
        ("capitalize", capitalize),
        ("uppercase", str::to_uppercase),
        ("lowercase", str::to_lowercase),
        ("trim", |text| text.trim().to_owned()),
        ("strip_tags", strip_tags),
    ],
};

impl Processor for TextProcessor {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "text": schema::text("Text", "The text to change.").format("multiline"),
            "operation": OPERATION.property(
                "Operation",
                "`capitalize` starts each word with a capital and leaves the rest. `strip_tags` removes HTML tags.",
            ),
        });
        stock_spec("text_processor", parameters, json!({"text": schema::text("Text", "The changed text.")}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("text_processor", "Text Processor", &self.spec())
            .listed("text", "mdi:format-letter-case", "Changes a text's case, trims it or strips its tags.")
            .tagged(&["uppercase", "lowercase", "capitalize", "trim"])
            .connectable(&["text", "operation"])
            .configurable(&["operation"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| Ok(Outputs::new().with("text", OPERATION.read(params)?(params.text("text")))))
    }
}

fn capitalize(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        let mut letters = word.chars();
        out.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        out.push_str(letters.as_str());
    }
    out
}
