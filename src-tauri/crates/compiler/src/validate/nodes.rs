//! Each node has an id of its own and a type that we can run (R1, R2, R5.c, R9).

use runnel_model::value::{excerpt, nearest};
use runnel_model::{Diagnostic, FixAction, Lookup, NodeRef, Unbuildable, calls};

use super::fresh_id;
use crate::subject::Subject;

pub(super) fn check(subject: &Subject<'_>, found: &mut Vec<Diagnostic>) {
    for node in subject.nodes.iter().copied() {
        found.extend(check_id(subject, node));
        found.extend(check_type(subject, node));
    }
}

fn check_id(subject: &Subject<'_>, node: NodeRef<'_>) -> Option<Diagnostic> {
    let diagnostic = match subject.node(node.id()) {
        Some(first) if first.index == node.index => return None,
        Some(first) => {
            let (id, place) = (excerpt(node.id()), first.index + 1);
            let message = format!("The id \"{id}\" already belongs to node number {place}. Give each node its own.");
            Diagnostic::error("R2_NODE_DUPLICATE_ID", "R2", node, message)
        }
        None => {
            let message = format!("The node at index {} has no id. Give it one, as text.", node.index);
            Diagnostic::error("R5_NODE_MISSING_ID", "R5.c", node, message)
        }
    };
    if !node.json.is_object() {
        return Some(diagnostic);
    }
    let stem = format!("{}.", node.node_type_id().unwrap_or("node").replace('-', "_"));
    let id = fresh_id(&stem, node.index + 1, |id| subject.node(id).is_some());
    Some(diagnostic.with_fix("Give it a new id", FixAction::SetNodeId { node: node.index, id }))
}

fn check_type(subject: &Subject<'_>, node: NodeRef<'_>) -> Option<Diagnostic> {
    let wanted = node.node_type_id()?;
    let has_type = || format!("{} is of the type \"{}\"", node.describe(), excerpt(wanted));
    let diagnostic = match subject.catalog.lookup(node) {
        Lookup::Anchorless | Lookup::Found(_) => return None,
        Lookup::UnknownType => {
            let advice = match nearest(wanted, subject.catalog.node_types().map(|known| known.id.as_str())) {
                Some(near) => format!("Did you mean \"{near}\"?"),
                None => "Put that type's file beside the workflow, or use a stand-in.".to_owned(),
            };
            Diagnostic::error(
                "R9_NODE_TYPE_UNKNOWN",
                "R9",
                node,
                format!("{}, which is not known. {advice}", has_type()),
            )
        }
        Lookup::Unbuildable(_, Unbuildable::ProcessorMissing(id)) if id.starts_with(calls::PROCESSOR_PREFIX) => {
            let called = excerpt(&id[calls::PROCESSOR_PREFIX.len()..]);
            let message = format!(
                "{} runs the workflow \"{called}\", which is neither beside this file nor saved in the library.",
                node.describe()
            );
            Diagnostic::error("R1_PLUGIN_MISSING", "R1.a", node, message)
        }
        Lookup::Unbuildable(_, cause @ Unbuildable::ProcessorMissing(_)) => Diagnostic::error(
            "R1_PLUGIN_MISSING",
            "R1.a",
            node,
            format!("{}: {cause}. Use a stand-in to run without it.", has_type()),
        ),
        Lookup::Unbuildable(_, cause) => Diagnostic::error(
            "NODE_TYPE_INVALID",
            "SCH-24",
            node,
            format!("{}: {cause}. Mend the node type.", has_type()),
        ),
    };
    Some(diagnostic.with_fix("Use a stand-in…", FixAction::StandIn { node: node.index }))
}
