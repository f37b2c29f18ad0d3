// npm run fuzz -- [SECONDS] [TARGET…]: fuzzes each parser, or those named, for so many seconds each.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { run, say } from "./lib/shell.js";

const [seconds = "200", ...named] = process.argv.slice(2);
const targets = named.length > 0 ? named : readdirSync("fuzz/targets").map((file) => file.replace(/\.rs$/, ""));

if (spawnSync("cargo", ["fuzz", "--version"]).status !== 0) {
  say("Installing cargo-fuzz");
  run("cargo", ["install", "--locked", "cargo-fuzz"]);
}

for (const target of targets) {
  say(`Fuzzing ${target}`);
  const [corpus, own] = [`fuzz/corpus/${target}`, `fuzz/seeds/${target}`];
  mkdirSync(corpus, { recursive: true });
  const inputs = [corpus, existsSync(own) ? own : "examples"];
  // A sanitizer needs a nightly compiler, and our parsers have no unsafe code for one to look at.
  const limits = [`-max_total_time=${seconds}`, "-max_len=6000", "-timeout=20"];
  run("cargo", ["fuzz", "run", "--sanitizer", "none", "--codegen-units", "4", target, ...inputs, "--", ...limits]);
}
