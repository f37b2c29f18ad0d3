//! Checks how tools are wired to the nodes that consume them (CMP-9, CMP-10, DATA-10).

use std::collections::{BTreeSet, HashMap};

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use runnel_model::ToolUse;

use crate::StageError;
use crate::graph::{EdgeKind, Graph};
use crate::subject::Subject;

pub(crate) fn check_wiring(subject: &Subject<'_>, graph: &Graph<'_>) -> Result<(), StageError> {
    let tool_use = |node: usize| subject.instances[node].map(|instance| instance.definition.processor.tools);
    let forwards = |node: usize| tool_use(node) == Some(ToolUse::Forwards);
    let id = |node: usize| subject.nodes[node].id().to_owned();
    let links = || graph.links.iter().filter(|link| link.kind == EdgeKind::Tool);

    if let Some(link) = links().find(|link| tool_use(link.target) == Some(ToolUse::None)) {
        return Err(StageError::ToolsNotAccepted { id: id(link.target) });
    }
    let forwarded = links().filter(|link| forwards(link.source) && forwards(link.target));
    let forwarding: DiGraphMap<usize, ()> = forwarded.map(|link| (link.source, link.target)).collect();
    toposort(&forwarding, None)
        .map_err(|cycle| StageError::ToolCycle { index: cycle.node_id(), id: id(cycle.node_id()) })?;

    for consumer in (0..subject.nodes.len()).filter(|node| tool_use(*node) == Some(ToolUse::Consumes)) {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![consumer]);
        while let Some(node) = pending.pop() {
            let sources = graph.incoming(node).filter(|link| link.kind == EdgeKind::Tool).map(|link| link.source);
            pending.extend(sources.filter(|source| reached.insert(*source) && forwards(*source)));
        }
        let mut named = HashMap::new();
        for leaf in reached.into_iter().filter(|node| !forwards(*node)) {
            let name = tool_name(subject.nodes[leaf].title());
            if let Some(first) = named.insert(name.clone(), leaf) {
                return Err(StageError::ToolNameClash {
                    index: consumer,
                    id: id(consumer),
                    name,
                    first: id(first),
                    second: id(leaf),
                });
            }
        }
    }
    Ok(())
}

fn tool_name(label: &str) -> String {
    let label = label.to_lowercase();
    label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
