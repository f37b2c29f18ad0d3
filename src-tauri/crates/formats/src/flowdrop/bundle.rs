//! One JSON file with a workflow, the node types it uses and the workflows it calls (STORE-9).
//!
//! The specification fixes only `format`, `payload.publisher` and `payload.flow`; the other keys are ours.

use runnel_model::value::{entries, excerpt, items, text};
use runnel_model::{Catalog, Document};
use serde_json::{Value, json};

use super::{drupal, settle_lists};
use crate::text::Syntax;

pub const FORMAT: &str = "flowdrop.bundle/v1";

#[derive(Debug, Clone, PartialEq)]
pub struct Bundle {
    /// Whoever the file says made it. Nothing proves that.
    pub publisher: Option<String>,
    pub flow: Document,
    /// As written in node type files.
    pub node_types: Vec<Value>,
    pub sub_workflows: Vec<Document>,
    /// The processors that whoever imports it must have.
    pub processors: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EnvelopeError {
    #[error("The bundle's format is {0}, but Runnel reads \"{FORMAT}\".")]
    Format(String),
    #[error("The bundle holds no workflow under \"payload\" and \"flow\".")]
    NoFlow,
}

pub fn is_bundle(value: &Value) -> bool {
    entries(value).contains_key("format") && entries(value).contains_key("payload")
}

impl Bundle {
    pub fn from_json(value: &Value) -> Result<Self, EnvelopeError> {
        if value["format"] != FORMAT {
            return Err(EnvelopeError::Format(excerpt(&value["format"].to_string())));
        }
        let payload = &value["payload"];
        let workflow = |written: &Value| {
            let map = written.as_object()?.clone();
            let is_drupal = drupal::has_drupal_keys(written, Syntax::Json);
            let mut document = if is_drupal { drupal::to_document(map) } else { Document::from(map) };
            settle_lists(&mut document);
            Some(document)
        };
        Ok(Self {
            publisher: payload["publisher"].as_str().filter(|name| !name.trim().is_empty()).map(str::to_owned),
            flow: workflow(&payload["flow"]).ok_or(EnvelopeError::NoFlow)?,
            node_types: items(&payload["node_types"]).to_vec(),
            sub_workflows: items(&payload["workflows"]).iter().filter_map(workflow).collect(),
            processors: items(&payload["processors"]).iter().map(|id| text(id).to_owned()).collect(),
        })
    }

    pub fn render(&self, catalog: &Catalog) -> String {
        let spelled = |document| drupal::from_document(document, catalog);
        let payload = json!({
            "publisher": self.publisher,
            "processors": self.processors,
            "flow": spelled(&self.flow),
            "node_types": self.node_types,
            "workflows": self.sub_workflows.iter().map(spelled).collect::<Vec<_>>(),
        });
        Syntax::Json.render(&json!({"format": FORMAT, "payload": payload}))
    }
}
