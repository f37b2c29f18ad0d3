//! The workflow's declared inputs and outputs (R4, R10).

use std::collections::HashSet;

use runnel_model::value::excerpt;
use runnel_model::{Diagnostic, Direction, FixAction, Instance, InterfaceEntry, reserved};

use crate::subject::Subject;

pub(super) fn check(subject: &Subject<'_>, found: &mut Vec<Diagnostic>) {
    for side in Direction::BOTH {
        let mut names = HashSet::new();
        for entry in subject.document.manifest(side) {
            let name = entry.name();
            if name.is_empty() || !name.chars().all(is_name_character) {
                let message = about(entry, "needs a name of only lower-case letters a to z, digits, \"_\" and \"-\".");
                found.push(with_rename(Diagnostic::error("R4_NAME_FORMAT", "R4.a", entry, message), entry));
            }
            if reserved::INJECTED.contains(&name) {
                found.push(Diagnostic::error(
                    "R4_NAME_RESERVED",
                    "R4.e",
                    entry,
                    about(entry, "has a name that is reserved. Choose another."),
                ));
            }
            if !names.insert(name) {
                found.push(Diagnostic::error(
                    "R4_NAME_DUPLICATE",
                    "R4.b",
                    entry,
                    about(entry, "is declared twice. Rename or remove one."),
                ));
            }
            found.extend(check_binding(subject, entry));
        }
    }
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_' || c == '-'
}

fn about(entry: InterfaceEntry<'_>, fault: &str) -> String {
    format!("The workflow's {} \"{}\" {fault}", entry.side.singular(), excerpt(entry.name()))
}

fn with_rename(diagnostic: Diagnostic, entry: InterfaceEntry<'_>) -> Diagnostic {
    let lowered = entry.name().to_lowercase();
    let name = lowered.split(|c| !is_name_character(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if name.is_empty() {
        return diagnostic;
    }
    let title = format!("Rename it to \"{}\"", excerpt(&name));
    diagnostic.with_fix(title, FixAction::RenameInterfaceEntry { side: entry.side, entry: entry.index, name })
}

fn check_binding(subject: &Subject<'_>, entry: InterfaceEntry<'_>) -> Option<Diagnostic> {
    let refuse = |code, rule, fault: String| {
        let fix = FixAction::RemoveInterfaceEntry { side: entry.side, entry: entry.index };
        Some(
            Diagnostic::error(code, rule, entry, about(entry, &fault))
                .with_fix(format!("Remove this {}", entry.side.singular()), fix),
        )
    };
    if entry.binding_count() > 1 {
        return refuse("R4_TOO_MANY_BINDINGS", "MAN-20", "is bound to several ports. Keep one.".to_owned());
    }
    if subject.node(entry.node_id()).is_none() {
        let id = excerpt(entry.node_id());
        return refuse(
            "R4_NODE_MISSING",
            "R4.c",
            format!("is bound to \"{id}\", which is not a node of this workflow."),
        );
    }
    // With no executor there is no schema, and guessing would only add noise to R1 or R9 (R4.d).
    let instance = subject.instance(entry.node_id())?;
    let (side, port) = (entry.side, entry.port());
    let bound = format!("is bound to the {} \"{}\" of {}", side.singular(), excerpt(port), instance.node.describe());
    if instance.definition.port_schema(side, port).is_none() {
        return refuse("R4_PORT_MISSING", "R4.d", format!("{bound}, {}", why_undeclared(instance, side, port)));
    }
    match instance.exposure(side, port) {
        Some(true) => None,
        Some(false) => {
            let message = about(entry, &format!("{bound}, which is hidden. Show the port."));
            let fix = FixAction::ExposePort { node: instance.node.index, direction: side, port: port.to_owned() };
            Some(Diagnostic::error("R10_EXPOSURE_HIDDEN_PORT", "R10", entry, message).with_fix("Show the port", fix))
        }
        None if reserved::is_internal(port)
            || side == Direction::Output && reserved::ENGINE_CHANNELS.contains(&port) =>
        {
            None
        }
        None => {
            let message =
                about(entry, &format!("{bound}, which its node type does not offer as a port, so no value passes."));
            Some(Diagnostic::warning("W_INTERFACE_PORT_SHUT", "R4.d", entry, message))
        }
    }
}

fn why_undeclared(instance: Instance<'_>, side: Direction, port: &str) -> &'static str {
    match (instance.dynamic_ports(side).any(|dynamic| dynamic.name == port), side) {
        (true, Direction::Input) => "which is a dynamic port. Bind it to an input node, and wire that here.",
        (true, Direction::Output) => "which is a dynamic port. Wire it to an output node, and bind that.",
        (false, _) => "which does not exist.",
    }
}
