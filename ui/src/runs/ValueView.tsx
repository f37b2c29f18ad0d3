import { useState } from "react";
import { attempt } from "../app/navigation";
import { backend, type Origin, type PortValue, type ValuePage } from "../backend";
import { emptyGraph, type Graph } from "../editor/graph";
import { Button, IconButton } from "../kit/Button";
import { toast } from "../kit/toasts";
import { useRun, useShownGraph } from "./state";

function originText(origin: Origin | null, { nodes }: Graph): string {
  switch (origin?.kind) {
    case "wire":
      return `from ${nodes.get(origin.node)?.title ?? origin.node}`;
    case "launch":
      return "given to the run";
    case "setting":
      return "setting";
    case "default":
      return "default";
    default:
      return "";
  }
}

/** A value stays in Rust and is read a page at a time, as text. */
export function ValueView({ value: { port, origin, address, firstPage }, name }: { value: PortValue; name?: string }) {
  // The inbox shows values of runs whose graph is not at hand.
  const shownGraph = useShownGraph();
  const graph = useRun((state) => state.run?.runId === address.runId) ? shownGraph : emptyGraph;
  const [later, setLater] = useState<ValuePage[]>([]);
  const pages = [firstPage, ...later];
  const text = pages.map((page) => page.text).join("");
  const next = pages.at(-1)?.nextOffset ?? null;

  const showMore = (offset: number) =>
    attempt("The value could not be read", async () => setLater([...later, await backend.valuePage(address, offset)]));
  const copy = () =>
    attempt("The value could not be copied", async () => {
      await navigator.clipboard.writeText(text);
      toast("success", next === null ? "Copied." : "Copied the part that is shown.");
    });

  return (
    <div className="value" data-value={`${address.direction}:${port}`}>
      <div className="row">
        <span className="value-name truncate">{name ?? port}</span>
        <span className="hint grow truncate">{originText(origin, graph)}</span>
        <IconButton small icon="content-copy" label={`Copy ${name ?? port}`} onClick={copy} />
      </div>
      <pre className={firstPage.kind === "text" ? "" : "json"} data-empty="Empty text">
        {text}
      </pre>
      {next !== null && (
        <Button small look="ghost" onClick={() => showMore(next)}>
          Show more
        </Button>
      )}
    </div>
  );
}
