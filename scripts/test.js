// npm test: sets up whatever is missing and runs every test.
import { prepareApp } from "./lib/setup.js";
import { run, runTool, say } from "./lib/shell.js";
import { needs } from "./lib/system-packages.js";

prepareApp(needs.windowTests, needs.keychainTests, needs.packaging);

// One invocation for the whole workspace, so that no dependency is built under two sets of features.
// It also builds the binaries that the window tests drive.
say("Rust tests");
run("cargo", ["test", "--locked", "--workspace", "--no-fail-fast"]);

say("Tests of the UI and the manual");
runTool("vitest", "run", "--project", "ui", "--project", "manual");

if (process.platform === "linux") {
  say("Real-window tests");
  runTool("vitest", "run", "--project", "window");
} else {
  say("Skipped the real-window tests: they need Xvfb and WebKitGTK's driver, which are Linux's.");
}
