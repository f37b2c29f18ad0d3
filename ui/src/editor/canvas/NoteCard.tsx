import type { NodeProps } from "@xyflow/react";
import { memo } from "react";
import Markdown, { type Components } from "react-markdown";
import { hue } from "../../kit/Icon";
import { ChangePill } from "../../versions/ChangePill";
import { useComparison } from "../../versions/state";
import type { FlowNode } from "./flow";
import { Ports } from "./Ports";
import { ProblemBadge, useNodeTone } from "./ProblemBadge";

// A note is someone's text. Its HTML stays text, its links lead nowhere and its pictures are not fetched.
const inert: Components = {
  a: ({ href, children }) => <u title={href}>{children}</u>,
  img: ({ alt }) => <em>{alt}</em>,
};

export const NoteCard = memo(
  function NoteCard({ data: { view } }: NodeProps<FlowNode>) {
    const tone = useNodeTone(view.key);
    const change = useComparison((state) => state.nodes.get(view.key)?.kind);
    const markdown = view.body.type === "note" ? view.body.markdown : "";
    return (
      <div className="note" style={hue(view.look.color)} data-node={view.key} data-problem={tone} data-change={change}>
        <div className="markdown">
          <Markdown components={inert}>{markdown.trim() || "*An empty note*"}</Markdown>
        </div>
        <Ports view={view} />
        <div className="badges row">
          <ProblemBadge node={view.key} />
          {change && <ChangePill kind={change} />}
        </div>
      </div>
    );
  },
  (before, after) => before.data === after.data,
);
