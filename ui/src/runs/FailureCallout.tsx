import type { Failure } from "../backend";
import { jumpTo } from "../editor/edits";
import { Button } from "../kit/Button";
import { Callout } from "../kit/layout";
import { continueRun } from "./launch";
import { hasEnded, useRun, useShownGraph } from "./state";

export function FailureCallout({ failure, linksToNode }: { failure: Failure; linksToNode?: boolean }) {
  const node = useShownGraph().nodes.get(failure.nodeId ?? "");
  // A called run is continued through the run that called it.
  const canContinue = useRun(({ run }) => run !== null && hasEnded(run) && run.parentId === null);
  const { grant } = failure;
  return (
    <Callout tone="error" message={failure.message}>
      {grant && canContinue && (
        <>
          <Button look="primary" icon="shield-check-outline" onClick={() => continueRun(grant)}>
            Allow and continue
          </Button>
          <p className="hint">
            Allows <code>{grant}</code> for this workflow, on this machine only. Its settings can take that back.
          </p>
        </>
      )}
      {linksToNode && node && (
        <Button
          small
          className="fix"
          onClick={() => jumpTo({ type: "node", node: node.key, field: null, row: null }, "run")}
        >
          <span className="truncate">Go to {node.title}</span>
        </Button>
      )}
    </Callout>
  );
}
