import { useCallback } from "react";
import { useLoaded } from "../app/useLoaded";
import { backend, type RunSummary } from "../backend";
import { jumpTo } from "../editor/edits";
import { duration, moment } from "../kit/format";
import { IconTile } from "../kit/Icon";
import { Empty, Message, Section } from "../kit/layout";
import { FailureCallout } from "./FailureCallout";
import { useRun, useShownGraph } from "./state";
import { StatusBadge, StatusPill } from "./status";
import { ValueView } from "./ValueView";

export function NoRunYet() {
  return (
    <Empty icon="play-circle-outline" title="No results yet">
      Press Run, or choose one of the past runs below the canvas.
    </Empty>
  );
}

export function RunOverview() {
  const run = useRun((state) => state.run);
  if (!run) return <NoRunYet />;
  return (
    <div key={run.runId} data-run={run.status}>
      <Section>
        <div className="row">
          <StatusPill status={run.status} />
          <span className="hint grow">{moment(run.startedAt ?? 0)}</span>
          {run.durationMs !== null && <span className="hint">{duration(run.durationMs)}</span>}
        </div>
        {run.error && <FailureCallout failure={run.error} linksToNode />}
        {run.status === "interrupted" && <p className="hint">Runnel closed before this run ended.</p>}
      </Section>
      {run.status === "completed" && <Outputs run={run} />}
      <Steps />
    </div>
  );
}

function Outputs({ run: { runId } }: { run: RunSummary }) {
  const { value: outputs, error } = useLoaded(useCallback(() => backend.runOutputs(runId), [runId]));
  return (
    <Section title="Outputs">
      {error && <Message tone="error">{error}</Message>}
      {outputs?.length === 0 && (
        <p className="hint">
          The run gave no workflow output. Choose a node to see what it gave; “Use as result” in its settings shows a
          port here.
        </p>
      )}
      {outputs?.map((output) => (
        <ValueView key={output.port} value={output} />
      ))}
    </Section>
  );
}

function Steps() {
  const progress = useRun((state) => state.nodes);
  const steps = [...useShownGraph().nodes.values()].toSorted((a, b) => a.at.x - b.at.x || a.at.y - b.at.y);
  return (
    <Section title="Nodes">
      <ul className="steps">
        {steps.map(({ key, title, look }) => {
          const step = progress.get(key);
          return (
            step && (
              <li key={key}>
                <button
                  type="button"
                  className="row"
                  onClick={() => jumpTo({ type: "node", node: key, field: null, row: null }, "run")}
                >
                  <IconTile {...look} />
                  <span className="grow truncate">{title}</span>
                  <StatusBadge progress={step} />
                </button>
              </li>
            )
          );
        })}
      </ul>
    </Section>
  );
}
