import { useReactFlow } from "@xyflow/react";
import { type PointerEvent, useRef, useState } from "react";
import type { PaletteEntry, Point } from "../backend";
import { SearchBox } from "../kit/controls";
import { matches } from "../kit/format";
import { IconTile } from "../kit/Icon";
import { Empty } from "../kit/layout";
import { canvasBox } from "./canvas/FlowCanvas";
import { centredOn, freePlaceNear, NEW_NODE } from "./canvas/geometry";
import { addNode } from "./edits";
import { useEditor } from "./state";

const DRAG_THRESHOLD = 5;

export function Palette() {
  const palette = useEditor((state) => state.palette);
  const [query, setQuery] = useState("");
  const flow = useReactFlow();
  const found = palette.filter((entry) => matches(query, entry.name, entry.description, entry.id, ...entry.tags));
  // A search lists those that match by name first; browsing goes by category.
  const named = (entry: PaletteEntry) => Number(matches(query, entry.name));
  const groups = query.trim()
    ? [{ title: "Results", entries: found.toSorted((a, b) => named(b) - named(a)) }]
    : [...new Set(found.map((entry) => entry.category))].map((title) => ({
        title,
        entries: found.filter((entry) => entry.category === title),
      }));

  const addInView = (entry: PaletteEntry | undefined) => {
    const pane = canvasBox();
    if (!entry || !pane) return;
    const middle = flow.screenToFlowPosition({ x: pane.x + pane.width / 2, y: pane.y + pane.height / 3 });
    const at = freePlaceNear(centredOn(middle), [...useEditor.getState().graph.nodes.values()]);
    addNode(entry.id, at);
    const end = { x: at.x + NEW_NODE.width, y: at.y + NEW_NODE.height };
    const [first, last] = [flow.flowToScreenPosition(at), flow.flowToScreenPosition(end)];
    if (first.x < pane.left || first.y < pane.top || last.x > pane.right || last.y > pane.bottom) {
      flow.setCenter((at.x + end.x) / 2, (at.y + end.y) / 2, { zoom: flow.getZoom(), duration: 200 });
    }
  };
  const drop = (entry: PaletteEntry, at: Point) => {
    if (document.elementFromPoint(at.x, at.y)?.closest(".canvas")) {
      addNode(entry.id, centredOn(flow.screenToFlowPosition(at)));
    }
  };

  return (
    <aside className="palette" aria-label="Node palette">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (query.trim()) addInView(groups[0]?.entries[0]);
        }}
      >
        <SearchBox label="Search nodes" value={query} onChange={setQuery} />
      </form>
      <div className="scroll">
        {found.length === 0 ? (
          <Empty icon="magnify" title="No node matches">
            Try a word for what it should do.
          </Empty>
        ) : (
          groups.map(({ title, entries }) => (
            <section key={title}>
              <h2 className="eyebrow">{title}</h2>
              {entries.map((entry) => (
                <Item key={entry.id} entry={entry} onPick={() => addInView(entry)} onDrop={(at) => drop(entry, at)} />
              ))}
            </section>
          ))
        )}
      </div>
    </aside>
  );
}

/** Dragged with pointer events, since HTML's drag and drop clashes with dropping files on the window. */
function Item({ entry, onPick, onDrop }: { entry: PaletteEntry; onPick: () => void; onDrop: (at: Point) => void }) {
  const pressedAt = useRef<Point | null>(null);
  const dragged = useRef(false);
  const [ghost, setGhost] = useState<Point | null>(null);
  const pointOf = (event: PointerEvent) => ({ x: event.clientX, y: event.clientY });
  const release = () => {
    pressedAt.current = null;
    setGhost(null);
  };
  const face = (
    <>
      <IconTile {...entry.look} />
      <span className="truncate">{entry.name}</span>
    </>
  );
  return (
    <>
      <button
        type="button"
        className="palette-item row"
        title={entry.description}
        data-node-type={entry.id}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          pressedAt.current = pointOf(event);
          dragged.current = false;
        }}
        onPointerMove={(event) => {
          const start = pressedAt.current;
          if (!start) return;
          dragged.current ||= Math.hypot(event.clientX - start.x, event.clientY - start.y) > DRAG_THRESHOLD;
          if (dragged.current) setGhost(pointOf(event));
        }}
        onPointerUp={(event) => {
          if (pressedAt.current && dragged.current) onDrop(pointOf(event));
          release();
        }}
        onPointerCancel={release}
        // A click also ends a drag. One from the keyboard has no click count.
        onClick={(event) => (event.detail === 0 || !dragged.current) && onPick()}
      >
        {face}
      </button>
      {ghost && (
        <div className="palette-ghost row" style={{ left: ghost.x, top: ghost.y }}>
          {face}
        </div>
      )}
    </>
  );
}
