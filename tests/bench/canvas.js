// npm run bench:canvas [-- PART...]: what the editor costs at 500 nodes and 1,000 wires, in the real window.
// The parts are start, edits, values and gestures. Linux only.
import { importWindowScript } from "../../scripts/lib/window-scripts.js";

const { measure } = await importWindowScript("tests/bench/canvas/index.ts", "release");
await measure(process.argv.slice(2));
