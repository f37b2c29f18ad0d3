import { Handle, Position } from "@xyflow/react";
import type { Direction, NodeView, PortView } from "../../backend";
import { hue, Icon } from "../../kit/Icon";
import { useRun } from "../../runs/state";
import { useEditor, useLaneColor } from "../state";
import { flowId } from "./flow";
import { portOffset, rowsOf } from "./geometry";
import { canJoin, useWiring } from "./wiring";

export function Ports({ view }: { view: NodeView }) {
  const side = (name: Direction, ports: PortView[], opposite: PortView[]) =>
    ports.map((port) => (
      <Port
        key={port.id}
        node={view.key}
        side={name}
        port={port}
        top={portOffset(view, ports, port)}
        alone={rowsOf(ports).indexOf(port) >= rowsOf(opposite).length}
      />
    ));
  return (
    <>
      {side("input", view.inputs, view.outputs)}
      {side("output", view.outputs, view.inputs)}
    </>
  );
}

interface PortProps {
  node: string;
  side: Direction;
  port: PortView;
  top: number;
  /** No port faces it, so its name may take the whole row. */
  alone: boolean;
}

function Port({ node, side, port, top, alone }: PortProps) {
  const laneName = useEditor((state) => state.lanes.get(port.lane)?.name ?? port.lane);
  const editable = useRun((state) => state.pastGraph === null);
  const offer = useWiring(({ from }) => {
    if (!from || (from.node === node && from.port === port)) return undefined;
    return canJoin(from, { node, side, port }) ? "fits" : "dimmed";
  });
  const declared = port.declaredAs === null ? "" : `The workflow’s ${side} “${port.declaredAs}”`;
  const help = port.stale ? "A wire names this port, but the node does not show it." : port.description;
  return (
    <div
      className={`port ${side}-port ${port.role}-port ${port.stale ? "stale" : ""} ${alone ? "alone" : ""}`}
      style={{ top, ...hue(useLaneColor(port.lane)) }}
      data-port={`${side}:${port.id}`}
      data-offer={offer}
      title={[`${port.name} (${laneName})`, help, declared].filter(Boolean).join("\n")}
    >
      <Handle
        id={flowId(port.id)}
        type={side === "input" ? "target" : "source"}
        position={side === "input" ? Position.Left : Position.Right}
        isConnectable={editable && !port.stale}
      />
      {port.role !== "trigger" && (
        <span className="truncate">
          {port.name}
          {port.required && " *"}
        </span>
      )}
      {declared && <Icon name={side === "input" ? "play-circle-outline" : "flag-checkered"} size={14} />}
    </div>
  );
}
