//! Nodes that never run, that may run too early, or that may be handed two values for one port.

use runnel_model::{Diagnostic, FixAction, Instance, Role};

use super::flow::{Facts, Flow, Never};
use crate::graph::{Exclusion, Graph, Link};
use crate::plan::ParameterLayout;
use crate::subject::Subject;

pub(super) fn check<'a>(subject: &Subject<'a>, graph: &Graph<'a>, flow: &Flow<'_, 'a>, found: &mut Vec<Diagnostic>) {
    for instance in subject.resolved() {
        let node = instance.node.index;
        let cause = match (&flow.nodes[node], graph.exclusions[node]) {
            (Ok(_), _) => {
                check_ports(subject, graph, flow, instance, found);
                continue;
            }
            (_, Some(Exclusion::LoopbackOnly)) => {
                "only a loopback wire enters it, and that closes no loop. Wire an input or its trigger".to_owned()
            }
            (Err(Never::Conflict(decider)), _) => format!(
                "it waits for inputs from different outcomes of {}, and only one happens. Wire them to the same input, or trigger it from each",
                subject.nodes[*decider].describe()
            ),
            // Only the first node that cannot run is worth a warning; what follows it is mended with it.
            _ => continue,
        };
        let message = format!("{} can never run: {cause}.", instance.node.describe());
        found.push(Diagnostic::warning("W_NODE_NEVER_RUNS", "DATA-4", instance.node, message));
    }
}

fn check_ports<'a>(
    subject: &Subject<'a>,
    graph: &Graph<'a>,
    flow: &Flow<'_, 'a>,
    instance: Instance<'a>,
    found: &mut Vec<Diagnostic>,
) {
    let waits = graph.waits(instance.node.index);
    if waits.triggers.is_empty() && waits.ports.iter().all(|(_, links)| links.len() < 2) {
        return;
    }
    let layout = ParameterLayout::of(instance);
    let triggers: Vec<_> = waits.triggers.iter().filter_map(|link| Some((*link, flow.along(link)?))).collect();
    let name = |node: usize| subject.nodes[node].describe();
    for (port, links) in &waits.ports {
        let Some(port) = port.filter(|port| layout.input_slot(port).is_some()) else { continue };
        let sources: Vec<_> = links
            .iter()
            .filter(|link| can_deliver(subject, link))
            .filter_map(|link| Some((*link, flow.along(link)?)))
            .collect();

        if let Some((trigger, late)) =
            triggers.iter().find_map(|(trigger, fired)| Some((trigger, late_source(fired, &sources)?)))
        {
            let message = format!(
                "{} starts as soon as {} triggers it, which may be before {} has filled its input \"{port}\". Trigger it from a later node.",
                instance.node.describe(),
                name(trigger.source),
                name(late.source),
            );
            let diagnostic = Diagnostic::warning("W_TRIGGER_BEFORE_DATA", "DATA-4", trigger.edge, message);
            // A lone trigger that decides nothing only does harm: without it the node waits for its data.
            let is_needless = triggers.len() == 1
                && sources
                    .iter()
                    .all(|(_, facts)| facts.guards.clone().and(&triggers[0].1.guards).as_ref() == Ok(&facts.guards));
            let fix = FixAction::RemoveEdge { edge: trigger.edge.index };
            found.push(if is_needless {
                diagnostic.with_fix("Remove the trigger, so that it waits for its data", fix)
            } else {
                diagnostic
            });
        }

        let pairs = sources
            .iter()
            .enumerate()
            .flat_map(|(index, later)| sources[..index].iter().map(move |earlier| (earlier, later)));
        if let Some(((first, _), (second, _))) = pairs.into_iter().find(|(a, b)| collide(a, b, !triggers.is_empty())) {
            let message = format!(
                "{} and {} can both fill the input \"{port}\" of {}, which takes only one value. Remove a wire, or give each its own input.",
                name(first.source),
                name(second.source),
                instance.node.describe(),
            );
            let fix = FixAction::RemoveEdge { edge: second.edge.index };
            found.push(
                Diagnostic::warning("W_PORT_COLLISION", "DATA-2", second.edge, message)
                    .with_fix("Remove this wire", fix),
            );
        }
    }
}

/// False where the wire leaves a port that holds no value, or that does not exist.
fn can_deliver(subject: &Subject<'_>, link: &Link<'_>) -> bool {
    let side = runnel_model::Direction::Output;
    let port = link.edge.source_port().filter(|port| *port != runnel_model::reserved::TRIGGER && link.branch.is_none());
    let exists = |source: Instance<'_>, port| {
        source.exposure(side, port).is_some() || source.dynamic_ports(side).any(|known| known.name == port)
    };
    subject.role(link.source) != Role::Terminal
        && port.is_some_and(|port| subject.instances[link.source].is_none_or(|source| exists(source, port)))
}

type Source<'l, 'a> = (&'l Link<'a>, Facts<'a>);

/// A source that can run along with this trigger, if none of the port's is sure to be in time.
fn late_source<'l, 'a>(fired: &Facts<'a>, sources: &[Source<'l, 'a>]) -> Option<&'l Link<'a>> {
    let mut possible = sources.iter().filter(|(_, facts)| facts.guards.clone().and(&fired.guards).is_ok());
    // A source in the same pass is in time: the scheduler holds its consumer back.
    let is_in_time =
        |(link, facts): &Source<'_, '_>| fired.done.contains(link.source) || facts.latest <= fired.earliest;
    if possible.clone().any(is_in_time) { None } else { possible.next().map(|(link, _)| *link) }
}

fn collide((a, facts_a): &Source<'_, '_>, (b, facts_b): &Source<'_, '_>, is_triggered: bool) -> bool {
    // A second try that runs only sometimes, and after the first, is meant to replace its value.
    let is_ordered = a.source != b.source && (facts_a.done.contains(b.source) || facts_b.done.contains(a.source));
    let is_second_try = is_triggered && is_ordered && facts_a.guards != facts_b.guards;
    let is_duplicate = a.source == b.source && a.edge.source_handle() == b.edge.source_handle();
    !is_second_try && !is_duplicate && facts_a.guards.clone().and(&facts_b.guards).is_ok()
}
