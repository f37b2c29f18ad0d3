//! The names of a node's dynamic ports (DYN-3, DYN-5).

use std::collections::HashSet;

use runnel_model::value::excerpt;
use runnel_model::{Diagnostic, Direction, DynamicPort, Instance, Target, reserved};

pub(super) fn check(instance: Instance<'_>, found: &mut Vec<Diagnostic>) {
    let mut taken = HashSet::new();
    for side in Direction::BOTH {
        for DynamicPort { index, name, .. } in instance.dynamic_definitions(side) {
            let target = || Target::config(instance.node, [DynamicPort::key(side), &index.to_string(), "name"]);
            let about = |fault| {
                format!("The {} \"{}\" of {} {fault}", side.singular(), excerpt(name), instance.node.describe())
            };
            let refuse = |code, fault| Diagnostic::error(code, "DYN-3", target(), about(fault));
            found.push(if !DynamicPort::is_well_formed(name) {
                refuse(
                    "DYN_NAME_FORMAT",
                    "needs a name that starts with a letter and has only the letters A to Z, digits and \"_\".",
                )
            } else if reserved::is_reserved_port_name(name) {
                refuse("DYN_NAME_RESERVED", "has a name that is reserved. Choose another.")
            } else if !taken.insert(name) {
                refuse(
                    "DYN_NAME_DUPLICATE",
                    "has the name of another of its ports. Inputs and outputs all need their own.",
                )
            } else if instance.declares(side, name) {
                Diagnostic::warning(
                    "W_DYN_NAME_SHADOWED",
                    "DYN-5",
                    target(),
                    about("is ignored, since the node has one of that name already. Rename it."),
                )
            } else {
                continue;
            });
        }
    }
}
