import { ReactFlowProvider } from "@xyflow/react";
import { RunDialog } from "../runs/RunDialog";
import { useRun } from "../runs/state";
import { useStaleMarks } from "../runs/useStaleMarks";
import { OutsideChangeBanner, RoundBanner } from "./Banners";
import { FlowCanvas } from "./canvas/FlowCanvas";
import { Drawer } from "./Drawer";
import { EditorDialogs } from "./EditorDialogs";
import { Palette } from "./Palette";
import { SidePanel } from "./SidePanel";
import { useEditor } from "./state";
import { Toolbar } from "./Toolbar";
import "./editor.css";

export function Editor() {
  const id = useEditor((state) => state.header.id);
  const paletteOpen = useEditor((state) => state.paletteOpen);
  const sideOpen = useEditor((state) => state.sideOpen);
  const showsPast = useRun((state) => state.pastGraph !== null);

  return (
    <ReactFlowProvider key={id}>
      <div className="screen">
        <Toolbar />
        <div className="workspace">
          {paletteOpen && !showsPast && <Palette />}
          <main>
            <OutsideChangeBanner />
            <RoundBanner />
            <FlowCanvas />
            <Drawer />
          </main>
          {sideOpen && <SidePanel />}
        </div>
      </div>
      <EditorDialogs />
      <RunDialog />
      <StaleMarks />
    </ReactFlowProvider>
  );
}

/** A component of its own, so that an edit does not draw the whole editor again. */
function StaleMarks() {
  useStaleMarks();
  return null;
}
