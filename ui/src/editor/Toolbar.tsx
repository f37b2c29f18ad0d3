import { ThemeMenu } from "../app/theme";
import { useInbox } from "../inbox/state";
import { Button, IconButton } from "../kit/Button";
import { fileName } from "../kit/format";
import { Icon } from "../kit/Icon";
import { Pill } from "../kit/layout";
import { Menu, MenuItem } from "../kit/Menu";
import { askToRun, stopRun } from "../runs/launch";
import { leavePastRun, useRun } from "../runs/state";
import { redo, undo } from "./edits";
import { chooseAndOpenFile, closeEditor } from "./open";
import { reloadFile, save, saveAs } from "./saving";
import { useEditor } from "./state";
import { withShortcut } from "./useShortcuts";

export function Toolbar() {
  const { name, path } = useEditor((state) => state.header);
  const showsPast = useRun((state) => state.pastGraph !== null);
  const waiting = useInbox((state) => state.questions.length);
  return (
    <header className="top-bar">
      <IconButton icon="arrow-left" label="Back to the library" onClick={() => closeEditor("workflows")} />
      <div className="row grow">
        <h1 className="workflow-name truncate">{name}</h1>
        {showsPast ? <Pill tone="info">As it was for this run</Pill> : <SaveState />}
        {path && (
          <span className="row hint linked-file" title={path}>
            <Icon name="file-link-outline" size={14} />
            <span className="truncate">{fileName(path)}</span>
          </span>
        )}
      </div>
      {waiting > 0 && (
        <Button look="ghost" icon="inbox-outline" onClick={() => closeEditor("inbox")}>
          Inbox <Pill tone="warning">{waiting}</Pill>
        </Button>
      )}
      {showsPast ? (
        <Button look="primary" icon="pencil-outline" onClick={leavePastRun}>
          Back to editing
        </Button>
      ) : (
        <DraftActions />
      )}
    </header>
  );
}

function SaveState() {
  const { unsaved, version } = useEditor((state) => state.header);
  if (!unsaved) return version === null ? null : <Pill tone="success">Saved · version {version}</Pill>;
  return (
    <Pill tone="quiet" title="Every edit is kept in the draft. Save checks it and makes a version.">
      Draft
    </Pill>
  );
}

function DraftActions() {
  const header = useEditor((state) => state.header);
  const paletteOpen = useEditor((state) => state.paletteOpen);
  const sideOpen = useEditor((state) => state.sideOpen);
  const running = useRun((state) => state.run?.status === "running");
  return (
    <>
      <IconButton
        icon="undo"
        label="Undo"
        title={withShortcut(`Undo: ${header.undo}`, "Z")}
        disabled={!header.undo}
        onClick={undo}
      />
      <IconButton
        icon="redo"
        label="Redo"
        title={withShortcut(`Redo: ${header.redo}`, "Shift+Z")}
        disabled={!header.redo}
        onClick={redo}
      />
      <span className="divider" />
      <IconButton
        icon="dock-left"
        label="Node palette"
        aria-pressed={paletteOpen}
        onClick={() => useEditor.setState({ paletteOpen: !paletteOpen })}
      />
      <IconButton
        icon="dock-right"
        label="Side panel"
        aria-pressed={sideOpen}
        onClick={() => useEditor.setState({ sideOpen: !sideOpen })}
      />
      <ThemeMenu />
      <Menu trigger={<IconButton icon="dots-horizontal" label="File" />}>
        <MenuItem icon="folder-open-outline" onSelect={chooseAndOpenFile}>
          Open a file…
        </MenuItem>
        <MenuItem icon="content-save-edit-outline" onSelect={saveAs}>
          Save to a file…
        </MenuItem>
        <MenuItem icon="export-variant" onSelect={() => useEditor.setState({ dialog: { type: "export" } })}>
          Export…
        </MenuItem>
        {header.path && (
          <MenuItem icon="file-refresh-outline" onSelect={reloadFile}>
            Load the file again
          </MenuItem>
        )}
      </Menu>
      <span className="divider" />
      <Button title={withShortcut("Check the draft and make a version", "S")} onClick={save}>
        Save
      </Button>
      {running ? (
        <Button icon="stop" once className="run-button" onClick={stopRun}>
          Stop
        </Button>
      ) : (
        <Button
          icon="play"
          look="primary"
          once
          className="run-button"
          title={withShortcut("Run the draft", "Enter")}
          onClick={askToRun}
        >
          Run
        </Button>
      )}
    </>
  );
}
