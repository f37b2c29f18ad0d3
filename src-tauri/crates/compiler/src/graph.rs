//! The dependency graph, and which of its nodes will run in what order (CMP-3 to CMP-8).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;
use runnel_model::value::text;
use runnel_model::{EdgeRef, Role, branch};
use serde::{Deserialize, Serialize};

use crate::StageError;
use crate::subject::Subject;

/// What an edge does at its target. Leaving the error port is a separate matter (CMP-4).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    Data,
    Trigger,
    Loopback,
    Tool,
    AgentResult,
}

impl EdgeKind {
    pub(crate) fn of(edge: EdgeRef<'_>) -> Self {
        match () {
            () if edge.is_tool() => Self::Tool,
            () if edge.is_loopback() => Self::Loopback,
            () if edge.is_trigger() => Self::Trigger,
            () if edge.is_agent_result() => Self::AgentResult,
            () => Self::Data,
        }
    }

    /// Whether the edge makes its target wait (DATA-5).
    pub fn is_forward(self) -> bool {
        matches!(self, Self::Data | Self::Trigger)
    }
}

/// Why a node gets no job (CMP-6).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exclusion {
    NonExecutable,
    ToolOnly,
    LoopbackOnly,
    /// Another trigger started the run (ORC-8).
    OtherTrigger,
}

/// An edge whose two ends exist. Nodes are positions in the document.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Link<'a> {
    pub edge: EdgeRef<'a>,
    pub source: usize,
    pub target: usize,
    pub kind: EdgeKind,
    /// The gateway's branch that it leaves by (BR-2).
    pub branch: Option<&'a str>,
}

pub(crate) struct Graph<'a> {
    pub links: Vec<Link<'a>>,
    /// Every node, each after all that it waits for; ties go by definition order (CMP-8).
    pub order: Vec<usize>,
    pub exclusions: Vec<Option<Exclusion>>,
    /// By node: itself and all that it can reach by forward edges.
    pub descendants: Vec<FixedBitSet>,
    incoming: Vec<Vec<usize>>,
    outgoing: Vec<Vec<usize>>,
}

/// CMP-3, in its order.
pub(crate) fn precondition_failures(subject: &Subject<'_>) -> impl Iterator<Item = StageError> {
    let document = subject.document;
    let whole =
        [document.id().is_empty().then_some(StageError::NoId), subject.nodes.is_empty().then_some(StageError::NoNodes)];
    let per_node = subject.nodes.iter().filter_map(move |node| {
        let (index, id) = (node.index, node.id());
        // A decoration needs no node type (R1.b), but one with wires would be a step that silently did nothing.
        let is_decoration = || {
            !text(&node.json["type"]).is_empty()
                && !document.edges().any(|edge| edge.source() == id || edge.target() == id)
        };
        if id.is_empty() {
            return Some(StageError::NodeWithoutId { index });
        }
        (node.node_type_id().is_none() && !is_decoration())
            .then(|| StageError::NodeWithoutType { index, id: id.to_owned() })
    });
    whole.into_iter().flatten().chain(per_node)
}

impl<'a> Graph<'a> {
    pub fn new(subject: &Subject<'a>) -> Result<Self, StageError> {
        let count = subject.nodes.len();
        let branches: Vec<_> =
            subject.instances.iter().map(|node| node.map(|node| node.branch_ports()).unwrap_or_default()).collect();
        let link = |edge: EdgeRef<'a>| {
            let (source, target) = (subject.node(edge.source())?.index, subject.node(edge.target())?.index);
            let port = edge.source_port().filter(|_| !edge.is_error());
            let branch = port.and_then(|port| branches[source].iter().copied().find(|name| branch::same(name, port)));
            Some(Link { edge, source, target, kind: EdgeKind::of(edge), branch })
        };
        let links: Vec<_> = subject.document.edges().filter_map(link).collect();
        let (mut incoming, mut outgoing) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (index, link) in links.iter().enumerate() {
            incoming[link.target].push(index);
            outgoing[link.source].push(index);
        }

        let mut graph =
            Self { links, order: Vec::new(), exclusions: Vec::new(), descendants: Vec::new(), incoming, outgoing };
        graph.order = graph.sort(subject)?;
        graph.descendants = graph.find_descendants(subject);
        graph.exclusions = (0..count).map(|node| graph.exclusion(subject, node)).collect();
        Ok(graph)
    }

    pub fn incoming(&self, node: usize) -> impl Iterator<Item = &Link<'a>> + Clone {
        self.incoming[node].iter().map(|index| &self.links[*index])
    }

    pub fn outgoing(&self, node: usize) -> impl Iterator<Item = &Link<'a>> + Clone {
        self.outgoing[node].iter().map(|index| &self.links[*index])
    }

    /// ORC-8. An id that is not a trigger node's drops nothing.
    pub fn drop_triggers_besides(&mut self, subject: &Subject<'a>, fired: &str) {
        let is_trigger = |node: &usize| subject.role(*node) == Role::Start;
        let Some(fired) = subject.node(fired).map(|node| node.index).filter(is_trigger) else { return };
        for node in (0..subject.nodes.len()).filter(is_trigger).filter(|node| *node != fired) {
            self.exclusions[node] = Some(Exclusion::OtherTrigger);
        }
    }

    pub fn runs(&self, node: usize) -> bool {
        self.exclusions[node].is_none()
    }

    /// What a node waits for (DATA-4): its trigger edges, and its data edges grouped by port in the order first drawn.
    /// Edges from a note are ignored (CMP-6).
    pub fn waits(&self, node: usize) -> Waits<'_, 'a> {
        let mut waits = Waits { triggers: Vec::new(), ports: Vec::new() };
        for link in self.incoming(node).filter(|link| self.exclusions[link.source] != Some(Exclusion::NonExecutable)) {
            let port = link.edge.target_port();
            match (link.kind, waits.ports.iter_mut().find(|(known, _)| *known == port)) {
                (EdgeKind::Trigger, _) => waits.triggers.push(link),
                (EdgeKind::Data, Some((_, links))) => links.push(link),
                (EdgeKind::Data, None) => waits.ports.push((port, vec![link])),
                _ => {}
            }
        }
        waits
    }

    fn sort(&self, subject: &Subject<'a>) -> Result<Vec<usize>, StageError> {
        let count = subject.nodes.len();
        let mut unmet: Vec<_> =
            (0..count).map(|node| self.incoming(node).filter(|link| link.kind.is_forward()).count()).collect();
        let mut ready: BinaryHeap<_> = (0..count).filter(|node| unmet[*node] == 0).map(Reverse).collect();
        let mut order = Vec::with_capacity(count);
        while let Some(Reverse(node)) = ready.pop() {
            order.push(node);
            for link in self.outgoing(node).filter(|link| link.kind.is_forward()) {
                unmet[link.target] -= 1;
                if unmet[link.target] == 0 {
                    ready.push(Reverse(link.target));
                }
            }
        }
        if order.len() == count { Ok(order) } else { Err(self.cycle(subject, &unmet)) }
    }

    /// Blames the newest edge that lies on a cycle, since that is most likely the one just drawn (CMP-5).
    fn cycle(&self, subject: &Subject<'a>, unmet: &[usize]) -> StageError {
        let stuck = || self.links.iter().filter(|link| link.kind.is_forward() && unmet[link.source] > 0);
        let graph: DiGraphMap<usize, ()> = stuck().map(|link| (link.source, link.target)).collect();
        let closed = stuck().rev().find_map(|link| {
            let (_, path) = astar(&graph, link.target, |node| node == link.source, |_| 1, |_| 0)?;
            Some((link.edge.index, path))
        });
        let (edge, path) = closed.unwrap_or_default();
        StageError::Cycle { edge, path: path.into_iter().map(|node| subject.nodes[node].describe()).collect() }
    }

    fn find_descendants(&self, subject: &Subject<'a>) -> Vec<FixedBitSet> {
        let count = self.order.len();
        let mut descendants = vec![FixedBitSet::new(); count];
        for &node in self.order.iter().rev() {
            let mut reached = FixedBitSet::with_capacity(count);
            reached.insert(node);
            if subject.role(node) != Role::NonExecutable {
                for link in self.outgoing(node).filter(|link| link.kind.is_forward()) {
                    reached.union_with(&descendants[link.target]);
                }
            }
            descendants[node] = reached;
        }
        descendants
    }

    /// Whether a loopback edge's tail is downstream of its head (SG-16).
    pub fn closes_cycle(&self, loopback: &Link<'_>) -> bool {
        self.descendants[loopback.target].contains(loopback.source)
    }

    fn exclusion(&self, subject: &Subject<'a>, node: usize) -> Option<Exclusion> {
        let is_stray_loopback = |link: &Link<'_>| link.kind == EdgeKind::Loopback && !self.closes_cycle(link);
        if subject.role(node) == Role::NonExecutable {
            Some(Exclusion::NonExecutable)
        } else if !self.outgoing[node].is_empty() && self.outgoing(node).all(|link| link.kind == EdgeKind::Tool) {
            Some(Exclusion::ToolOnly)
        } else if !self.incoming[node].is_empty() && self.incoming(node).all(is_stray_loopback) {
            Some(Exclusion::LoopbackOnly)
        } else {
            None
        }
    }
}

pub(crate) struct Waits<'g, 'a> {
    pub triggers: Vec<&'g Link<'a>>,
    /// Edges that name no port share one group.
    pub ports: Vec<(Option<&'a str>, Vec<&'g Link<'a>>)>,
}

impl<'g, 'a> Waits<'g, 'a> {
    pub fn links(&self) -> impl Iterator<Item = &'g Link<'a>> {
        self.triggers.iter().chain(self.ports.iter().flat_map(|(_, links)| links)).copied()
    }
}
