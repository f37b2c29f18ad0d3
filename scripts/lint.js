// npm run lint: formatting, lints and types, the quick ones first.
import { installRustLinters, prepareApp } from "./lib/setup.js";
import { run, runTool, say } from "./lib/shell.js";

prepareApp();
installRustLinters();

say("rustfmt");
run("cargo", ["fmt", "--all", "--check"]);
say("Biome");
runTool("biome", "ci", "--error-on-warnings");
say("tsc");
runTool("tsc", "--project", "ui");
say("clippy");
run("cargo", ["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]);
