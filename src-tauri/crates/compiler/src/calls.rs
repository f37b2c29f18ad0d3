//! The workflows that a workflow calls, at any depth. They are checked and compiled with it, so that a run never meets
//! one that is missing, broken, endless, or changed since it started.

use indexmap::IndexMap;
use runnel_model::value::excerpt;
use runnel_model::{Catalog, Diagnostic, Document, Instance, Target};

use crate::subject::Subject;

/// Each level of calls is a run inside a run.
const DEEPEST: usize = 32;

struct Walk<'a> {
    catalog: &'a Catalog,
    /// The ids on the way down.
    chain: Vec<String>,
    sound: IndexMap<String, Document>,
}

/// Every called workflow by id, or what is wrong with each node that calls one.
pub(crate) fn gather(subject: &Subject<'_>) -> Result<IndexMap<String, Document>, Vec<Diagnostic>> {
    let mut walk =
        Walk { catalog: subject.catalog, chain: vec![subject.document.id().to_owned()], sound: IndexMap::new() };
    let fault = |instance: Instance<'_>| {
        let (code, cause) = walk.visit(instance.callee()?).err()?;
        let target = instance
            .definition
            .processor
            .calls
            .map_or(instance.node.into(), |key| Target::config(instance.node, [key]));
        Some(Diagnostic::error(code, "MAN-9", target, format!("{} {cause}", instance.node.describe())))
    };
    let faults: Vec<_> = subject.resolved().filter_map(fault).collect();
    if faults.is_empty() { Ok(walk.sound) } else { Err(faults) }
}

impl Walk<'_> {
    fn visit(&mut self, id: &str) -> Result<(), (&'static str, String)> {
        if self.sound.contains_key(id) {
            return Ok(());
        }
        let is_circular = self.chain.iter().any(|ancestor| ancestor == id);
        self.chain.push(id.to_owned());
        let result = match is_circular || self.chain.len() > DEEPEST {
            true if is_circular => {
                Err(("CALL_RECURSION", format!("starts calls that would never end: {}.", self.chain.join(" → "))))
            }
            true => {
                Err(("CALL_RECURSION", format!("starts calls more than {DEEPEST} deep: {}.", self.chain.join(" → "))))
            }
            false => self.descend(id),
        };
        self.chain.pop();
        result
    }

    fn descend(&mut self, id: &str) -> Result<(), (&'static str, String)> {
        let calls = format!("calls the workflow \"{}\"", excerpt(&self.chain[1..].join("\", which calls \"")));
        let missing = || {
            ("CALLED_WORKFLOW_MISSING", format!("{calls}, which is neither beside this file nor saved in the library."))
        };
        let called = self.catalog.workflow(id).ok_or_else(missing)?;
        let catalog = self.catalog.for_document(&called);
        let subject = Subject::new(&called, &catalog);
        if let Some(first) = crate::examine_alone(&subject, |_, _, _| {}).into_iter().find(Diagnostic::is_error) {
            // A processor that it lacks is one that its caller lacks.
            let code = if first.code == "R1_PLUGIN_MISSING" { first.code } else { "CALLED_WORKFLOW_INVALID" };
            return Err((code, format!("{calls}, which has errors. The first: {}", first.message)));
        }
        subject.resolved().filter_map(Instance::callee).try_for_each(|callee| self.visit(callee))?;
        self.sound.insert(id.to_owned(), called.clone());
        Ok(())
    }
}
