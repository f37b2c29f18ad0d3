use serde_json::Value;

use super::Direction;
use crate::value::{at, text};

const INPUT_MARKER: &str = "-input-";
const OUTPUT_MARKER: &str = "-output-";
const TOOL_AVAILABILITY: &str = "tool_availability";
const AGENT_RESULT: &str = "agent_result";

/// EDGE-1.
pub fn handle(node: &str, direction: Direction, port: &str) -> String {
    format!("{node}-{}-{port}", direction.singular())
}

/// The port that a handle names: all that follows the first marker of its own direction, else of the other (EDGE-1).
pub fn port_of_handle(handle: &str, direction: Direction) -> Option<&str> {
    let (own, other) = match direction {
        Direction::Input => (INPUT_MARKER, OUTPUT_MARKER),
        Direction::Output => (OUTPUT_MARKER, INPUT_MARKER),
    };
    let (_, port) = handle.split_once(own).or_else(|| handle.split_once(other))?;
    (!port.is_empty()).then_some(port)
}

/// One element of a document's edge list. Whatever it lacks reads as empty (EDGE-2).
#[derive(Debug, Clone, Copy)]
pub struct EdgeRef<'a> {
    pub index: usize,
    pub json: &'a Value,
}

impl<'a> EdgeRef<'a> {
    /// What `data.edgeType` may say (EDGE-5).
    pub const DECLARED_TYPES: [&'static str; 6] =
        ["data", "trigger", "loopback", "error", TOOL_AVAILABILITY, AGENT_RESULT];

    pub fn id(self) -> &'a str {
        text(at(self.json, ["id"]))
    }

    pub fn source(self) -> &'a str {
        text(at(self.json, ["source"]))
    }

    pub fn target(self) -> &'a str {
        text(at(self.json, ["target"]))
    }

    pub fn source_handle(self) -> &'a str {
        text(at(self.json, ["sourceHandle"]))
    }

    pub fn target_handle(self) -> &'a str {
        text(at(self.json, ["targetHandle"]))
    }

    pub fn source_port(self) -> Option<&'a str> {
        port_of_handle(self.source_handle(), Direction::Output)
    }

    pub fn target_port(self) -> Option<&'a str> {
        port_of_handle(self.target_handle(), Direction::Input)
    }

    /// The node id and port at one end: the source is the `Output` end.
    pub fn end(self, direction: Direction) -> (&'a str, Option<&'a str>) {
        match direction {
            Direction::Output => (self.source(), self.source_port()),
            Direction::Input => (self.target(), self.target_port()),
        }
    }

    /// EDGE-3.
    pub fn is_trigger(self) -> bool {
        self.target_handle().ends_with("-input-trigger")
    }

    /// EDGE-4.
    pub fn is_loopback(self) -> bool {
        self.target_handle().ends_with("-input-loop_back")
    }

    /// EDGE-5: a declared type settles this, and nothing else about the edge.
    pub fn is_tool(self) -> bool {
        match self.declared_type() {
            Some(declared) if Self::DECLARED_TYPES.contains(&declared) => declared == TOOL_AVAILABILITY,
            _ => self.target_handle().ends_with("-input-tool"),
        }
    }

    /// EDGE-6.
    pub fn is_error(self) -> bool {
        self.source_handle().ends_with("-output-error")
    }

    /// CMP-5.
    pub fn is_agent_result(self) -> bool {
        self.declared_type() == Some(AGENT_RESULT)
    }

    pub fn declared_type(self) -> Option<&'a str> {
        at(self.json, ["data", "edgeType"]).as_str().filter(|declared| !declared.is_empty())
    }

    /// Conditions are kept but never evaluated (EDGE-8).
    pub fn has_condition(self) -> bool {
        !text(at(self.json, ["data", "condition"])).is_empty()
    }
}
