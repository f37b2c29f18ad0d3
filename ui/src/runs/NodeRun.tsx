import { useCallback, useState } from "react";
import { executionSections } from "../app/extensions";
import { useLoaded } from "../app/useLoaded";
import type { PortValue, PortView } from "../backend";
import { backend, type Execution, type LogLevel, type NodeProgress, type NodeView } from "../backend";
import { IconButton } from "../kit/Button";
import { duration } from "../kit/format";
import { Empty, Message, Pill, Section, type Tone } from "../kit/layout";
import { FailureCallout } from "./FailureCallout";
import { NoRunYet } from "./RunOverview";
import { RunQuestions } from "./RunQuestions";
import { useRun } from "./state";
import { StatusPill, shownStatus } from "./status";
import { ValueView } from "./ValueView";

export function NodeRun({ node }: { node: NodeView }) {
  const runId = useRun((state) => state.run?.runId);
  const progress = useRun((state) => state.nodes.get(node.key));
  if (!runId) return <NoRunYet />;
  if (!progress) return <Empty icon="debug-step-over" title="This node had no part in the run" />;
  return <Report key={runId} runId={runId} node={node} progress={progress} />;
}

function Report({ runId, node, progress }: { runId: string; node: NodeView; progress: NodeProgress }) {
  // Null follows the newest execution.
  const [chosen, setChosen] = useState<number | null>(null);
  const load = useCallback(() => backend.nodeReport(runId, node.key, chosen), [runId, node.key, chosen]);
  const runStatus = useRun((state) => state.run?.status);
  const { value: report, error } = useLoaded(load, `${runStatus} ${progress.status} ${progress.executions}`);
  const execution = report?.execution;
  const number = execution?.number ?? 0;
  // The one under way is not counted among the finished.
  const total = progress.executions + Number(progress.status === "running" || progress.status === "interrupted");
  return (
    <div data-report={node.key}>
      <Section>
        <div className="row">
          <StatusPill status={shownStatus(progress.status)} />
          {execution?.reused && (
            <Pill tone="info" title="Taken from the run that this one continues">
              Reused
            </Pill>
          )}
          <span className="hint grow">{execution?.retries ? `after ${execution.retries + 1} tries` : ""}</span>
          {typeof execution?.durationMs === "number" && (
            <span className="hint">Took {duration(execution.durationMs)}</span>
          )}
        </div>
        {total > 1 && (
          <div className="row">
            <span className="grow">
              Execution {number + 1} of {total}
            </span>
            <IconButton
              small
              icon="chevron-left"
              label="Earlier"
              disabled={number === 0}
              onClick={() => setChosen(number - 1)}
            />
            <IconButton
              small
              icon="chevron-right"
              label="Later"
              disabled={number + 1 >= total}
              onClick={() => setChosen(number + 1)}
            />
          </div>
        )}
        {error && <Message tone="error">{error}</Message>}
        {report?.skippedBecause && <p className="selectable">{report.skippedBecause}</p>}
        {execution?.waitingFor && <p className="hint">Waiting: {execution.waitingFor}</p>}
        {execution?.error && <FailureCallout failure={execution.error} />}
        {execution?.errorRouted && <p className="hint">The failure went down the error wire, and the run went on.</p>}
      </Section>
      <RunQuestions node={node.key} />
      {execution &&
        executionSections.map((Extra, index) => <Extra key={index} runId={runId} node={node} execution={execution} />)}
      {execution && <Details key={execution.number} execution={execution} node={node} />}
    </div>
  );
}

const logTones: Record<LogLevel, Tone> = {
  debug: "quiet",
  info: "quiet",
  notice: "info",
  warning: "warning",
  error: "error",
};

function Details({ execution: { inputs, outputs, log }, node }: { execution: Execution; node: NodeView }) {
  const values = (title: string, shown: PortValue[], ports: PortView[]) =>
    shown.length > 0 && (
      <Section title={title}>
        {shown.map((value) => (
          <ValueView key={value.port} value={value} name={ports.find(({ id }) => id === value.port)?.name} />
        ))}
      </Section>
    );
  // What arrived says more about a run than the settings, which are the same every time.
  const arrived = ({ origin }: PortValue) => Number(origin?.kind === "wire" || origin?.kind === "launch");
  return (
    <>
      {values("Outputs", outputs, node.outputs)}
      {values(
        "Inputs",
        inputs.toSorted((a, b) => arrived(b) - arrived(a)),
        node.inputs,
      )}
      {log.length > 0 && (
        <Section title="Log">
          {log.map(({ level, message }, index) => (
            <Message key={index} tone={logTones[level]}>
              {message}
            </Message>
          ))}
        </Section>
      )}
    </>
  );
}
