// npm run conformance: runs the rules' tests, and writes the table of docs/conformance.md.
import { writeFileSync } from "node:fs";
import { conformancePage, PAGE, runRustTests } from "./lib/conformance.js";
import { prepareApp } from "./lib/setup.js";

prepareApp();
writeFileSync(PAGE, conformancePage(await runRustTests("rule_")));
