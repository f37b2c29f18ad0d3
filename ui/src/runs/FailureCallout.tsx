import type { Failure } from "../backend";
import { jumpTo } from "../editor/edits";
import { Button } from "../kit/Button";
import { Callout } from "../kit/layout";
import { allowAndRunAgain } from "./launch";
import { useRun, useShownGraph } from "./state";

export function FailureCallout({ failure, linksToNode }: { failure: Failure; linksToNode?: boolean }) {
  const node = useShownGraph().nodes.get(failure.nodeId ?? "");
  const ended = useRun((state) => state.run?.status !== "running");
  const { grant } = failure;
  return (
    <Callout tone="error" message={failure.message}>
      {grant && ended && (
        <>
          <Button look="primary" icon="shield-check-outline" onClick={() => allowAndRunAgain(grant)}>
            Allow and run again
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
