// Workflow files in a test's own words. A port is written `node:port`.
import { writeFileSync } from "node:fs";
import type { Desktop } from "./desktop";

/** A node whose type is its id up to the dot. */
export function step(id: string, config: object = {}, label = id) {
  return { id, data: { label, config, metadata: { node_type_id: id.split(".")[0] } } };
}

interface Flow {
  nodes: ReturnType<typeof step>[];
  wires?: [from: string, to: string][];
  outputs?: Record<string, string>;
  columns?: number;
}

export function flowText({ nodes, wires = [], outputs = {}, columns = 2 }: Flow): string {
  const edges = wires.map(([from, to], index) => {
    const [[source, output], [target, input]] = [from.split(":"), to.split(":")];
    const handles = { sourceHandle: `${source}-output-${output}`, targetHandle: `${target}-input-${input}` };
    return { id: `e${index}`, source, target, ...handles };
  });
  const declared = Object.entries(outputs).map(([id, port]) => {
    const [nodeId, portId] = port.split(":");
    return { id, bindings: [{ nodeId, portId }] };
  });
  const placed = nodes.map((node, at) => ({
    ...node,
    position: { x: (at % columns) * 320, y: Math.floor(at / columns) * 240 },
  }));
  const flow = { id: "test", name: "Test", nodes: placed, edges, interface: { outputs: declared } };
  return `${JSON.stringify(flow, null, 2)}\n`;
}

/** Starts the app on a file that holds the workflow. */
export function open(desktop: Desktop, flow: Flow) {
  writeFileSync(desktop.path("test.flow.json"), flowText(flow));
  return desktop.launch(desktop.path("test.flow.json"));
}
