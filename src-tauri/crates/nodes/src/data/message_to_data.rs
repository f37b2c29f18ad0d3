use runnel_model::LogLevel;
use runnel_model::value::{entries, text};
use serde_json::Map;

use super::{delimited, xml};
use crate::support::allowance::Allowance;
use crate::support::prelude::*;

pub struct MessageToData;

/// `Ok(Err(cause))` is a text that is not in the format, which does not fail the node.
type Reader = fn(&str) -> Result<Result<Value, String>, NodeError>;

const FORMAT: Choice<Reader> = Choice {
    key: "format",
    options: &[
        ("json", |message| {
            Allowance::new().json(message).map(|()| message.parse::<Value>().map_err(|error| error.to_string()))
        }),
        ("csv", delimited::read),
        ("xml", |message| Ok(xml::read(message))),
        ("yaml", |message| Ok(runnel_formats::text::parse_yaml(message).map_err(|error| error.to_string()))),
        ("key_value", |message| Ok(key_values(message))),
    ],
};

impl Processor for MessageToData {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "message": schema::text("Text", "The text to read.").format("multiline"),
            "format": FORMAT.property(
                "Format",
                "`csv` needs a header row, may use commas, semicolons or tabs, and gives a list of records of texts. \
                 `xml` gives what is inside the root, with attributes as `@name`. `key_value` is lines of `key=value`.",
            ),
            "extractFields": schema::list("Keep only", "The top-level fields to keep, of each record in a list. None means all.")
                .items(json!({"type": "string"}))
                .default(json!([])),
        });
        let outputs = json!({
            "data": schema::any("Data", "What was read. It is empty if the text is not in the format."),
            "success": schema::boolean("Success", "False if the text is not in the format. The node does not fail then."),
            "extracted_fields": schema::list("Fields", "The names of the data's fields, or of its first record's."),
            "format": schema::echo("string", "Format"),
            "original_message": schema::text("Text", "The text, passed on.").hidden(),
        });
        stock_spec("message_to_data", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("message_to_data", "Text to Data", &self.spec())
            .listed("data", "mdi:file-tree-outline", "Reads JSON, CSV, XML, YAML or key=value lines as data.")
            .tagged(&["message to data", "parse", "csv", "xml", "yaml", "rss"])
            .connectable(&["message"])
            .configurable(&["message", "format", "extractFields"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(run)
    }
}

fn run(params: &Params, host: &dyn Host) -> Result<Outputs, NodeError> {
    let read = FORMAT.read(params)?(params.text("message").trim_start_matches('\u{feff}'))?;
    let (success, format) = (read.is_ok(), params.text("format"));
    let mut data = read.unwrap_or_else(|cause| {
        host.log(LogLevel::Warning, &format!("The text cannot be read as {format}: {cause}"));
        if format == "csv" { json!([]) } else { json!({}) }
    });

    let wanted: Vec<&str> = params.list("extractFields").iter().map(text).collect();
    let records = match &mut data {
        Value::Array(records) => records.as_mut_slice(),
        lone => std::slice::from_mut(lone),
    };
    for record in records.iter_mut().filter(|_| !wanted.is_empty()).filter_map(Value::as_object_mut) {
        record.retain(|name, _| wanted.contains(&name.as_str()));
    }
    let fields: Value = records.first().into_iter().flat_map(|first| entries(first).keys().cloned()).collect();
    Ok(Outputs::new()
        .with("data", data)
        .with("success", success)
        .with("extracted_fields", fields)
        .passing_on(params, &["format"])
        .with_shared("original_message", params.shared("message")))
}

/// Comments and other lines are passed over.
fn key_values(message: &str) -> Result<Value, String> {
    let lines = message.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    let pairs = lines.filter_map(|line| line.split_once('=')).filter(|(key, _)| !key.is_empty());
    let data: Map<_, _> = pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().into())).collect();
    if data.is_empty() && !message.trim().is_empty() {
        Err("no line has a key and a `=`".to_owned())
    } else {
        Ok(data.into())
    }
}
