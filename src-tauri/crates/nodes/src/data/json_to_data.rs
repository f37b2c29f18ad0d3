use runnel_model::LogLevel;

use crate::support::allowance::Allowance;
use crate::support::prelude::*;

pub struct JsonToData;

const TOLERANT: Choice<bool> = Choice { key: "parse_mode", options: &[("strict", false), ("tolerant", true)] };

impl Processor for JsonToData {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "json": schema::text("JSON", "The text to read.").format("multiline"),
            "parse_mode": TOLERANT.property(
                "Mode",
                "`tolerant` also reads the first fenced code block inside other text, as a model often answers.",
            ),
        });
        let outputs = json!({
            "data": schema::any("Data", "What the text spells, or null if it is not JSON."),
            "success": schema::boolean("Success", "False if the text is not JSON. The node does not fail then."),
            "parse_source": schema::text("Source", "Where the JSON was: `raw`, `fenced` or `none`.").hidden(),
        });
        stock_spec("json_to_data", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("json_to_data", "JSON to Data", &self.spec())
            .listed("data", "mdi:code-json", "Reads JSON text as data.")
            .tagged(&["parse", "decode"])
            .connectable(&["json"])
            .configurable(&["json", "parse_mode"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, host| {
            let (text, tolerant) = (params.text("json").trim_start_matches('\u{feff}'), TOLERANT.read(params)?);
            Allowance::new().json(text)?;
            let parsed = match (serde_json::from_str(text), text.split_once("```").filter(|_| tolerant)) {
                (Err(_), Some((_, block))) => fenced(block).map(|data| (data, "fenced")),
                (whole, _) => whole.map(|data| (data, "raw")).map_err(|error| error.to_string()),
            };
            let (data, source) = parsed.unwrap_or_else(|cause| {
                host.log(LogLevel::Warning, &format!("The text is not JSON: {cause}."));
                (Value::Null, "none")
            });
            Ok(Outputs::new().with("data", data).with("success", source != "none").with("parse_source", source))
        })
    }
}

/// Reads one value and only then looks for the closing fence, because a text inside the JSON may hold a fence too.
fn fenced(after_opening: &str) -> Result<Value, String> {
    let block = after_opening.trim_start_matches('`').trim_start_matches(' ');
    let language = block.starts_with(|c: char| c.is_ascii_alphabetic());
    let block = block.trim_start_matches(|c: char| language && c.is_ascii_alphanumeric());
    let mut values = serde_json::Deserializer::from_str(block).into_iter::<Value>();
    let value =
        values.next().ok_or("its code block is empty")?.map_err(|error| format!("{error} of its code block"))?;
    match block[values.byte_offset()..].trim_start() {
        rest if rest.is_empty() || rest.starts_with("```") => Ok(value),
        _ => Err("its code block holds more than one value".to_owned()),
    }
}
