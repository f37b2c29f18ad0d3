//! The ports that every node type gets without declaring them (SCH-16).

use serde_json::{Value, json};

use crate::document::Direction::{self, Input, Output};
use crate::node_type::NodeType;
use crate::processor::Role;
use crate::{lanes, reserved};

pub(crate) struct ReservedPort {
    /// Its key in a node type's `reserved_port_exposure`.
    pub key: &'static str,
    pub id: &'static str,
    pub direction: Direction,
    pub title: &'static str,
    description: &'static str,
    lane: &'static str,
    order: i32,
    pub exposed: bool,
    pub applies: fn(&NodeType, Role) -> bool,
}

pub(crate) static RESERVED_PORTS: [ReservedPort; 8] = [
    ReservedPort {
        key: "input",
        id: reserved::UNIFIED_INPUT,
        direction: Input,
        title: "All inputs",
        description: "Several inputs as one object",
        lane: lanes::JSON,
        order: 0,
        exposed: false,
        applies: |node_type, _| node_type.unified_input_exposed,
    },
    ReservedPort {
        key: "loop_back",
        id: reserved::LOOP_BACK,
        direction: Input,
        title: "Loop back",
        description: "Runs this node again, starting the loop's next round",
        lane: lanes::TRIGGER,
        order: 95,
        exposed: false,
        applies: |_, role| role == Role::Ordinary,
    },
    ReservedPort {
        key: "confirmation",
        id: reserved::ESCALATE,
        direction: Input,
        title: "Ask first",
        description: "When true arrives here, a person must approve this execution",
        lane: lanes::MIXED,
        order: 97,
        exposed: false,
        applies: |node_type, role| role != Role::NonExecutable && node_type.confirmation.allows_escalation(),
    },
    ReservedPort {
        key: "trigger_input",
        id: reserved::TRIGGER,
        direction: Input,
        title: "Trigger",
        description: "When this is wired, the node runs as soon as any wire into it fires",
        lane: lanes::TRIGGER,
        order: 100,
        exposed: true,
        applies: |_, role| role != Role::Start,
    },
    ReservedPort {
        key: "output",
        id: reserved::UNIFIED_OUTPUT,
        direction: Output,
        title: "All outputs",
        description: "The outputs as one object",
        lane: lanes::JSON,
        order: 0,
        exposed: false,
        applies: |node_type, _| node_type.unified_output_exposed,
    },
    ReservedPort {
        key: "trigger_output",
        id: reserved::TRIGGER,
        direction: Output,
        title: "Trigger",
        description: "Fires when this node has completed",
        lane: lanes::TRIGGER,
        order: 100,
        exposed: true,
        applies: |_, role| role != Role::Terminal,
    },
    ReservedPort {
        key: "tool",
        id: reserved::TOOL,
        direction: Output,
        title: "Tool",
        description: "Offers this node to a model as a tool",
        lane: lanes::TOOL,
        order: 110,
        exposed: false,
        applies: |node_type, _| node_type.tool_exposed,
    },
    ReservedPort {
        key: "error",
        id: reserved::ERROR,
        direction: Output,
        title: "Error",
        description: "When this is wired, a failure goes here and the run goes on",
        lane: lanes::JSON,
        order: 120,
        exposed: false,
        applies: |_, role| role != Role::NonExecutable,
    },
];

impl ReservedPort {
    pub fn is_unified(&self) -> bool {
        self.id == reserved::UNIFIED_INPUT || self.id == reserved::UNIFIED_OUTPUT
    }

    pub fn exposed_on(&self, node_type: &NodeType) -> bool {
        node_type.reserved_port_exposure.get(self.key).copied().unwrap_or(self.exposed)
    }

    /// Adds the port to its side's properties. A declared port of the same name wins, except over `error` (SCH-14).
    pub(super) fn inject(
        &self,
        properties: &mut serde_json::Map<String, Value>,
        node_type: &NodeType,
        keys: &[String],
    ) {
        if properties.contains_key(self.id) && self.id != reserved::ERROR {
            return;
        }
        let mut property = json!({"title": self.title, "description": self.description, "x-data-type": self.lane});
        // A control port carries no value, so it has no type (SCH-37).
        if self.lane == lanes::JSON {
            property["type"] = json!("object");
        }
        if !self.exposed_on(node_type) {
            property["x-exposed-by-default"] = json!(false);
        }
        if self.is_unified() {
            property["description"] = json!(format!("{}: {}", self.description, keys.join(", ")));
            properties.shift_insert(0, self.id.to_owned(), property);
        } else {
            property["x-port-order"] = json!(self.order);
            properties.shift_remove(self.id);
            properties.insert(self.id.to_owned(), property);
        }
    }
}
