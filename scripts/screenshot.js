// npm run screenshot: makes the manual's pictures from the real window.
import path from "node:path";
import { root, say } from "./lib/shell.js";
import { importWindowScript } from "./lib/window-scripts.js";

const { photograph } = await importWindowScript("tests/window/support/pictures.ts", "debug");
await photograph(path.join(root, "docs/pictures"));
say("Wrote docs/pictures");
