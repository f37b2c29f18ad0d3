import { attempt } from "../app/navigation";
import { backend } from "../backend";
import { change, inTurn, leaveField, select } from "../editor/edits";
import { selectionOf, useEditor } from "../editor/state";
import { followRun, leavePastRun, useRun } from "./state";

const NOT_STARTED = "The run did not start";

/** A field left empty is not sent, so the node's own value applies. */
export async function startRun(typed: Record<string, string>) {
  const given = Object.entries(typed).flatMap(([name, text]) => (text === "" ? [] : [{ name, text }]));
  const runId = await inTurn((id) => backend.startRun(id, given));
  useRun.setState({ asking: null, typed });
  select(selectionOf());
  useEditor.setState({ sideOpen: true, sideTab: "run" });
  followRun(runId);
}

export function askToRun() {
  leaveField();
  if (useRun.getState().run?.status === "running") return;
  return attempt(NOT_STARTED, async () => {
    const form = await inTurn(backend.runForm);
    if (form.type === "invalid")
      useEditor.setState({ dialog: { type: "refused", title: "Not run", errors: form.errors } });
    else if (form.fields.length > 0) useRun.setState({ asking: form.fields });
    else await startRun({});
  });
}

export async function allowAndRunAgain(grant: string) {
  const wasPast = useRun.getState().pastGraph !== null;
  leavePastRun();
  await change((id) => backend.setGranted(id, grant, true));
  const { typed } = useRun.getState();
  // What was typed last belongs to the newest run only, and to the inputs declared then.
  const declared = useEditor.getState().header.inputs.map(({ name }) => name);
  const sameInputs = declared.length === Object.keys(typed).length && declared.every((name) => name in typed);
  await (wasPast || !sameInputs ? askToRun() : attempt(NOT_STARTED, () => startRun(typed)));
}

export function stopRun() {
  const { run } = useRun.getState();
  if (run) attempt("The run could not be stopped", () => backend.stopRun(run.runId));
}
