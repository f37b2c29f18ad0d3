import { create } from "zustand";
import { attempt } from "../app/navigation";
import { backend, channel, type InputField, type NodeProgress, type RunProgress, type RunSummary } from "../backend";
import { select } from "../editor/edits";
import { type Graph, graphOf } from "../editor/graph";
import { selectionOf, useEditor } from "../editor/state";

interface Shown {
  run: RunSummary | null;
  /** By node. An entry that has not changed stays the same object, so its node is not drawn again. */
  nodes: ReadonlyMap<string, NodeProgress>;
  /** The graph that a past run ran, which is on the canvas in place of the draft. */
  pastGraph: Graph | null;
}

interface RunState extends Shown {
  /** The inputs that the Run dialog is asking for. */
  asking: InputField[] | null;
  /** What was last typed for each input, offered again the next time. */
  typed: Record<string, string>;
}

const nothingShown: Shown = { run: null, nodes: new Map(), pastGraph: null };

export const useRun = create<RunState>(() => ({ ...nothingShown, asking: null, typed: {} }));

export function shownGraph(): Graph {
  return useRun.getState().pastGraph ?? useEditor.getState().graph;
}

export function useShownGraph(): Graph {
  const draft = useEditor((state) => state.graph);
  return useRun((state) => state.pastGraph) ?? draft;
}

/** How often to look at a run that is paused, or that another process drives. */
const ASK_AGAIN_MS = 400;

export function hasEnded({ status }: RunSummary): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

// Messages about a run that is no longer the one shown are dropped.
let followed: object | null = null;
let shownOnDraft: string | null = null;

function showProgress({ run, nodes }: RunProgress, isWhole: boolean) {
  const known = useRun.getState().nodes;
  const kept = nodes.map((node) => {
    const before = known.get(node.nodeId);
    const same = before?.status === node.status && before.executions === node.executions;
    return [node.nodeId, same ? before : node] as const;
  });
  const isNews = kept.some(([key, node]) => node !== known.get(key));
  if (isNews || JSON.stringify(run) !== JSON.stringify(useRun.getState().run))
    useRun.setState({ run, nodes: new Map([...(isWhole ? [] : known), ...kept]) });
}

/** Shows a run, and keeps showing its progress until it ends. */
export function followRun(runId: string, pastGraph: Graph | null = null) {
  const ticket = {};
  followed = ticket;
  if (!pastGraph) shownOnDraft = runId;
  useRun.setState({ ...nothingShown, pastGraph });
  attempt("The run could not be read", async () => {
    while (followed === ticket) {
      // A message can arrive after the answer, which is newer.
      let answered = false;
      const updates = channel<RunProgress>(
        (progress) => followed === ticket && !answered && showProgress(progress, false),
      );
      const progress = await backend.followRun(runId, updates);
      answered = true;
      if (followed === ticket) showProgress(progress, true);
      if (hasEnded(progress.run)) return;
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
    }
  });
}

export function forgetRun() {
  followed = null;
  shownOnDraft = null;
  useRun.setState({ ...nothingShown, asking: null, typed: {} });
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
  followed = null;
  if (shownOnDraft) followRun(shownOnDraft);
  else useRun.setState(nothingShown);
}
