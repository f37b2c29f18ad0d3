//! Wires that cannot carry what their author meant them to.

use runnel_model::value::{excerpt, nearest};
use runnel_model::{Diagnostic, Direction, EdgeRef, FixAction, Instance, InstancePort, PortOrigin, branch, reserved};

use crate::subject::Subject;

pub(super) fn check(subject: &Subject<'_>, found: &mut Vec<Diagnostic>) {
    let ports = |side| -> Vec<_> {
        subject.instances.iter().map(|node| node.map(|node| node.ports(side)).unwrap_or_default()).collect()
    };
    let sides = [(Direction::Output, ports(Direction::Output)), (Direction::Input, ports(Direction::Input))];
    for edge in subject.document.edges() {
        let [source, target] = sides.each_ref().map(|(side, ports)| {
            let (instance, name) =
                subject.end(edge, *side).filter(|(instance, _)| instance.definition.is_executable())?;
            let ports = &ports[instance.node.index];
            let is_named = |known: &&InstancePort| {
                known.port.id == name || known.origin == PortOrigin::Branch && branch::same(&known.port.id, name)
            };
            let port = ports.iter().find(is_named);
            if port.is_none() && !edge.is_tool() {
                found.extend(unknown_port(subject, edge, *side, instance, name, ports));
            }
            Some((instance, &port?.port))
        });
        if let Some(((from, output), (to, input))) = source.zip(target)
            && !subject.catalog.lanes().compatible(&output.lane, &input.lane)
        {
            let message = format!(
                "The output \"{}\" of {} carries {}, but the input \"{}\" of {} takes {}. Convert the value on its way, or change a port's type.",
                output.id,
                from.node.describe(),
                output.lane,
                input.id,
                to.node.describe(),
                input.lane,
            );
            found.push(Diagnostic::warning("W_LANE_MISMATCH", "SCH-39", edge, message));
        }
        if edge.has_condition() {
            let message = format!(
                "The condition on the wire to {} is never evaluated. Use a gateway to branch.",
                subject.describe(edge.target())
            );
            found.push(Diagnostic::warning("W_EDGE_CONDITION", "EDGE-8", edge, message));
        }
    }
}

fn unknown_port(
    subject: &Subject<'_>,
    edge: EdgeRef<'_>,
    direction: Direction,
    instance: Instance<'_>,
    name: &str,
    ports: &[InstancePort],
) -> Option<Diagnostic> {
    // These pass whether or not they are drawn (CFG-8, EXPO-12).
    if instance.declares(direction, name) && (reserved::is_internal(name) || reserved::ENGINE_CHANNELS.contains(&name))
    {
        return None;
    }
    let far_end = if direction == Direction::Input { Direction::Output } else { Direction::Input };
    let is_wired_already = |port: &&str| {
        let mut parallel = subject.document.edges().filter(|other| other.end(far_end) == edge.end(far_end));
        parallel.any(|other| other.end(direction) == (instance.node.id(), Some(*port)))
    };
    let shown = ports.iter().filter(|known| known.exposed).map(|known| known.port.id.as_str());
    let near = nearest(name, shown).filter(|port| !is_wired_already(port));
    let effect = match direction {
        Direction::Output if !instance.branch_ports().is_empty() => {
            "so this wire is followed whichever branch is taken"
        }
        _ => "so this wire carries no value",
    };
    let advice = match near {
        _ if instance.declares(direction, name) => " Its node type does not offer that one as a port.".to_owned(),
        Some(near) => format!(" Did you mean \"{near}\"?"),
        None => String::new(),
    };
    let message = format!(
        "{} has no {} \"{}\", {effect}.{advice}",
        instance.node.describe(),
        direction.singular(),
        excerpt(name)
    );
    let diagnostic = Diagnostic::warning("W_EDGE_PORT_UNKNOWN", "R7.d", edge, message);
    Some(match near {
        Some(near) => diagnostic.with_fix(
            format!("Wire it to \"{near}\""),
            FixAction::SetEdgePort { edge: edge.index, direction, port: near.to_owned() },
        ),
        None => diagnostic.with_fix("Remove this wire", FixAction::RemoveEdge { edge: edge.index }),
    })
}
