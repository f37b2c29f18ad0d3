import type { Connection, FinalConnectionState, OnConnectStartParams } from "@xyflow/react";
import { create } from "zustand";
import type { Direction, PortView } from "../../backend";
import { edit } from "../edits";
import { useEditor } from "../state";
import { fits, keyOf } from "./flow";

export interface WireEnd {
  node: string;
  side: Direction;
  port: PortView;
}

/** The port that a wire is being dragged from. */
export const useWiring = create<{ from: WireEnd | null }>(() => ({ from: null }));

function wireEnd(side: Direction, nodeId: string | null, handleId: string | null | undefined): WireEnd | null {
  const node = useEditor.getState().graph.nodes.get(keyOf(nodeId));
  const port = (side === "input" ? node?.inputs : node?.outputs)?.find(({ id }) => id === keyOf(handleId));
  return node && port ? { node: node.key, side, port } : null;
}

export function canJoin(a: WireEnd, b: WireEnd): boolean {
  const [output, input] = a.side === "output" ? [a, b] : [b, a];
  return a.side !== b.side && a.node !== b.node && fits(useEditor.getState().lanes, output.port, input.port);
}

type Ends = Pick<Connection, "source" | "target"> & { sourceHandle?: string | null; targetHandle?: string | null };

export function isValidConnection({ source, sourceHandle, target, targetHandle }: Ends): boolean {
  const [from, to] = [wireEnd("output", source, sourceHandle), wireEnd("input", target, targetHandle)];
  return from !== null && to !== null && canJoin(from, to);
}

export function startWire(_: unknown, { nodeId, handleId, handleType }: OnConnectStartParams) {
  useWiring.setState({ from: wireEnd(handleType === "source" ? "output" : "input", nodeId, handleId) });
}

/** A wire dropped on a port that does not fit is sent too, so that the refusal comes with its reason. */
export function endWire(_: unknown, { fromHandle, toHandle }: FinalConnectionState) {
  useWiring.setState({ from: null });
  if (!fromHandle || !toHandle || fromHandle.type === toHandle.type) return;
  const [from, to] = fromHandle.type === "source" ? [fromHandle, toHandle] : [toHandle, fromHandle];
  edit({
    type: "connect",
    from: { node: keyOf(from.nodeId), port: keyOf(from.id) },
    to: { node: keyOf(to.nodeId), port: keyOf(to.id) },
  });
}
