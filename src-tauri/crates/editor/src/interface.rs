//! The workflow's declared inputs and outputs, in the editor's spelling (MAN-20).

use runnel_model::names::free_name;
use runnel_model::{Direction, Document, InterfaceEntry, NodeRef};
use serde_json::{Value, json};

use crate::tree::{self, as_object, list_at, object_at, put};
use crate::{DeclaredDetail, EditError};

pub(crate) fn declare(document: &mut Document, side: Direction, node: NodeRef<'_>, port: &str) {
    let name = free_name(port, |name| document.interface(side).any(|entry| entry.name() == name));
    let entry = json!({"id": name, "bindings": [{"nodeId": node.id(), "portId": port}]});
    list_at(object_at(document.map_mut(), "interface"), side.plural()).push(entry);
}

pub(crate) fn set(
    document: &mut Document,
    side: Direction,
    index: usize,
    detail: &DeclaredDetail,
) -> Result<(), EditError> {
    let entry = entries(document, side).and_then(|entries| entries.get_mut(index));
    let entry = as_object(entry.ok_or(EditError::Gone(side.singular()))?);
    match detail {
        DeclaredDetail::Name { name } => put(entry, "id", Some(name.as_str().into())),
        DeclaredDetail::Description { description } => {
            put(entry, "description", (!description.is_empty()).then(|| description.as_str().into()));
        }
        DeclaredDetail::Required { required } => put(entry, "required", required.then_some(Value::Bool(true))),
    }
    Ok(())
}

/// An interface that this empties is removed, as it is absent when nothing is declared (STORE-14).
pub(crate) fn retain(document: &mut Document, side: Direction, keep: impl Fn(usize, InterfaceEntry<'_>) -> bool) {
    if tree::retain(entries(document, side), |index, json| keep(index, InterfaceEntry { side, index, json })) {
        let interface = object_at(document.map_mut(), "interface");
        interface.shift_remove(side.plural());
        if interface.is_empty() {
            document.map_mut().shift_remove("interface");
        }
    }
}

fn entries(document: &mut Document, side: Direction) -> Option<&mut Value> {
    document.map_mut().get_mut("interface")?.get_mut(side.plural())
}
