//! Each edge by itself and against those before it (R3, R7, R8, R12, R13, W-T, EDGE-5, DATA-12).

use std::collections::{HashMap, HashSet};

use runnel_model::value::excerpt;
use runnel_model::{Diagnostic, Direction, EdgeRef, FixAction, Role, ToolUse};

use super::fresh_id;
use crate::subject::Subject;

pub(super) fn check(subject: &Subject<'_>, found: &mut Vec<Diagnostic>) {
    let all_ids: HashSet<_> = subject.document.edges().map(EdgeRef::id).collect();
    let (mut ids, mut identities) = (HashSet::new(), HashMap::new());
    for edge in subject.document.edges() {
        let (source, target) = (edge.source(), edge.target());
        let wire = || format!("The wire from {} to {}", subject.describe(source), subject.describe(target));

        if edge.id().is_empty() || !ids.insert(edge.id()) {
            let (code, fault) = match edge.id() {
                "" => ("R3_EDGE_MISSING_ID", "has no id".to_owned()),
                id => ("R3_EDGE_DUPLICATE_ID", format!("has the id \"{}\", as an earlier one does", excerpt(id))),
            };
            let diagnostic =
                Diagnostic::error(code, "R3", edge, format!("{} {fault}. Give each wire its own.", wire()));
            let id = fresh_id("edge.", edge.index + 1, |id| all_ids.contains(id));
            found.push(match edge.json.is_object() {
                true => diagnostic.with_fix("Give it a new id", FixAction::SetEdgeId { edge: edge.index, id }),
                false => removable(diagnostic, edge),
            });
        }
        for end in [Direction::Output, Direction::Input] {
            found.extend(missing_node(subject, edge, end).or_else(|| hidden_port(subject, edge, end)));
        }
        if !source.is_empty() && source == target {
            let message = format!("{} is wired to itself. A loop needs at least two nodes.", subject.describe(source));
            found.push(removable(Diagnostic::error("R12_EDGE_SELF", "R12", edge, message), edge));
        }
        let first =
            *identities.entry((source, target, edge.source_handle(), edge.target_handle())).or_insert(edge.index);
        if first != edge.index && !source.is_empty() && !target.is_empty() {
            let message = format!("{} joins the same two ports as edge {first}. Remove one.", wire());
            found.push(removable(Diagnostic::error("R13_EDGE_PARALLEL_DUPLICATE", "R13", edge, message), edge));
        }
        if let Some(declared) = edge.declared_type().filter(|declared| !EdgeRef::DECLARED_TYPES.contains(declared)) {
            let (declared, known) = (excerpt(declared), EdgeRef::DECLARED_TYPES.join(", "));
            let message =
                format!("{} has the unknown edgeType \"{declared}\". Remove it, or use one of: {known}.", wire());
            found.push(Diagnostic::error("EDGE_TYPE_UNKNOWN", "EDGE-5", edge, message));
        }
        if edge.is_tool()
            && subject.instance(target).is_some_and(|node| node.definition.processor.tools == ToolUse::None)
        {
            let message = format!("{} offers a tool to a node that does not use tools.", wire());
            found.push(removable(Diagnostic::error("EDGE_TOOL_NOT_ACCEPTED", "DATA-12", edge, message), edge));
        }
        if subject.instance(source).is_some_and(|node| node.definition.processor.role == Role::Terminal) {
            let message = format!("{} is never followed, because its source ends the run.", wire());
            found.push(removable(Diagnostic::warning("W_TERMINAL_EDGE", "W-T", edge, message), edge));
        }
    }
}

fn removable(diagnostic: Diagnostic, edge: EdgeRef<'_>) -> Diagnostic {
    diagnostic.with_fix("Remove this wire", FixAction::RemoveEdge { edge: edge.index })
}

fn missing_node(subject: &Subject<'_>, edge: EdgeRef<'_>, end: Direction) -> Option<Diagnostic> {
    let (code, rule, key, verb) = match end {
        Direction::Output => ("R8_EDGE_SOURCE_MISSING", "R8.a", "source", "starts at"),
        Direction::Input => ("R8_EDGE_TARGET_MISSING", "R8.b", "target", "ends at"),
    };
    let message = match edge.end(end).0 {
        id if subject.node(id).is_some() => return None,
        "" => format!("A wire has no {key}. Connect it or remove it."),
        id => format!(
            "A wire {verb} \"{}\", which is not a node of this workflow. Reconnect it or remove it.",
            excerpt(id)
        ),
    };
    Some(removable(Diagnostic::error(code, rule, edge, message), edge))
}

fn hidden_port<'a>(subject: &Subject<'a>, edge: EdgeRef<'a>, direction: Direction) -> Option<Diagnostic> {
    let (instance, port) =
        subject.end(edge, direction).filter(|(node, port)| node.exposure(direction, port) == Some(false))?;
    let (code, rule) = match direction {
        Direction::Output => ("R7_EDGE_SOURCE_NOT_EXPOSED", "R7.b"),
        Direction::Input => ("R7_EDGE_TARGET_NOT_EXPOSED", "R7.a"),
    };
    let (side, node) = (direction.singular(), instance.node);
    let message = format!(
        "The {side} \"{port}\" of {} is hidden, so it cannot be wired. Show the port, or remove the wire.",
        node.describe()
    );
    let fix = FixAction::ExposePort { node: node.index, direction, port: port.to_owned() };
    Some(Diagnostic::error(code, rule, edge, message).with_fix("Show the port", fix))
}
