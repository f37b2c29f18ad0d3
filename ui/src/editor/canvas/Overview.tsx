// A large graph seen from afar is one <canvas>: hundreds of nodes as elements take several times longer a frame.
import { useViewportStore } from "@xyflow/react";
import { useLayoutEffect, useMemo, useRef } from "react";
import { useTheme } from "../../app/theme";
import type { LaneView, NodeStatus, NodeView, PortRef, PortView } from "../../backend";
import { useRun } from "../../runs/state";
import type { Graph } from "../graph";
import { toneOf, useEditor } from "../state";
import { portOffset, sizeOf } from "./geometry";

/** Below this zoom a name would be a smudge. */
const NAMES_ZOOM = 0.18;
const NAME_SIZE = 36;

const rings: Partial<Record<NodeStatus | "error" | "warning", string>> = {
  running: "var(--info)",
  completed: "var(--success)",
  failed: "var(--danger)",
  interrupted: "var(--warning)",
  error: "var(--danger)",
  warning: "var(--warning)",
};

/** One path a colour, so that a frame costs a few calls however many shapes there are. */
class Paths extends Map<string, Path2D> {
  of(color: string): Path2D {
    const path = this.get(color) ?? new Path2D();
    this.set(color, path);
    return path;
  }
}

function addBox(path: Path2D, node: NodeView) {
  const { width, height } = sizeOf(node);
  path.rect(node.at.x, node.at.y, width, height);
}

function shapesOf({ nodes, edges }: Graph, lanes: ReadonlyMap<string, LaneView>) {
  const [wires, boxes] = [new Paths(), new Paths()];
  const end = ({ node: key, port }: PortRef, side: (node: NodeView) => PortView[]) => {
    const node = nodes.get(key);
    const view = node && side(node).find(({ id }) => id === port);
    return node && view && { x: node.at.x, y: node.at.y + portOffset(node, side(node), view), ...sizeOf(node) };
  };
  for (const edge of edges.values()) {
    const [from, to] = [end(edge.from, (node) => node.outputs), end(edge.to, (node) => node.inputs)];
    if (!from || !to) continue;
    const path = wires.of(lanes.get(edge.lane)?.color ?? "var(--fd-node-slate)");
    path.moveTo(from.x + from.width, from.y);
    path.lineTo(to.x, to.y);
  }
  for (const node of nodes.values()) {
    addBox(boxes.of(`color-mix(in srgb, ${node.look.color} 45%, var(--surface-raised))`), node);
  }
  return { wires, boxes };
}

/** A canvas knows no custom properties, so an element works each colour out, once a theme. */
function colorResolver() {
  const known = new Map<string, string>();
  return (color: string): string => {
    if (!known.has(color)) {
      const probe = document.body.appendChild(document.createElement("i"));
      probe.style.color = color;
      known.set(color, getComputedStyle(probe).color);
      probe.remove();
    }
    return known.get(color) ?? color;
  };
}

export function Overview({ graph }: { graph: Graph }) {
  const element = useRef<HTMLCanvasElement>(null);
  const { transform, width, height } = useViewportStore();
  const lanes = useEditor((state) => state.lanes);
  const problems = useEditor((state) => state.problemsByNode);
  const selected = useEditor((state) => state.selection.nodes);
  const progress = useRun((state) => state.nodes);
  const showsPast = useRun((state) => state.pastGraph !== null);
  const dark = useTheme((state) => state.dark);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another theme gives other colours
  const resolve = useMemo(colorResolver, [dark]);
  const shapes = useMemo(() => shapesOf(graph, lanes), [graph, lanes]);
  const outlines = useMemo(() => {
    const paths = new Paths();
    for (const node of graph.nodes.values()) {
      const state = (showsPast ? undefined : toneOf(problems.get(node.key))) ?? progress.get(node.key)?.status;
      const color = selected.has(node.key) ? "var(--accent)" : state && rings[state];
      if (color) addBox(paths.of(color), node);
    }
    return paths;
  }, [graph, problems, progress, selected, showsPast]);

  useLayoutEffect(() => {
    const pen = element.current?.getContext("2d");
    if (!pen) return;
    const [x, y, zoom] = transform;
    const paint = (paths: Paths, how: "stroke" | "fill", pixels = 1) => {
      pen.lineWidth = pixels / zoom;
      for (const [color, path] of paths) {
        pen[`${how}Style`] = resolve(color);
        pen[how](path);
      }
    };
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.transform(zoom, 0, 0, zoom, x, y);
    paint(shapes.wires, "stroke");
    paint(shapes.boxes, "fill");
    paint(outlines, "stroke", 2);
    if (zoom < NAMES_ZOOM) return;

    Object.assign(pen, { fillStyle: resolve("var(--text)"), textAlign: "center", textBaseline: "middle" });
    pen.font = `600 ${NAME_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
    for (const node of graph.nodes.values()) {
      const size = sizeOf(node);
      const [middleX, middleY] = [node.at.x + size.width / 2, node.at.y + size.height / 2];
      const isNear = (at: number, extent: number) => at > -size.width && at < extent + size.width;
      if (isNear(middleX * zoom + x, width) && isNear(middleY * zoom + y, height)) {
        pen.fillText(node.title.slice(0, 16), middleX, middleY, size.width - NAME_SIZE / 2);
      }
    }
  }, [graph, shapes, outlines, resolve, transform, width, height]);

  return (
    <canvas
      ref={element}
      className="overview"
      width={width * devicePixelRatio}
      height={height * devicePixelRatio}
      aria-label={`An overview of ${graph.nodes.size} nodes`}
    />
  );
}
