//! The two things about loops that SG-18 has shown to the author.

use runnel_model::{Diagnostic, FixAction};

use crate::graph::{EdgeKind, Graph};
use crate::loops::Loops;
use crate::subject::Subject;

pub(super) fn check(subject: &Subject<'_>, graph: &Graph<'_>, loops: &Loops, found: &mut Vec<Diagnostic>) {
    for link in graph.links.iter().filter(|link| link.kind == EdgeKind::Loopback && !graph.closes_cycle(link)) {
        let (tail, head) = (subject.nodes[link.source].describe(), subject.nodes[link.target].describe());
        let message = format!("{tail} loops back to {head}, but does not come after it, so this makes no loop.");
        let diagnostic = Diagnostic::warning("W_LOOP_NOT_CLOSED", "SG-18", link.edge, message);
        found.push(diagnostic.with_fix("Remove this wire", FixAction::RemoveEdge { edge: link.edge.index }));
    }
    for merged in loops.0.iter().filter(|found| found.heads.len() > 1) {
        let heads: Vec<_> = merged.heads.iter().map(|head| subject.nodes[*head].describe()).collect();
        let message = format!(
            "The loops that start at {} overlap, so they run as one and share one count of rounds.",
            heads.join(" and ")
        );
        found.push(Diagnostic::warning("W_LOOPS_MERGED", "SG-18", subject.nodes[merged.heads[0]], message));
    }
}
