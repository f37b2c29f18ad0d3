//! What is certain about a run before it starts: under which decisions each node runs, and what is done by then.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use crate::graph::{Graph, Link, Waits};
use crate::loops::Loops;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome<'a> {
    Failed,
    /// With the branch taken, for a gateway.
    Completed(Option<&'a str>),
}

/// For each deciding node, the outcomes that it must have had one of.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Guards<'a>(BTreeMap<usize, BTreeSet<Outcome<'a>>>);

impl<'a> Guards<'a> {
    fn or(mut self, other: &Self) -> Self {
        self.0.retain(|node, outcomes| other.0.get(node).map(|more| outcomes.extend(more)).is_some());
        self
    }

    /// `Err` names a node that would need two outcomes at once.
    pub fn and(mut self, other: &Self) -> Result<Self, usize> {
        for (node, theirs) in &other.0 {
            let ours = self.0.entry(*node).or_insert_with(|| theirs.clone());
            let common = ours.iter().flat_map(|a| theirs.iter().filter_map(move |b| both(*a, *b)));
            *ours = common.collect();
            if ours.is_empty() {
                return Err(*node);
            }
        }
        Ok(self)
    }
}

fn both<'a>(a: Outcome<'a>, b: Outcome<'a>) -> Option<Outcome<'a>> {
    match (a, b) {
        (Outcome::Completed(None), other @ Outcome::Completed(_))
        | (other @ Outcome::Completed(_), Outcome::Completed(None)) => Some(other),
        _ => (a == b).then_some(a),
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Never {
    /// It waits for two outcomes of this node.
    Conflict(usize),
    /// It waits for a node that never runs.
    Inherited,
}

#[derive(Debug, Clone)]
pub(super) struct Facts<'a> {
    pub guards: Guards<'a>,
    /// The node itself and all that has certainly finished before it.
    pub done: FixedBitSet,
    /// The first and last scheduler pass in which it can run.
    pub earliest: usize,
    pub latest: usize,
}

pub(super) struct Flow<'g, 'a> {
    graph: &'g Graph<'a>,
    loops: &'g Loops,
    pub nodes: Vec<Result<Facts<'a>, Never>>,
}

impl<'g, 'a> Flow<'g, 'a> {
    pub fn analyse(graph: &'g Graph<'a>, loops: &'g Loops) -> Self {
        let mut flow = Self { graph, loops, nodes: vec![Err(Never::Inherited); graph.order.len()] };
        for &node in graph.order.iter().filter(|node| graph.runs(**node)) {
            let waits = graph.waits(node);
            let sources = waits.links().filter_map(|link| flow.nodes[link.source].as_ref().ok());
            let latest = sources.map(|source| source.latest + 1).max().unwrap_or(0);
            flow.nodes[node] = flow.when_ready(&waits).map(|mut facts| {
                facts.done.grow_and_insert(node);
                Facts { latest, ..facts }
            });
        }
        flow
    }

    /// What holds when an edge is followed; `earliest` is then its target's.
    pub fn along(&self, link: &Link<'a>) -> Option<Facts<'a>> {
        let mut facts = self.nodes[link.source].clone().ok()?;
        facts.earliest += 1;
        if link.branch.is_some() || self.graph.outgoing(link.source).any(|other| other.edge.is_error()) {
            let outcome = if link.edge.is_error() { Outcome::Failed } else { Outcome::Completed(link.branch) };
            facts.guards.0.insert(link.source, BTreeSet::from([outcome]));
        }
        // Outside a loop, values of different rounds meet, so its decisions exclude nothing.
        facts.guards.0.retain(|decider, _| self.loops.driving_from_aside(*decider, link.target).next().is_none());
        Some(facts)
    }

    fn any_of<'l>(&self, links: impl Iterator<Item = &'l Link<'a>>) -> Option<Facts<'a>>
    where
        'a: 'l,
    {
        links.filter_map(|link| self.along(link)).reduce(either)
    }

    /// DATA-4 and ERR-10.
    fn when_ready(&self, waits: &Waits<'_, 'a>) -> Result<Facts<'a>, Never> {
        let ordinarily = if waits.triggers.is_empty() {
            let start = Facts { guards: Guards::default(), done: FixedBitSet::new(), earliest: 0, latest: 0 };
            waits.ports.iter().try_fold(start, |mut all, (_, links)| {
                let port = self.any_of(links.iter().copied()).ok_or(Never::Inherited)?;
                all.done.union_with(&port.done);
                let guards = all.guards.and(&port.guards).map_err(Never::Conflict)?;
                Ok(Facts { guards, earliest: all.earliest.max(port.earliest), ..all })
            })
        } else {
            self.any_of(waits.triggers.iter().copied()).ok_or(Never::Inherited)
        };
        match self.any_of(waits.links().filter(|link| link.edge.is_error())) {
            Some(on_error) => Ok(ordinarily.into_iter().fold(on_error, either)),
            None => ordinarily,
        }
    }
}

fn either<'a>(mut a: Facts<'a>, b: Facts<'a>) -> Facts<'a> {
    a.done.intersect_with(&b.done);
    Facts { guards: a.guards.or(&b.guards), earliest: a.earliest.min(b.earliest), ..a }
}
