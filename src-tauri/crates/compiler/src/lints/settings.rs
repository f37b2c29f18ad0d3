//! What a processor itself finds wrong with a node's settings, such as a schedule that never comes.

use runnel_model::{Diagnostic, Target};

use crate::subject::Subject;

pub(super) fn check(subject: &Subject<'_>, found: &mut Vec<Diagnostic>) {
    for instance in subject.resolved() {
        for (key, fault) in instance.definition.processor.check.iter().flat_map(|check| check(instance)) {
            let message = format!("{}: {fault}", instance.node.describe());
            found.push(Diagnostic::warning("W_SETTING", "CFG-10", Target::config(instance.node, [key]), message));
        }
    }
}
