import { ReactFlowProvider } from "@xyflow/react";
import { RunDialog } from "../runs/RunDialog";
import { useRun } from "../runs/state";
import { FlowCanvas } from "./canvas/FlowCanvas";
import { Drawer } from "./Drawer";
import { EditorDialogs } from "./EditorDialogs";
import { Palette } from "./Palette";
import { SidePanel } from "./SidePanel";
import { useEditor } from "./state";
import { Toolbar } from "./Toolbar";
import { useShortcuts } from "./useShortcuts";
import "./editor.css";

export function Editor() {
  const id = useEditor((state) => state.header.id);
  const paletteOpen = useEditor((state) => state.paletteOpen);
  const sideOpen = useEditor((state) => state.sideOpen);
  const showsPast = useRun((state) => state.pastGraph !== null);
  useShortcuts();
  return (
    <ReactFlowProvider key={id}>
      <div className="screen">
        <Toolbar />
        <div className="workspace">
          {paletteOpen && !showsPast && <Palette />}
          <main>
            <FlowCanvas />
            <Drawer />
          </main>
          {sideOpen && <SidePanel />}
        </div>
      </div>
      <EditorDialogs />
      <RunDialog />
    </ReactFlowProvider>
  );
}
