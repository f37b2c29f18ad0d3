// npm start [-- [--release] [FILE]]: sets up whatever is missing, builds, and opens the app.
import path from "node:path";
import { parseArgs } from "node:util";
import { prepareApp, prepareCommandLine } from "./lib/setup.js";
import { binaryPath, run, say } from "./lib/shell.js";

const { values, positionals } = parseArgs({ options: { release: { type: "boolean" } }, allowPositionals: true });
const profile = values.release ? "release" : "debug";
const build = ["build", "--locked", ...(values.release ? ["--release"] : [])];
// npm moves to the package's folder; a relative path means the folder that the user was in.
const files = positionals.map((file) => path.resolve(process.env.INIT_CWD ?? ".", file));
const hasDisplay = process.platform !== "linux" || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;

if (hasDisplay) {
  prepareApp();
  say("Building Runnel (the first build takes several minutes)");
  run("cargo", [...build, "--workspace"]);
  say("Opening Runnel");
  run(binaryPath("runnel-desktop", profile), files);
} else {
  say("There is no display, so the window cannot open. A bundled example will run in the terminal instead.");
  prepareCommandLine();
  run("cargo", [...build, "--package", "runnel-cli"]);
  const runnel = binaryPath("runnel", profile);
  say(`${runnel} run examples/hello.flow.json`);
  run(runnel, ["run", "examples/hello.flow.json"]);
}
