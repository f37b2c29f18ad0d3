import { useCallback, useEffect } from "react";
import { attempt } from "../app/navigation";
import { useLoaded } from "../app/useLoaded";
import { backend, type TriggerReport } from "../backend";
import { Button } from "../kit/Button";
import { Switch } from "../kit/controls";
import { count, moment } from "../kit/format";
import { Message, Pill } from "../kit/layout";
import { NextTimes } from "./NextTimes";

const LOOK_EVERY_MS = 2000;

/** Of one workflow or of all. They fire by themselves, so they are looked at again and again. */
export function useTriggers(workflowId: string | null, version?: unknown) {
  const loaded = useLoaded(
    useCallback(() => backend.listTriggers(workflowId), [workflowId]),
    version,
  );
  useEffect(() => {
    const timer = setInterval(loaded.reload, LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, [loaded.reload]);
  return loaded;
}

interface TriggerCardProps {
  trigger: TriggerReport;
  title: string;
  onSwitched: () => void;
  onOpenRun: (runId: string) => void;
}

export function TriggerCard({ trigger, title, onSwitched, onOpenRun }: TriggerCardProps) {
  const { workflowId, nodeId, isOn, plan, history } = trigger;
  const flip = (on: boolean) =>
    attempt("The trigger was not switched", () => backend.switchTrigger(workflowId, nodeId, on)).then(onSwitched);
  return (
    <article className="trigger stack" data-trigger={nodeId}>
      <header className="row">
        <Switch aria-label={`Switch ${title} on`} checked={isOn} onCheckedChange={flip} />
        <strong className="truncate">{title}</strong>
        <Pill tone={isOn ? "success" : "quiet"}>{isOn ? "On" : "Off"}</Pill>
        <span className="hint grow truncate" title={plan.words}>
          {plan.words}
        </span>
        <span className="hint">{count(trigger.count, "run")}</span>
      </header>
      {plan.problem && <Message tone="warning">{plan.problem.message}</Message>}
      {trigger.isUnsaved && (
        <Message tone="info">It follows the saved workflow. Save, for your changes to count.</Message>
      )}
      <div className="trigger-times">
        {plan.nextTimes.length > 0 && (
          <section>
            <h3 className="eyebrow">{isOn ? "Next" : "Next, if it were on"}</h3>
            <NextTimes times={plan.nextTimes} />
          </section>
        )}
        <section className="grow">
          <h3 className="eyebrow">History</h3>
          {history.length === 0 && <p className="hint">It has not fired yet.</p>}
          {history.map(({ at, message, runId, executionNumber }, index) => (
            <div key={index} className="row trigger-entry">
              <span className="hint">{moment(at ?? 0)}</span>
              <span className="grow selectable">{message}</span>
              {runId && (
                <Button small look="ghost" onClick={() => onOpenRun(runId)}>
                  Run {executionNumber}
                </Button>
              )}
            </div>
          ))}
        </section>
      </div>
    </article>
  );
}
