import { useEffect } from "react";
import { askToRun } from "../runs/launch";
import { useRun } from "../runs/state";
import { leaveField, redo, removeSelected, select, undo } from "./edits";
import { chooseAndOpenFile } from "./open";
import { save, saveAs } from "./saving";
import { selectionOf, useEditor } from "./state";

const isMac = navigator.userAgent.includes("Mac");

export function withShortcut(label: string, keys: string): string {
  return `${label} (${isMac ? "⌘" : "Ctrl+"}${keys})`;
}

const anywhere: Record<string, () => unknown> = {
  "mod+s": save,
  "mod+shift+s": saveAs,
  "mod+o": chooseAndOpenFile,
  "mod+enter": askToRun,
  "mod+z": undo,
  "mod+shift+z": redo,
  "mod+y": redo,
};

const outsideFields: Record<string, () => unknown> = {
  delete: removeSelected,
  backspace: removeSelected,
  "mod+a": () => select(selectionOf(useEditor.getState().graph.nodes.keys())),
};

function onKeyDown(event: KeyboardEvent) {
  const target = event.target instanceof Element ? event.target : document.body;
  // A past run is on the canvas in place of the draft, and a shortcut would change what the user cannot see.
  if (useRun.getState().pastGraph || document.querySelector("[role=dialog], [role=menu]")) return;
  const keys = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.shiftKey ? "shift+" : ""}${event.key}`;
  const inField = target.closest("input, textarea, select");
  const action = anywhere[keys.toLowerCase()] ?? (inField ? undefined : outsideFields[keys.toLowerCase()]);
  if (!action) return;
  event.preventDefault();
  if (inField) leaveField();
  action();
}

export function useShortcuts() {
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
