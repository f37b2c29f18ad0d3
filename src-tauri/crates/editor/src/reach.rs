//! What lies upstream or downstream of a node, by the wires as they are drawn.

use std::collections::{HashMap, HashSet};

use runnel_model::{Direction, Document, EdgeRef};

use crate::{Edit, Keys};

/// The ids of `starts` and of all that they lead to, leaving each node by `side` along the wires that `follows` takes.
pub(crate) fn reach<'a>(
    document: &'a Document,
    starts: impl IntoIterator<Item = &'a str>,
    side: Direction,
    follows: impl Fn(EdgeRef<'a>) -> bool,
) -> HashSet<&'a str> {
    let mut neighbours: HashMap<&str, Vec<&str>> = HashMap::new();
    for edge in document.edges().filter(|edge| follows(*edge)) {
        let (from, to) =
            if side == Direction::Output { (edge.source(), edge.target()) } else { (edge.target(), edge.source()) };
        neighbours.entry(from).or_default().push(to);
    }
    let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(starts));
    while let Some(id) = pending.pop() {
        if reached.insert(id) {
            pending.extend(neighbours.get(id).into_iter().flatten());
        }
    }
    reached
}

/// The edit that leaves only the node and what it needs. Nothing after it stays, even to close a loop that it is in.
pub fn cut_after(document: &Document, id: &str) -> Edit {
    let later = reach(document, [id], Direction::Output, |edge| !edge.is_loopback());
    let closes_later = |edge: EdgeRef<'_>| edge.is_loopback() && edge.source() != id && later.contains(edge.source());
    let needed = reach(document, [id], Direction::Input, |edge| !closes_later(edge));
    let nodes = Keys::of(document).nodes.into_iter().filter(|key| !needed.contains(key.as_str()));
    Edit::Remove { nodes: nodes.collect(), edges: Vec::new() }
}
