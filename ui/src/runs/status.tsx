import type { NodeProgress, NodeStatus, RunStatus } from "../backend";
import { duration } from "../kit/format";
import { Icon } from "../kit/Icon";
import { Pill, type Tone } from "../kit/layout";

type Status = NodeStatus | RunStatus;

/** A node is "interrupted" by a question or a timer, where its run is "paused". */
export const shownStatus = (status: NodeStatus): Status => (status === "interrupted" ? "paused" : status);

const faces: Record<Status, { label: string; icon: string; tone: Tone }> = {
  waiting: { label: "Waiting", icon: "clock-outline", tone: "quiet" },
  running: { label: "Running", icon: "loading", tone: "info" },
  paused: { label: "Paused", icon: "pause", tone: "warning" },
  completed: { label: "Done", icon: "check-bold", tone: "success" },
  failed: { label: "Failed", icon: "close-thick", tone: "error" },
  skipped: { label: "Skipped", icon: "debug-step-over", tone: "quiet" },
  cancelled: { label: "Stopped", icon: "stop", tone: "warning" },
  interrupted: { label: "Interrupted", icon: "power-plug-off", tone: "warning" },
};

export function StatusPill({ status, text }: { status: Status; text?: string }) {
  const { label, icon, tone } = faces[status];
  return (
    <Pill tone={tone} title={label}>
      <Icon name={icon} size={12} className={status === "running" ? "spin" : ""} />
      {text ?? label}
    </Pill>
  );
}

export function StatusBadge({ progress: { status, executions, durationMs } }: { progress: NodeProgress }) {
  const rounds = executions > 1 ? ` ×${executions.toLocaleString("en")}` : "";
  const time = status === "completed" ? ` · ${duration(durationMs ?? 0)}` : "";
  return <StatusPill status={shownStatus(status)} text={`${faces[shownStatus(status)].label}${rounds}${time}`} />;
}

export function StaleMark() {
  return (
    <Pill tone="warning" title="The workflow has been edited since this result. Run it again to be sure of it.">
      <Icon name="history" size={12} />
      Stale
    </Pill>
  );
}
