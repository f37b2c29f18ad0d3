//! How two states of a workflow differ, in a user's terms. Nodes are matched by key, and wires by their ends.

use std::collections::HashSet;

use runnel_model::value::{entries, equal};
use runnel_model::{Direction, Document, EdgeRef, NodeRef, reserved};
use serde::Serialize;
use serde_json::Value;
use specta::Type;

use crate::Keys;
use crate::reach::reach;
use crate::tree::list_at;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
    /// Its position alone differs.
    Moved,
}

/// One thing that was `before` and is `after`. Null stands for not set.
#[derive(Debug, Clone, PartialEq)]
pub struct Detail {
    pub name: String,
    pub before: Value,
    pub after: Value,
}

pub struct Difference {
    /// The later state together with the nodes and wires that it lost, so that all can be drawn at once.
    pub merged: Document,
    pub workflow: Vec<Detail>,
    /// By index in `merged`, as are the wires.
    pub nodes: Vec<(usize, ChangeKind, Vec<Detail>)>,
    pub wires: Vec<(usize, ChangeKind)>,
}

type Ends<'a> = [(&'a str, Option<&'a str>); 2];

fn ends(edge: EdgeRef<'_>) -> Ends<'_> {
    Direction::BOTH.map(|side| edge.end(side))
}

fn detail(name: &str, before: &Value, after: &Value) -> Option<Detail> {
    (!equal(before, after)).then(|| Detail { name: name.to_owned(), before: before.clone(), after: after.clone() })
}

fn keyed_details<'a>(before: &'a Value, after: &'a Value) -> impl Iterator<Item = Detail> {
    let lost = entries(before).keys().filter(|key| !entries(after).contains_key(*key));
    entries(after).keys().chain(lost).filter_map(|key| detail(key, &before[key], &after[key]))
}

fn node_details(before: NodeRef<'_>, after: NodeRef<'_>) -> Vec<Detail> {
    let own = [
        detail("Name", &before.title().into(), &after.title().into()),
        detail("Node type", &before.node_type_id().into(), &after.node_type_id().into()),
    ];
    let settings = keyed_details(before.raw_config(), after.raw_config());
    own.into_iter().flatten().chain(settings.filter(|setting| setting.name != reserved::TITLE)).collect()
}

pub fn difference(before: &Document, after: &Document) -> Difference {
    let (old_keys, new_keys) = (Keys::of(before), Keys::of(after));
    let (mut merged, mut nodes, mut wires) = (after.clone(), Vec::new(), Vec::new());
    for (node, key) in after.nodes().zip(&new_keys.nodes) {
        match old_keys.find_node(before, key).map(|old| (old, node_details(old, node))) {
            None => nodes.push((node.index, ChangeKind::Added, Vec::new())),
            Some((_, details)) if !details.is_empty() => nodes.push((node.index, ChangeKind::Changed, details)),
            Some((old, _)) if old.position() != node.position() => {
                nodes.push((node.index, ChangeKind::Moved, Vec::new()));
            }
            Some(_) => {}
        }
    }
    for (node, _) in before.nodes().zip(&old_keys.nodes).filter(|(_, key)| new_keys.node_index(key).is_none()) {
        nodes.push((merged.nodes().len(), ChangeKind::Removed, Vec::new()));
        list_at(merged.map_mut(), "nodes").push(node.json.clone());
    }

    let [old_wires, new_wires] = [before, after].map(|state| state.edges().map(ends).collect::<HashSet<_>>());
    let added = after.edges().filter(|edge| !old_wires.contains(&ends(*edge)));
    wires.extend(added.map(|edge| (edge.index, ChangeKind::Added)));
    for edge in before.edges().filter(|edge| !new_wires.contains(&ends(*edge))) {
        wires.push((merged.edges().len(), ChangeKind::Removed));
        list_at(merged.map_mut(), "edges").push(edge.json.clone());
    }

    let (old, new) = (before.json(), after.json());
    let workflow = [
        detail("Name", &old["name"], &new["name"]),
        detail("Description", &before.description().into(), &after.description().into()),
        detail("Inputs", &old["interface"]["inputs"], &new["interface"]["inputs"]),
        detail("Outputs", &old["interface"]["outputs"], &new["interface"]["outputs"]),
    ];
    let settings = keyed_details(before.extension(Document::SETTINGS), after.extension(Document::SETTINGS));
    Difference { merged, workflow: workflow.into_iter().flatten().chain(settings).collect(), nodes, wires }
}

/// The ids of the nodes whose results from a run of `ran` the `draft` might not give again.
///
/// A `fixed` node gives the same whatever it is fed, and a `changed` one differs in a way that no document shows.
pub fn outdated<'a>(
    ran: &Document,
    draft: &'a Document,
    is_fixed: impl Fn(&str) -> bool,
    is_changed: impl Fn(&str) -> bool,
) -> HashSet<&'a str> {
    const LOOKS: [&str; 4] = [reserved::TITLE, reserved::DESCRIPTION, reserved::VISUAL_TYPE, reserved::PORTS];
    let old_keys = Keys::of(ran);
    let is_edited = |node: NodeRef<'_>| {
        old_keys.find_node(ran, node.id()).is_none_or(|old| {
            old.node_type_id() != node.node_type_id()
                || keyed_details(old.raw_config(), node.raw_config()).any(|setting| !LOOKS.contains(&&*setting.name))
        })
    };
    // A run that went only so far had its loop cut open, which is no edit.
    let counts = |edge: EdgeRef<'_>| !edge.is_loopback() || old_keys.node_index(edge.source()).is_some();
    let old_wires: HashSet<_> = ran.edges().map(ends).collect();
    let new_wires: HashSet<_> = draft.edges().filter(|edge| counts(*edge)).map(ends).collect();
    let rewired: HashSet<_> = old_wires.symmetric_difference(&new_wires).map(|[(target, _), _]| *target).collect();
    let starts = draft.nodes().filter(|node| {
        is_changed(node.id()) || !is_fixed(node.id()) && (rewired.contains(node.id()) || is_edited(*node))
    });
    reach(draft, starts.map(NodeRef::id), Direction::Output, |edge| counts(edge) && !is_fixed(edge.target()))
}
