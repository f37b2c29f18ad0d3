// npm test: sets up whatever is missing and runs every test.
import { readFileSync } from "node:fs";
import { conformancePage, PAGE, runRustTests } from "./lib/conformance.js";
import { prepareApp } from "./lib/setup.js";
import { fail, runTool, say } from "./lib/shell.js";
import { needs } from "./lib/system-packages.js";

prepareApp(needs.windowTests, needs.keychainTests, needs.packaging);

// This also builds the binaries that the window tests drive.
say("Rust tests");
if (conformancePage(await runRustTests()) !== readFileSync(PAGE, "utf8")) {
  fail("docs/conformance.md does not match the rules' tests. Run `npm run conformance`.");
}

say("Tests of the UI and the manual");
runTool("vitest", "run", "--project", "ui", "--project", "manual");

if (process.platform === "linux") {
  say("Real-window tests");
  runTool("vitest", "run", "--project", "window");
} else {
  say("Skipped the real-window tests: they need Xvfb and WebKitGTK's driver, which are Linux's.");
}
