//! Finds a graph's loops: their bodies (SG-16), and which are nested or merged (SG-18).

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use crate::graph::{EdgeKind, Graph};
use crate::subject::Subject;

pub(crate) struct FoundLoop {
    /// Several when loops were merged; the first is the loop's key.
    pub heads: Vec<usize>,
    pub body: FixedBitSet,
    /// The body and all that is fed from it.
    pub driven: FixedBitSet,
}

/// An outer loop comes before those nested in it, and a loop before those downstream of it.
pub(crate) struct Loops(pub Vec<FoundLoop>);

impl Loops {
    pub fn find(subject: &Subject<'_>, graph: &Graph<'_>) -> Self {
        let count = graph.order.len();
        let mut bodies: Vec<(&str, usize, FixedBitSet)> = Vec::new();
        for head in graph.order.iter().rev().copied().filter(|node| graph.runs(*node)) {
            let tails: Vec<_> = graph
                .incoming(head)
                .filter(|link| link.kind == EdgeKind::Loopback && graph.runs(link.source))
                .collect();
            if let Some(first) = tails.first() {
                let reaches_tail =
                    |node: &usize| tails.iter().any(|tail| graph.descendants[*node].contains(tail.source));
                let mut body = FixedBitSet::with_capacity(count);
                body.extend(graph.descendants[head].ones().filter(reaches_tail).chain([head]));
                // A ForEach is left by its head, so its body leads nowhere forward. It still lies inside any loop that its
                // head does, or the two would seem to overlap.
                for (_, inner, inner_body) in &bodies {
                    if subject.iterates(*inner) && body.contains(*inner) {
                        body.union_with(inner_body);
                    }
                }
                bodies.push((first.edge.target(), head, body));
            }
        }
        // Largest first, so that a merged loop takes the key of its largest body, then the smallest id.
        bodies.sort_by_key(|(id, _, body)| (Reverse(body.count_ones(..)), *id));

        let mut loops: Vec<FoundLoop> = Vec::new();
        for (_, head, body) in bodies {
            let mut grown = FoundLoop { heads: vec![head], body, driven: FixedBitSet::with_capacity(count) };
            while let Some(at) = loops.iter().position(|other| must_merge(&other.body, &grown.body)) {
                let mut other = loops.remove(at);
                if other.heads.len() < grown.heads.len() && other.body.count_ones(..) < grown.body.count_ones(..) {
                    std::mem::swap(&mut other, &mut grown);
                }
                other.heads.extend(grown.heads);
                other.body.union_with(&grown.body);
                grown = other;
            }
            loops.push(grown);
        }
        for found in &mut loops {
            found.heads.iter().for_each(|head| found.driven.union_with(&graph.descendants[*head]));
        }
        let first_place = |body: &FixedBitSet| graph.order.iter().position(|node| body.contains(*node));
        loops.sort_by_cached_key(|found| (first_place(&found.body), Reverse(found.body.count_ones(..))));
        Self(loops)
    }

    /// Outermost first.
    pub fn containing(&self, node: usize) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.0.len()).filter(move |index| self.0[*index].body.contains(node))
    }

    /// The loops whose rounds can make `source` run again, though `consumer` is not in them.
    pub fn driving_from_aside(&self, source: usize, consumer: usize) -> impl Iterator<Item = usize> {
        (0..self.0.len())
            .filter(move |index| self.0[*index].driven.contains(source) && !self.0[*index].body.contains(consumer))
    }
}

/// Overlapping with neither strictly inside the other.
fn must_merge(a: &FixedBitSet, b: &FixedBitSet) -> bool {
    !a.is_disjoint(b) && a.is_subset(b) == b.is_subset(a)
}
