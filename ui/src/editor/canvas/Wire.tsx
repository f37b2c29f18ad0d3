import {
  BaseEdge,
  type ConnectionLineComponentProps,
  type EdgeProps,
  getBezierPath,
  getSmoothStepPath,
} from "@xyflow/react";
import { memo } from "react";
import { hue, iconPath } from "../../kit/Icon";
import { toneIcons } from "../../kit/layout";
import { useRun } from "../../runs/state";
import { toneOf, useEditor, useLaneColor } from "../state";
import type { FlowEdge } from "./flow";
import { useWiring } from "./wiring";

/** Ends nearer than this in height leave no room between their nodes, so the wire goes round below. */
const CLEARANCE = 120;

function pathOf(ends: Parameters<typeof getBezierPath>[0]) {
  const { sourceX, sourceY, targetX, targetY } = ends;
  if (targetX >= sourceX) return getBezierPath(ends);
  // A curve that leads back to the left would pass behind its own two nodes.
  const centerY = Math.abs(targetY - sourceY) < CLEARANCE ? Math.max(sourceY, targetY) + CLEARANCE : undefined;
  return getSmoothStepPath({ ...ends, borderRadius: 14, offset: 18, centerY });
}

export const Wire = memo(function Wire({ data, ...ends }: EdgeProps<FlowEdge>) {
  const [path, x, y] = pathOf(ends);
  const key = data?.view.key ?? "";
  const showsPast = useRun((state) => state.pastGraph !== null);
  const tone = useEditor((state) => (showsPast ? undefined : toneOf(state.problemsByEdge.get(key))));
  const color = useLaneColor(data?.view.lane ?? "");
  return (
    <g className={`wire ${data?.view.style}-wire`} style={hue(color)} data-edge={key} data-tone={tone}>
      <BaseEdge path={path} interactionWidth={16} />
      {tone && (
        <g className="wire-mark" transform={`translate(${x} ${y}) scale(0.7)`}>
          <circle r={16} />
          <path d={iconPath(toneIcons[tone])} transform="translate(-12 -12.5)" />
        </g>
      )}
    </g>
  );
});

export function DraggedWire({ fromX, fromY, fromPosition, toX, toY, toPosition }: ConnectionLineComponentProps) {
  const color = useLaneColor(useWiring((state) => state.from?.port.lane ?? ""));
  const [path] = getBezierPath({
    sourceX: fromX,
    sourceY: fromY,
    sourcePosition: fromPosition,
    targetX: toX,
    targetY: toY,
    targetPosition: toPosition,
  });
  return (
    <g className="wire" style={hue(color)}>
      <path className="react-flow__edge-path" d={path} />
    </g>
  );
}
