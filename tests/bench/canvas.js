// npm run bench:canvas: what the editor costs at 500 nodes and 1,000 wires, in the real window. Linux only.
// RUNNEL_DESKTOP names a build to measure in place of a new release build.
import path from "node:path";
import { prepareApp } from "../../scripts/lib/setup.js";
import { binaryPath, root, run } from "../../scripts/lib/shell.js";
import { needs } from "../../scripts/lib/system-packages.js";

if (!process.env.RUNNEL_DESKTOP) {
  prepareApp(needs.windowTests);
  run("cargo", ["build", "--locked", "--release", "--workspace"]);
  process.env.RUNNEL_DESKTOP = binaryPath("runnel-desktop", "release");
}

// Vite may only now have been installed. It runs the TypeScript that drives the window.
const { runnerImport } = await import("vite");
const { module: scenes } = await runnerImport(path.join(root, "tests/bench/canvas-scenes.ts"));
await scenes.measure(process.argv.slice(2));
