// Where a feature adds itself to the app's screens: one line each.
import type { ComponentType } from "react";
import type { Execution, NodeView } from "../backend";

interface HomeTab {
  id: string;
  label: string;
  Badge?: ComponentType;
  Page: ComponentType;
}

export interface EditorTab {
  id: string;
  label: string;
  Panel: ComponentType;
  /** Whether the open workflow has any use for it. */
  useShown?: () => boolean;
}

/** After the library and the inbox. */
export const homeTabs: HomeTab[] = [];

/** Below the canvas. */
export const drawerTabs: EditorTab[] = [];

/** Beside Settings and Results. */
export const sideTabs: EditorTab[] = [];

/** In a node's results, above its outputs. */
export const executionSections: ComponentType<{ runId: string; node: NodeView; execution: Execution }>[] = [];

/** In the workflow's settings, below its inputs and outputs. */
export const workflowSections: ComponentType[] = [];
