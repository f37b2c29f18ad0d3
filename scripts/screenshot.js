// npm run screenshot: makes docs/screenshot.png from the real window.
import path from "node:path";
import { prepareApp } from "./lib/setup.js";
import { root, run, say } from "./lib/shell.js";
import { needs } from "./lib/system-packages.js";

prepareApp(needs.windowTests);
run("cargo", ["build", "--locked", "--workspace"]);

// Vite may only now have been installed. It runs the TypeScript that drives the window.
const { runnerImport } = await import("vite");
const { module: scene } = await runnerImport(path.join(root, "tests/window/support/readme-scene.ts"));
await scene.photograph(path.join(root, "docs/screenshot.png"));
say("Wrote docs/screenshot.png");
