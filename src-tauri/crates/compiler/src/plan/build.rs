use indexmap::IndexMap;
use runnel_model::value::excerpt;
use runnel_model::{Direction, Document, Instance, Name, reserved};
use serde_json::{Value, json};

use super::{
    Declared, Excluded, OutputLayout, ParameterLayout, Phase, Plan, PlanEdge, PlanLoop, PlanNode, PlanType, WiredPort,
};
use crate::StageError;
use crate::graph::{EdgeKind, Graph, Link};
use crate::interface::Contract;
use crate::loops::Loops;
use crate::subject::Subject;

pub(crate) fn build(subject: &Subject<'_>, graph: &Graph<'_>, loops: &Loops) -> Result<Plan, StageError> {
    let running: Vec<usize> = graph.order.iter().copied().filter(|node| graph.runs(*node)).collect();
    let is_scheduled = |link: &&Link<'_>| {
        graph.runs(link.source)
            && graph.runs(link.target)
            && (link.kind.is_forward() || link.kind == EdgeKind::Loopback)
    };
    let scheduled: Vec<&Link<'_>> = graph.links.iter().filter(is_scheduled).collect();
    let builder = Builder {
        subject,
        graph,
        loops,
        node_places: places(subject.nodes.len(), running.iter().copied()),
        edge_places: places(subject.document.edges().len(), scheduled.iter().map(|link| link.edge.index)),
    };

    let mut types = IndexMap::new();
    let mut nodes = Vec::with_capacity(running.len());
    for node in running {
        let instance = subject.instances[node]
            .ok_or_else(|| StageError::NoExecutor { id: subject.nodes[node].id().to_owned() })?;
        let definition = instance.definition;
        let entry = types.entry(definition.node_type.id.as_str());
        nodes.push(builder.node(instance, entry.index()));
        entry.or_insert_with(|| PlanType {
            node_type_id: definition.node_type.id.clone(),
            processor: definition.processor.id.clone(),
            effect: definition.processor.effect,
            iterates: definition.processor.iterates,
            parameters: Declared::all_of(definition),
        });
    }
    let excluded = subject.nodes.iter().zip(&graph.exclusions);
    Ok(Plan {
        document: frozen_document(subject),
        called: IndexMap::new(),
        tool_of: None,
        parameter_schema: Contract::effective(subject.document, subject.catalog).parameter_schema,
        types: types.into_values().collect(),
        edges: scheduled.into_iter().filter_map(|link| builder.edge(link, &nodes)).collect(),
        nodes,
        loops: (0..loops.0.len()).filter_map(|index| builder.plan_loop(index)).collect(),
        excluded: excluded
            .filter_map(|(node, reason)| Some(Excluded { id: node.id().to_owned(), reason: (*reason)? }))
            .collect(),
    })
}

/// From positions in the document to positions in the plan.
fn places(count: usize, kept: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
    let mut places = vec![None; count];
    kept.enumerate().for_each(|(place, index)| places[index] = Some(place));
    places
}

/// The document with no cached metadata, and with today's record of every node type it uses.
fn frozen_document(subject: &Subject<'_>) -> Document {
    let mut document = subject.document.clone();
    subject.catalog.strip(&mut document);
    let used: IndexMap<_, _> =
        subject.resolved().map(|node| (&node.definition.node_type.id, &node.definition.node_type)).collect();
    document
        .set_extension(Document::NODE_TYPES, used.into_values().map(|node_type| json!(node_type)).collect::<Value>());
    document
}

struct Builder<'s, 'a> {
    subject: &'s Subject<'a>,
    graph: &'s Graph<'a>,
    loops: &'s Loops,
    node_places: Vec<Option<usize>>,
    edge_places: Vec<Option<usize>>,
}

impl<'a> Builder<'_, 'a> {
    fn edges<'l>(&self, links: impl IntoIterator<Item = &'l Link<'l>>) -> super::Edges {
        links.into_iter().filter_map(|link| self.edge_places[link.edge.index]).collect()
    }

    fn node(&self, instance: Instance<'a>, plan_type: usize) -> PlanNode {
        let (index, id) = (instance.node.index, instance.node.id());
        let parameters = ParameterLayout::of(instance);
        let waits = self.graph.waits(index);
        let ports = waits.ports.into_iter().map(|(name, links)| WiredPort {
            name: name.map(Name::from),
            slot: name.and_then(|name| parameters.input_slot(name)),
            edges: self.edges(links),
        });
        let wired = self
            .graph
            .outgoing(index)
            .filter(|link| link.kind != EdgeKind::Trigger)
            .filter_map(|link| link.edge.source_port());
        let declared = self.subject.document.manifest(Direction::Output).filter(|entry| entry.node_id() == id);
        let is_routed = |link: &Link<'_>| link.edge.is_error() && self.edge_places[link.edge.index].is_some();
        PlanNode {
            id: id.to_owned(),
            title: excerpt(instance.node.title()),
            plan_type,
            ports: ports.collect(),
            parameters,
            outputs: OutputLayout::of(instance, wired.chain(declared.map(|entry| entry.port()))),
            max_retries: instance.max_retries(),
            needs_confirmation: instance.needs_confirmation(),
            triggers: (!waits.triggers.is_empty()).then(|| self.edges(waits.triggers)),
            outgoing: self.edges(self.graph.outgoing(index)),
            routes_errors: self.graph.outgoing(index).any(is_routed),
            loops: self.loops.containing(index).collect(),
            driven_by: (0..self.loops.0.len()).filter(|found| self.loops.0[*found].driven.contains(index)).collect(),
            callee: instance.callee().map(str::to_owned),
            tools: Vec::new(),
            tool_feeds: Vec::new(),
            heads: self.loops.0.iter().position(|found| found.heads.contains(&index)),
        }
    }

    fn edge(&self, link: &Link<'_>, nodes: &[PlanNode]) -> Option<PlanEdge> {
        let (source, target) = (self.node_places[link.source]?, self.node_places[link.target]?);
        let source_port = link.edge.source_port();
        let loopback_slot = || nodes[target].parameters.input_slot(reserved::LOOP_BACK);
        Some(PlanEdge {
            edge_id: link.edge.id().to_owned(),
            source,
            target,
            kind: link.kind,
            source_port: source_port.map(Name::from),
            source_slot: source_port.and_then(|port| nodes[source].outputs.slot(port)),
            loopback_slot: (link.kind == EdgeKind::Loopback).then(loopback_slot).flatten(),
            from_error: link.edge.is_error(),
            branch_name: link.branch.map(Name::from),
            has_condition: link.edge.has_condition(),
            phase: self.phase(link),
            shared_loop: self
                .loops
                .containing(link.source)
                .rfind(|index| self.loops.0[*index].body.contains(link.target)),
            side_loops: self.loops.driving_from_aside(link.source, link.target).collect(),
        })
    }

    /// A port that tells of the whole loop is followed after the last item too, unless it leads to work on an item.
    fn phase(&self, link: &Link<'_>) -> Phase {
        let by_port = |link: &Link<'_>| match link.edge.source_port() {
            Some("collected_results") => Phase::AfterLastItem,
            Some("total_count" | "loop_active" | "has_more" | reserved::ERROR) => Phase::Always,
            _ => Phase::EachItem,
        };
        let is_reached = |phase| {
            self.graph.outgoing(link.source).any(|other| {
                other.kind.is_forward()
                    && by_port(other) == phase
                    && self.graph.descendants[other.target].contains(link.target)
            })
        };
        let is_in_body =
            || self.loops.0.iter().any(|found| found.heads.contains(&link.source) && found.body.contains(link.target));
        match by_port(link) {
            _ if !self.subject.iterates(link.source) || link.edge.is_error() => Phase::Always,
            Phase::Always if is_in_body() || is_reached(Phase::EachItem) && !is_reached(Phase::AfterLastItem) => {
                Phase::EachItem
            }
            phase => phase,
        }
    }

    fn plan_loop(&self, index: usize) -> Option<PlanLoop> {
        let found = &self.loops.0[index];
        let later = || (index + 1..self.loops.0.len()).map(|other| (other, &self.loops.0[other].body));
        let mut body: Vec<_> = found.body.ones().filter_map(|node| self.node_places[node]).collect();
        body.sort_unstable();
        Some(PlanLoop {
            head: self.node_places[*found.heads.first()?]?,
            body,
            nested: later().filter(|(_, body)| body.is_subset(&found.body)).map(|(other, _)| other).collect(),
            feeds: later().filter(|(_, body)| !body.is_disjoint(&found.driven)).map(|(other, _)| other).collect(),
        })
    }
}
