use base64::Engine;
use runnel_connectors::files::Use;
use runnel_model::Policy;
use runnel_model::value::kind;

use super::{IfExists, Place};
use crate::support::blocking::unblock;
use crate::support::prelude::*;
use crate::support::values::to_text;

pub struct WriteFile;

type Spelling = fn(&Value) -> Result<Vec<u8>, NodeError>;

const SPELLING: Choice<Spelling> = Choice {
    key: "format",
    options: &[
        ("text", |content| Ok(to_text(content).into_owned().into())),
        ("lines", |content| Ok(each(content).flat_map(|item| format!("{}\n", to_text(item)).into_bytes()).collect())),
        ("json", |content| Ok(format!("{content:#}\n").into())),
        ("json_lines", |content| Ok(each(content).flat_map(|item| format!("{item}\n").into_bytes()).collect())),
        ("base64", from_base64),
    ],
};

const IF_EXISTS: Choice<IfExists> = Choice {
    key: "if_exists",
    options: &[
        ("replace", IfExists::Replace),
        ("keep_both", IfExists::KeepBoth),
        ("append", IfExists::Append),
        ("fail", IfExists::Fail),
    ],
};

impl Processor for WriteFile {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "content": schema::any("Content", "What to write.").format("multiline"),
            "path": super::path_property("File", "Folders that it needs are made.", "new_file", &[Use::Write]),
            "folder": super::folder_property(),
            "format": SPELLING.property("Write as", "Text in UTF-8, a line an item, data, data a line, or the bytes that base64 spells."),
            "if_exists": IF_EXISTS.property("If it exists", "To keep both, the new file gets a number."),
        });
        super::spec("write_file", parameters, json!({"path": super::path_output()}))
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("write_file", "Write File", &self.spec())
            .listed("files", "mdi:file-document-edit-outline", "Writes a text or JSON file, whole or not at all.")
            .tagged(&["save", "export", "json", "text", "append"])
            .connectable(&["content", "path", "folder"])
            .configurable(&["content", "path", "folder", "format", "if_exists"])
            .required(&["content", "path"])
            .with_policy(Policy::Skip)
            .offered_as_tool()
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::Async(Box::new(|params, host| {
            let (place, params) = (Place::of(params, &["folder", "path"], host), params.clone());
            Box::pin(unblock(move || {
                let bytes = SPELLING.read(&params)?(params.get("content"))?;
                let path = super::write_whole(&place, IF_EXISTS.read(&params)?, &bytes)?;
                Ok(Outputs::new().with("path", super::shown(&path)))
            }))
        }))
    }

    fn is_repeatable(&self, params: &Params) -> bool {
        IF_EXISTS.read(params) == Ok(IfExists::Replace)
    }
}

/// Anything but a list counts as a list of one.
fn each(content: &Value) -> impl Iterator<Item = &Value> {
    content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice).iter()
}

fn from_base64(content: &Value) -> Result<Vec<u8>, NodeError> {
    let text =
        content.as_str().ok_or_else(|| NodeError::new(format!("The content is {}, not base64.", kind(content))))?;
    let unbroken: String = text.split_whitespace().collect();
    let decoded = base64::engine::general_purpose::STANDARD.decode(unbroken);
    decoded.map_err(|error| NodeError::new(format!("The content is not base64: {error}")))
}
