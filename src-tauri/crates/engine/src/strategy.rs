use std::str::FromStr;

use runnel_compiler::Plan;
use runnel_compiler::plan::EdgeKind;

/// One scheduler serves all four; they differ only in what they declare (ORC-1, ORC-5).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Strategy {
    Synchronous,
    SynchronousPipeline,
    Asynchronous,
    /// The default for interactive runs (ORC-4).
    #[default]
    StateGraph,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    pub loops: bool,
    /// Its caller is answered at once, not with the result.
    pub queued: bool,
}

impl Strategy {
    pub const ALL: [Self; 4] = [Self::Synchronous, Self::SynchronousPipeline, Self::Asynchronous, Self::StateGraph];

    /// Stored with runs, so never renamed.
    pub fn id(self) -> &'static str {
        match self {
            Self::Synchronous => "synchronous",
            Self::SynchronousPipeline => "synchronous_pipeline",
            Self::Asynchronous => "asynchronous",
            Self::StateGraph => "stategraph",
        }
    }

    pub fn capabilities(self) -> Capabilities {
        Capabilities { loops: self != Self::Synchronous, queued: self == Self::Asynchronous }
    }

    /// Refuses a loop before any node runs, rather than running its body once (ORC-7).
    pub fn admit(self, plan: &Plan) -> Result<(), LoopNotSupported> {
        let loopbacks = plan.edges.iter().filter(|edge| edge.kind == EdgeKind::Loopback && !self.capabilities().loops);
        let describe = |node: usize| &plan.nodes[node].id;
        let edges: Vec<_> = loopbacks
            .map(|edge| format!("{} ({} → {})", edge.edge_id, describe(edge.source), describe(edge.target)))
            .collect();
        if edges.is_empty() { Ok(()) } else { Err(LoopNotSupported { edges }) }
    }
}

impl FromStr for Strategy {
    type Err = UnknownStrategy;

    fn from_str(id: &str) -> Result<Self, UnknownStrategy> {
        Self::ALL.into_iter().find(|strategy| strategy.id() == id).ok_or_else(|| UnknownStrategy(id.to_owned()))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not a strategy. Use one of: {all}.", all = Strategy::ALL.map(Strategy::id).join(", "))]
pub struct UnknownStrategy(String);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "The synchronous strategy makes one pass, so it cannot follow the loopback wire {}. Use synchronous_pipeline, asynchronous or stategraph.",
    edges.join(", ")
)]
pub struct LoopNotSupported {
    pub edges: Vec<String>,
}
