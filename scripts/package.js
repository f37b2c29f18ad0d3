// npm run package [-- --binaries DIR]: builds a .deb, from a new release build or from the programs in DIR.
import path from "node:path";
import { parseArgs } from "node:util";
import { buildDebianPackage } from "./lib/debian.js";
import { prepareApp } from "./lib/setup.js";
import { binaryPath, fail, isOnPath, run, say } from "./lib/shell.js";
import { installSystemPackages, needs } from "./lib/system-packages.js";

const { values } = parseArgs({ options: { binaries: { type: "string" } } });
if (!isOnPath("apt-get")) {
  fail("a .deb is built on Debian, Ubuntu or their like. Elsewhere, `npm start -- --release` builds the app.");
}
installSystemPackages([needs.packaging]);

if (!values.binaries) {
  prepareApp();
  say("Building Runnel, optimised (the first time, this takes a long while)");
  run("cargo", ["build", "--locked", "--release", "--workspace"]);
}
const binaries = values.binaries
  ? path.resolve(process.env.INIT_CWD ?? ".", values.binaries)
  : path.dirname(binaryPath("runnel", "release"));

say("Packing");
try {
  say(`Install it with: sudo apt install ${buildDebianPackage(binaries, binaries)}`);
} catch (error) {
  fail(error.message);
}
