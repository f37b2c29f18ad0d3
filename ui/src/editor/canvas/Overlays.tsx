// What is drawn among the nodes and is none: the outlines of loops, and the guides of a drag.
import { ViewportPortal } from "@xyflow/react";
import type { Graph } from "../graph";
import { outlinesOf } from "./outlines";
import { useCanvas } from "./state";

export function LoopOutlines({ graph }: { graph: Graph }) {
  const held = useCanvas((state) => state.held);
  return (
    <ViewportPortal>
      <svg className="overlay loops" aria-hidden="true">
        {outlinesOf(graph, held).map(({ head, path }) => (
          <path key={head} d={path} data-loop={head} />
        ))}
      </svg>
    </ViewportPortal>
  );
}

export function Guides() {
  const guides = useCanvas((state) => state.guides);
  return (
    <ViewportPortal>
      {guides.map(({ from, to }, index) => (
        <div
          key={index}
          className="guide"
          style={{
            left: Math.min(from.x, to.x),
            top: Math.min(from.y, to.y),
            width: Math.abs(from.x - to.x),
            height: Math.abs(from.y - to.y),
          }}
        />
      ))}
    </ViewportPortal>
  );
}
