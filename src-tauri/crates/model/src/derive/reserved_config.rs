//! The settings that every node type gets without declaring them (SCH-20, SCH-21).

use serde_json::{Map, Value, json};

use crate::node_type::NodeType;
use crate::processor::{Effect, ProcessorSpec, Role};
use crate::reserved;

pub(super) fn inject(
    properties: &mut Map<String, Value>,
    defaults: &mut Map<String, Value>,
    node_type: &NodeType,
    processor: &ProcessorSpec,
) {
    if node_type.supported_visual_types.len() >= 2 {
        let property = json!({
            "type": "string",
            "title": "Appearance",
            "enum": node_type.supported_visual_types,
            "default": node_type.visual_type,
        "x-group": "general",
        });
        properties.insert(reserved::VISUAL_TYPE.to_owned(), property);
        defaults.insert(reserved::VISUAL_TYPE.to_owned(), json!(node_type.visual_type));
    }

    let mut offer = |key: &str, property: Value| _ = properties.entry(key).or_insert(property);
    offer(
        reserved::TITLE,
        json!({"type": "string", "title": "Title", "description": "Shown in place of the node's name."}),
    );
    offer(
        reserved::DESCRIPTION,
        json!({"type": "string", "title": "Description", "description": "What this step is for.", "format": "multiline", "x-group": "general"}),
    );
    if processor.role == Role::NonExecutable {
        return;
    }
    offer(
        reserved::MAX_RETRIES,
        json!({
            "type": "integer",
            "title": "Retries",
            "description": "How often to try again at once after a failure that may pass, such as a timeout.",
            "minimum": 0,
            "default": 0,
            "x-group": "execution",
        }),
    );
    offer(reserved::PORTS, json!({"type": "object", "title": "Ports", "description": "Which ports this node shows."}));

    // The field offers exactly the granted choices, and is absent when there are none (RT-GATE-8).
    let choices = node_type.confirmation.author_choices();
    if !choices.is_empty() && (processor.effect == Effect::External || node_type.confirmation.asks(processor.effect)) {
        offer(
            reserved::REQUIRES_CONFIRMATION,
            json!({
                "type": "string",
                "title": "Confirmation",
                "description": "Require or waive a person's approval before this node runs. Empty follows its node type.",
                "enum": ([&[""], &choices[..]].concat()),
                "x-group": "execution",
            }),
        );
    }
}
