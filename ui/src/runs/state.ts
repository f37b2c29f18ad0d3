import { create } from "zustand";
import { attempt } from "../app/navigation";
import {
  backend,
  channel,
  type EdgeView,
  type InputField,
  type LoopProgress,
  type NodeProgress,
  type RoundStep,
  type RunProgress,
  type RunSummary,
} from "../backend";
import { useCanvas } from "../editor/canvas/state";
import { jumpTo, select } from "../editor/edits";
import { type Graph, graphOf } from "../editor/graph";
import { selectionOf, useEditor } from "../editor/state";

interface Shown {
  run: RunSummary | null;
  /** By node. An entry that has not changed stays the same object, so its node is not drawn again. */
  nodes: ReadonlyMap<string, NodeProgress>;
  /** The nodes that finished an execution a moment ago. A quick one is never seen running. */
  lively: ReadonlySet<string>;
  loops: ReadonlyMap<string, LoopProgress>;
  /** The nodes whose results the draft might not give again. */
  stale: ReadonlySet<string>;
  /** The execution that the user went to, and its round. Without one, each node shows its newest. */
  chosen: { node: string; execution: number } | null;
  round: { rounds: number[]; steps: ReadonlyMap<string, RoundStep> } | null;
  /** What is on the canvas in place of the draft: the graph that a past run ran, or a comparison. */
  pastGraph: Graph | null;
}

interface RunState extends Shown {
  /** The inputs that the Run dialog is asking for, and the node that the run is to end with. */
  asking: { fields: InputField[]; upTo: string | null } | null;
  /** What was last typed for each input, offered again the next time. */
  typed: Record<string, string>;
}

const nothingShown: Shown = {
  run: null,
  nodes: new Map(),
  lively: new Set(),
  loops: new Map(),
  stale: new Set(),
  chosen: null,
  round: null,
  pastGraph: null,
};

export const useRun = create<RunState>(() => ({ ...nothingShown, asking: null, typed: {} }));

export function shownGraph(): Graph {
  return useRun.getState().pastGraph ?? useEditor.getState().graph;
}

export function useShownGraph(): Graph {
  const draft = useEditor((state) => state.graph);
  return useRun((state) => state.pastGraph) ?? draft;
}

export function hasEnded({ status }: RunSummary): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

export function progressOf({ round, nodes }: Shown, node: string): NodeProgress | undefined {
  return round?.steps.get(node)?.progress ?? nodes.get(node);
}

/** Whether work is coming down the wire now, or went another way. */
export function flowOn(shown: Shown, { from, to, style }: EdgeView): "active" | "untaken" | undefined {
  const [source, target] = [progressOf(shown, from.node), progressOf(shown, to.node)];
  if (!target || shown.stale.has(to.node)) return undefined;
  if (source?.status === "skipped" || target.status === "skipped") return "untaken";
  if (source?.executions === 1 && (style === "error") !== (source.status === "failed")) return "untaken";
  const isAtWork = target.status === "running" || shown.lively.has(to.node);
  const hasGiven = style === "tool" || (source !== undefined && source.executions > 0);
  return isAtWork && hasGiven && (style !== "error" || source?.status === "failed") ? "active" : undefined;
}

/** How often to look at a run that is paused, or that another process drives, and at how far its loops are. */
const ASK_AGAIN_MS = 400;
const LIVELY_MS = 700;
/** How often progress is shown while the user pans or drags. */
const GESTURE_MS = 1000;
const pause = () => new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));

// Messages about a run that is no longer the one shown are dropped.
let followed: object | null = null;
let shownOnDraft: string | null = null;
let whenLeft: (() => void) | undefined;
const finishedAt = new Map<string, number>();
let calming = 0;

function livelyNow(): ReadonlySet<string> {
  for (const [node, at] of finishedAt) if (performance.now() - at > LIVELY_MS) finishedAt.delete(node);
  clearTimeout(calming);
  if (finishedAt.size > 0) calming = window.setTimeout(() => useRun.setState({ lively: livelyNow() }), LIVELY_MS);
  return new Set(finishedAt.keys());
}

/** Unless it `isWhole`, the progress has only the nodes that changed. */
function showProgress({ run, nodes }: RunProgress, isWhole: boolean) {
  const shown = useRun.getState();
  const next = new Map(isWhole ? [] : shown.nodes);
  let isNews = false;
  for (const node of nodes) {
    const before = shown.nodes.get(node.nodeId);
    const isSame = before?.status === node.status && before.executions === node.executions;
    next.set(node.nodeId, isSame ? before : node);
    isNews ||= !isSame;
    if (before && node.executions > before.executions) finishedAt.set(node.nodeId, performance.now());
  }
  if (hasEnded(run)) finishedAt.clear();
  const sameRun = JSON.stringify(run) === JSON.stringify(shown.run);
  if (isNews || !sameRun) useRun.setState({ run: sameRun ? shown.run : run, nodes: next, lively: livelyNow() });
}

/** Hands progress on at once, except that during a gesture on the canvas it is gathered and handed on now and then. */
function yieldingToGestures(show: (progress: RunProgress) => void): (progress: RunProgress) => void {
  let gathered: RunProgress | null = null;
  let shownAt = 0;
  const flush = () => {
    const { moving, dragging } = useCanvas.getState();
    if ((moving || dragging) && performance.now() - shownAt < GESTURE_MS) return void setTimeout(flush, 50);
    if (gathered) show(gathered);
    [gathered, shownAt] = [null, performance.now()];
  };
  return ({ run, nodes }) => {
    const isWaiting = gathered !== null;
    const newest = new Map([...(gathered?.nodes ?? []), ...nodes].map((node) => [node.nodeId, node]));
    gathered = { run, nodes: [...newest.values()] };
    if (!isWaiting) flush();
  };
}

async function followLoops(runId: string, goesOn: () => boolean) {
  const hasLoop = () => [...shownGraph().nodes.values()].some(({ kind }) => kind === "loop" || kind === "call");
  for (await pause(); goesOn(); await pause()) {
    const loops = hasLoop() ? await backend.loopProgress(runId).catch(() => []) : [];
    const isNews = JSON.stringify(loops) !== JSON.stringify([...useRun.getState().loops.values()]);
    if (goesOn() && isNews) useRun.setState({ loops: new Map(loops.map((loop) => [loop.nodeId, loop])) });
  }
}

/** `onLeave` is called when the next thing is shown. */
export function showInPlaceOfDraft(pastGraph: Graph | null, onLeave?: () => void) {
  followed = null;
  finishedAt.clear();
  whenLeft?.();
  whenLeft = onLeave;
  useRun.setState({ ...nothingShown, pastGraph });
}

/** Shows a run, and keeps showing its progress until it ends. */
export function followRun(runId: string, pastGraph: Graph | null = null) {
  showInPlaceOfDraft(pastGraph);
  const ticket = { isOver: false };
  followed = ticket;
  if (!pastGraph) shownOnDraft = runId;
  followLoops(runId, () => followed === ticket && !ticket.isOver);
  attempt("The run could not be read", async () => {
    while (followed === ticket) {
      // A message can arrive after the answer, which is newer.
      let answered = false;
      const updates = channel(
        yieldingToGestures((progress) => followed === ticket && !answered && showProgress(progress, false)),
      );
      const progress = await backend.followRun(runId, updates);
      answered = true;
      if (followed === ticket) showProgress(progress, true);
      if (hasEnded(progress.run)) return;
      await pause();
    }
  }).finally(() => (ticket.isOver = true));
}

export function forgetRun() {
  showInPlaceOfDraft(null);
  shownOnDraft = null;
  useRun.setState({ asking: null, typed: {} });
}

/** A run goes on while its workflow is closed or the webview reloads. */
export async function rejoinRun(workflowId: string) {
  const [newest] = await backend.listRuns(workflowId, 1);
  if (!newest || hasEnded(newest)) return;
  useEditor.setState({ sideTab: "run" });
  followRun(newest.runId);
}

export function openPastRun(runId: string) {
  return attempt("The run could not be opened", async () => {
    const graph = graphOf(await backend.runCanvas(useEditor.getState().header.id, runId));
    select(selectionOf());
    useEditor.setState({ sideOpen: true });
    followRun(runId, graph);
  });
}

export function leavePastRun() {
  if (!useRun.getState().pastGraph) return;
  select(selectionOf());
  if (shownOnDraft) followRun(shownOnDraft);
  else showInPlaceOfDraft(null);
}

/** Shows that execution of the node, and the rest of its loop as it was in the same round. */
export async function chooseExecution(node: string, execution: number) {
  const [{ run, nodes }, chosen] = [useRun.getState(), { node, execution }];
  if (!run) return;
  useRun.setState({ chosen });
  const found =
    nodes.get(node)?.executions === 0 ? null : await backend.runRound(run.runId, node, execution).catch(() => null);
  if (useRun.getState().chosen !== chosen) return;
  const steps = new Map(found?.steps.map((step) => [step.progress.nodeId, step]));
  useRun.setState({ round: found && { rounds: found.rounds, steps } });
}

export function goToExecution(node: string, execution: number) {
  jumpTo({ type: "node", node, field: null, row: null }, "run");
  return chooseExecution(node, execution);
}

export function leaveRound() {
  useRun.setState({ chosen: null, round: null });
}

/** The number of the node's execution to show: null for its newest, and undefined if it had none in the round. */
export function executionOf({ chosen, round }: Shown, node: string): number | null | undefined {
  if (chosen?.node === node) return chosen.execution;
  const step = round?.steps.get(node);
  return step ? (step.execution ?? undefined) : null;
}
