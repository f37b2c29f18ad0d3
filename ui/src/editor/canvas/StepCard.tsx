import type { NodeProps } from "@xyflow/react";
import { memo } from "react";
import { hue, IconTile } from "../../kit/Icon";
import { useRun } from "../../runs/state";
import { StatusBadge } from "../../runs/status";
import type { FlowNode } from "./flow";
import { Ports } from "./Ports";
import { ProblemBadge, useNodeTone } from "./ProblemBadge";

// A drag changes a node's position, which its wrapper draws. The card depends only on its data.
export const StepCard = memo(
  function StepCard({ data: { view } }: NodeProps<FlowNode>) {
    const progress = useRun((state) => state.nodes.get(view.key));
    return (
      <div
        className={`step ${view.body.type}-body`}
        style={hue(view.look.color)}
        data-node={view.key}
        data-problem={useNodeTone(view.key)}
        data-status={progress?.status}
      >
        <header className="row">
          <IconTile {...view.look} />
          <div className="grow">
            <h3 className="truncate" title={view.title}>
              {view.title}
            </h3>
            <p className="truncate">{view.subtitle}</p>
          </div>
        </header>
        {view.body.type === "step" && view.body.summary && (
          <code className="summary truncate">{view.body.summary}</code>
        )}
        <Ports view={view} />
        <div className="badges row">
          <ProblemBadge node={view.key} />
          {progress && <StatusBadge progress={progress} />}
        </div>
      </div>
    );
  },
  (before, after) => before.data === after.data,
);
