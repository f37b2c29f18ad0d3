//! The ports that an author lists on one node: dynamic inputs, dynamic outputs and branches.

use runnel_model::names::first_free;
use runnel_model::value::{items, text};
use runnel_model::{Catalog, Direction, Document, EdgeRef, Instance, NodeRef, branch, lanes, reserved};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;

use crate::tree::{as_object, config_mut, put};
use crate::{EditError, wires};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum PortList {
    DynamicInputs,
    DynamicOutputs,
    Branches,
}

impl PortList {
    pub const ALL: [Self; 3] = [Self::DynamicInputs, Self::DynamicOutputs, Self::Branches];

    /// The setting that holds the list.
    pub fn key(self) -> &'static str {
        match self {
            Self::DynamicInputs => reserved::DYNAMIC_INPUTS,
            Self::DynamicOutputs => reserved::DYNAMIC_OUTPUTS,
            Self::Branches => reserved::BRANCHES,
        }
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Branches { "branch" } else { self.side().singular() }
    }

    fn side(self) -> Direction {
        if self == Self::DynamicInputs { Direction::Input } else { Direction::Output }
    }

    fn same_name(self, a: &str, b: &str) -> bool {
        if self == Self::Branches { branch::same(a, b) } else { a == b }
    }
}

pub(crate) fn dynamic_port(name: &str, lane: &str) -> Value {
    json!({"name": name, "label": name, "dataType": lane})
}

/// One node's list as it is in effect, which may still be its node type's default.
pub(crate) struct Listed<'a> {
    instance: Instance<'a>,
    list: PortList,
    rows: Vec<Value>,
}

impl<'a> Listed<'a> {
    pub fn of(node: NodeRef<'a>, catalog: &'a Catalog, list: PortList) -> Result<Self, EditError> {
        let instance = catalog.instance(node).filter(|instance| instance.definition.is_configurable(list.key()));
        let instance = instance.ok_or(EditError::NoPortList)?;
        Ok(Self { instance, list, rows: items(instance.setting(list.key())).to_vec() })
    }

    pub fn add(mut self, document: &mut Document) {
        let name = first_free(|number| format!("{}_{number}", self.list.noun()), |name| self.has_port(name));
        self.rows.push(match self.list {
            PortList::Branches => json!({"name": name, "value": name}),
            _ => dynamic_port(&name, lanes::MIXED),
        });
        self.store(document);
    }

    pub fn set(
        mut self,
        document: &mut Document,
        index: usize,
        key: &str,
        value: Option<Value>,
    ) -> Result<(), EditError> {
        if key == "name" {
            self.rename(document, index, value.as_ref().map_or("", text).trim())?;
        } else {
            put(as_object(self.row(index)?), key, value);
        }
        self.store(document);
        Ok(())
    }

    pub fn move_row(mut self, document: &mut Document, index: usize, to: usize) -> Result<(), EditError> {
        self.row(index.max(to))?;
        let row = self.rows.remove(index);
        self.rows.insert(to, row);
        self.store(document);
        Ok(())
    }

    pub fn remove(mut self, document: &mut Document, index: usize) -> Result<(), EditError> {
        let name = text(&self.row(index)?["name"]).to_owned();
        wires::retain(document, |edge| !self.is_wire_of(edge, &name));
        self.rows.remove(index);
        self.store(document);
        Ok(())
    }

    /// The port's wires go along, and so does what merely repeated its name.
    fn rename(&mut self, document: &mut Document, index: usize, name: &str) -> Result<(), EditError> {
        let old = text(&self.row(index)?["name"]).to_owned();
        if name.is_empty() {
            return Err(EditError::PortNameEmpty);
        }
        // Two ports of one name would share their wires, and no later rename could part them again.
        if !self.list.same_name(&old, name) && self.has_port(name) {
            return Err(EditError::PortNameTaken(name.to_owned()));
        }
        wires::repoint(document, self.list.side(), name, |edge| self.is_wire_of(edge, &old));
        let was_default = branch::same(text(self.instance.setting(reserved::DEFAULT_BRANCH)), &old);
        if self.list == PortList::Branches && was_default && !old.is_empty() {
            config_mut(document, self.instance.node).insert(reserved::DEFAULT_BRANCH.to_owned(), name.into());
        }
        let row = as_object(self.row(index)?);
        row.insert("name".to_owned(), name.into());
        // A row shows its name, so a label that stayed behind would name the port something the form does not.
        row.entry("label").and_modify(|label| *label = name.into());
        Ok(())
    }

    fn row(&mut self, index: usize) -> Result<&mut Value, EditError> {
        self.rows.get_mut(index).ok_or(EditError::Gone("port"))
    }

    fn has_port(&self, name: &str) -> bool {
        let ports = Direction::BOTH.into_iter().flat_map(|side| self.instance.ports(side));
        ports.into_iter().any(|entry| self.list.same_name(&entry.port.id, name))
    }

    /// Whether the wire is this row's alone: where a name is held twice, its wires stay with the other holder.
    fn is_wire_of(&self, edge: EdgeRef<'_>, name: &str) -> bool {
        let (node, port) = edge.end(self.list.side());
        let holders = || self.rows.iter().filter(|row| self.list.same_name(text(&row["name"]), name)).count();
        node == self.instance.node.id()
            && port.is_some_and(|port| self.list.same_name(port, name))
            && holders() == 1
            && self.instance.exposure(self.list.side(), name).is_none()
    }

    fn store(self, document: &mut Document) {
        config_mut(document, self.instance.node).insert(self.list.key().to_owned(), Value::Array(self.rows));
    }
}
