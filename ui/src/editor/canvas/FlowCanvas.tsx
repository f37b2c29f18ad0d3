import {
  Background,
  type Dimensions,
  getViewportForBounds,
  type OnEdgesChange,
  type OnNodesChange,
  Panel,
  ReactFlow,
  type ReactFlowInstance,
  type SnapGrid,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { type CSSProperties, type MouseEvent, useCallback, useEffect, useMemo, useState } from "react";
import type { NodeView, Point } from "../../backend";
import { IconButton } from "../../kit/Button";
import { Empty } from "../../kit/layout";
import { shownGraph, useRun, useShownGraph } from "../../runs/state";
import { edit, select } from "../edits";
import { selectionOf, useEditor } from "../state";
import { type FlowEdge, type FlowNode, flowEdge, flowId, flowNode, keyOf } from "./flow";
import * as geometry from "./geometry";
import { NoteCard } from "./NoteCard";
import { Overview } from "./Overview";
import { StepCard } from "./StepCard";
import { DraggedWire, Wire } from "./Wire";
import { endWire, isValidConnection, startWire } from "./wiring";
import "@xyflow/react/dist/base.css";
import "./canvas.css";

type Flow = ReactFlowInstance<FlowNode, FlowEdge>;

export const nodeTypes = { step: StepCard, note: NoteCard };
const edgeTypes = { wire: Wire };
const grid: SnapGrid = [geometry.GRID, geometry.GRID];
const MIN_ZOOM = 0.04;
/** Below this zoom a node's text is too small to read, and it shows only its name, large. */
const FAR_ZOOM = 0.45;
const FARTHEST_ZOOM = 0.25;
/** From afar, a graph with more nodes than this is drawn as an overview. */
const MOST_ELEMENTS = 100;
export const sizes = {
  "--header-height": `${geometry.HEADER_HEIGHT}px`,
  "--summary-height": `${geometry.SUMMARY_HEIGHT}px`,
  "--row-height": `${geometry.ROW_HEIGHT}px`,
  "--rows-padding": `${geometry.ROWS_PADDING}px`,
  "--handle-size": `${geometry.HANDLE_SIZE}px`,
} as CSSProperties;

export const canvasBox = () => document.querySelector(".canvas")?.getBoundingClientRect();

function toggle(part: "nodes" | "edges", changes: { id: string; selected: boolean }[]) {
  if (changes.length === 0) return;
  const { selection } = useEditor.getState();
  const keys = new Set(selection[part]);
  for (const { id, selected } of changes) keys[selected ? "add" : "delete"](keyOf(id));
  select({ ...selection, [part]: keys });
}

const onEdgesChange: OnEdgesChange<FlowEdge> = (changes) => toggle("edges", changes.getByType("select"));
const showSidePanel = () => useEditor.setState({ sideOpen: true });

/** Two frames on, panels that opened or closed with a change have been laid out, and new notes measured. */
async function fitSoon(flow: Flow, keys?: string[]) {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const { nodes } = shownGraph();
  const boxes = (keys ?? [...nodes.keys()]).flatMap((key) => {
    const node = nodes.get(key);
    return node ? [{ ...node.at, ...geometry.sizeOf(node), ...flow.getInternalNode(flowId(key))?.measured }] : [];
  });
  const pane = canvasBox();
  if (boxes.length === 0 || !pane) return;
  // Not `fitView`, which waits for a node to be measured, and none is if all lie off screen.
  await flow.setViewport(getViewportForBounds(geometry.around(boxes), pane.width, pane.height, MIN_ZOOM, 1, "28px"));
}

export function FlowCanvas() {
  const graph = useShownGraph();
  const selection = useEditor((state) => state.selection);
  const editable = useRun((state) => state.pastGraph === null);
  const far = useViewportStore((state) => state.transform[2] < FAR_ZOOM);
  const farthest = useViewportStore((state) => state.transform[2] < FARTHEST_ZOOM);
  const isOverview = far && graph.nodes.size > MOST_ELEMENTS;
  const flow = useReactFlow<FlowNode, FlowEdge>();
  // Where dragged nodes are until Rust has stored the move.
  const [held, setHeld] = useState<ReadonlyMap<string, Point>>(new Map());
  const [sizesMeasured, setSizesMeasured] = useState<ReadonlyMap<string, Dimensions>>(new Map());
  const [fitted, setFitted] = useState(false);
  useFollowJumps();

  // The first fit brings the notes into view, and the second goes by their true heights.
  const fitAtFirst = useCallback(async (ready: Flow) => {
    await fitSoon(ready);
    await fitSoon(ready);
    setFitted(true);
  }, []);

  const nodes = useMemo(() => {
    // On an overview only the selected nodes are elements, so that they can still be dragged.
    const isElement = ({ key }: NodeView) =>
      !isOverview || (selection.nodes.has(key) && selection.nodes.size <= MOST_ELEMENTS);
    return [...graph.nodes.values()]
      .filter(isElement)
      .map((view) =>
        flowNode(view, selection.nodes.has(view.key), held.get(view.key) ?? view.at, sizesMeasured.get(view.key)),
      );
  }, [graph.nodes, selection.nodes, held, sizesMeasured, isOverview]);
  const edges = useMemo(
    () => (isOverview ? [] : [...graph.edges.values()]).map((view) => flowEdge(view, selection.edges.has(view.key))),
    [graph.edges, selection.edges, isOverview],
  );
  const selectOnOverview = ({ clientX, clientY }: MouseEvent) => {
    const hit = geometry.nodeAt(flow.screenToFlowPosition({ x: clientX, y: clientY }), [...graph.nodes.values()]);
    // After React Flow has cleared the selection, as it does on any click on its pane.
    queueMicrotask(() => select(selectionOf(hit ? [hit.key] : [])));
  };

  const onNodesChange: OnNodesChange<FlowNode> = useCallback((changes) => {
    toggle("nodes", changes.getByType("select"));
    const measured = changes
      .getByType("dimensions")
      .flatMap(({ id, dimensions }) => (dimensions ? [[keyOf(id), dimensions] as const] : []));
    if (measured.length > 0) setSizesMeasured((before) => new Map([...before, ...measured]));

    const moved = changes.getByType("position");
    const moves = moved.flatMap(({ id, position }) =>
      position ? [{ node: keyOf(id), to: geometry.snapped(position) }] : [],
    );
    if (moves.length === 0) return;
    setHeld((before) => new Map([...before, ...moves.map(({ node, to }) => [node, to] as const)]));
    if (moved.some((change) => change.dragging)) return;
    const stored = new Set(moves.map(({ to }) => to));
    edit({ type: "moveNodes", moves }).then(() =>
      setHeld((before) => new Map([...before].filter(([, at]) => !stored.has(at)))),
    );
  }, []);

  return (
    <div className={`canvas ${far ? "far" : ""} ${farthest ? "farthest" : ""}`} style={sizes} data-fitted={fitted}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        onNodesChange={onNodesChange}
        onEdgesChange={onEdgesChange}
        onPaneClick={isOverview ? selectOnOverview : undefined}
        onNodeDoubleClick={showSidePanel}
        onConnectStart={startWire}
        onConnectEnd={endWire}
        isValidConnection={isValidConnection}
        connectionLineComponent={DraggedWire}
        connectOnClick={false}
        nodesDraggable={editable}
        nodesConnectable={editable}
        deleteKeyCode={null}
        elevateNodesOnSelect={false}
        zoomOnDoubleClick={false}
        onlyRenderVisibleElements
        snapToGrid
        snapGrid={grid}
        minZoom={MIN_ZOOM}
        onInit={fitAtFirst}
      >
        {isOverview ? <Overview graph={graph} /> : <Background gap={far ? 96 : 24} size={far ? 5 : 1.5} />}
        <ZoomControls />
      </ReactFlow>
      {graph.nodes.size === 0 && (
        <Empty icon="gesture-tap-button" title="Drag a node here from the palette">
          Then drag from an output, on a node’s right, to an input on another’s left.
        </Empty>
      )}
    </div>
  );
}

function ZoomControls() {
  const flow = useReactFlow<FlowNode, FlowEdge>();
  const percent = useViewportStore((state) => Math.round(state.transform[2] * 100));
  return (
    <Panel position="bottom-left" className="zoom-controls">
      <IconButton small icon="minus" label="Zoom out" onClick={() => flow.zoomOut()} />
      <button type="button" className="hint" title="Actual size" onClick={() => flow.zoomTo(1)}>
        {percent}%
      </button>
      <IconButton small icon="plus" label="Zoom in" onClick={() => flow.zoomIn()} />
      <IconButton small icon="fit-to-screen-outline" label="Fit to the window" onClick={() => fitSoon(flow)} />
    </Panel>
  );
}

/** Brings into view the place of a problem that was chosen, and the whole graph when a past run comes or goes. */
function useFollowJumps() {
  const flow = useReactFlow<FlowNode, FlowEdge>();
  useEffect(() => {
    const stopRuns = useRun.subscribe((now, before) => {
      if (now.pastGraph !== before.pastGraph) fitSoon(flow);
    });
    const stopJumps = useEditor.subscribe(({ jump, graph }, before) => {
      if (jump === before.jump) return;
      const edge = jump?.type === "edge" ? graph.edges.get(jump.edge) : undefined;
      if (edge) fitSoon(flow, [edge.from.node, edge.to.node]);
      if (jump?.type === "node") fitSoon(flow, [jump.node]);
    });
    return () => {
      stopRuns();
      stopJumps();
    };
  }, [flow]);
}
