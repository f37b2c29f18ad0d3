//! What an editor shows of a draft, which need not compile.

use runnel_model::{Catalog, Document, Scope};

use crate::graph::Graph;
use crate::loops::Loops;
use crate::subject::Subject;
use crate::{MAX_EDGES, MAX_NODES};

/// A loop's nodes, by their positions in the document.
pub struct LoopBody {
    pub head: usize,
    pub body: Vec<usize>,
}

fn with_graph<T>(
    document: &Document,
    catalog: &Catalog,
    read: impl FnOnce(&Subject<'_>, &Graph<'_>) -> T,
) -> Option<T> {
    let subject = Subject::new(document, catalog);
    let is_bounded = subject.nodes.len() <= MAX_NODES && document.edges().len() <= MAX_EDGES;
    Some(read(&subject, &is_bounded.then(|| Graph::new(&subject))?.ok()?))
}

/// Outer before inner. None are found in a graph with a cycle. `catalog` is the document's own.
pub fn loop_bodies(document: &Document, catalog: &Catalog) -> Vec<LoopBody> {
    let find = |subject: &Subject<'_>, graph: &Graph<'_>| {
        let loops = Loops::find(subject, graph).0.into_iter();
        loops
            .filter_map(|found| Some(LoopBody { head: *found.heads.first()?, body: found.body.ones().collect() }))
            .collect()
    };
    let has_loops = document.edges().any(|edge| edge.is_loopback());
    has_loops.then(|| with_graph(document, catalog, find)).flatten().unwrap_or_default()
}

/// The variables that the wires into the node at that position supply, or `None` where only a run can tell.
pub fn variables(document: &Document, catalog: &Catalog, node: usize, scope: Scope) -> Option<Vec<String>> {
    with_graph(document, catalog, |subject, graph| {
        crate::lints::variables::supplied(subject, graph, (*subject.instances.get(node)?)?, scope)
    })?
}
