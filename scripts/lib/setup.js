import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fail, outputOf, root, run, runTool, say } from "./shell.js";
import { installSystemPackages, needs } from "./system-packages.js";

function requireRust() {
  if (outputOf("cargo", ["--version"]) === null) fail("Rust is missing. Install it from https://rustup.rs first.");
}

function installNpmPackages() {
  const stamp = path.join(root, "node_modules", ".installed-lock");
  const lock = createHash("sha256")
    .update(readFileSync(path.join(root, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  say("Installing npm packages");
  run("npm", ["ci", "--include=dev"]);
  writeFileSync(stamp, lock);
}

/** The binary embeds the UI, so a needless build of it would also cost a link. */
function buildUi() {
  const built = statSync(path.join(root, "ui/dist/index.html"), { throwIfNoEntry: false });
  const sources = readdirSync(path.join(root, "ui/src"), { recursive: true }).map((file) => `ui/src/${file}`);
  const inputs = [
    ...sources,
    "ui/src",
    "ui/index.html",
    "ui/vite.config.ts",
    "package-lock.json",
    "src-tauri/icons/icon.svg",
  ];
  if (built && inputs.every((file) => statSync(path.join(root, file)).mtimeMs < built.mtimeMs)) return;
  say("Building the UI");
  runTool("vite", "build", "ui");
}

export function prepareCommandLine() {
  requireRust();
  installSystemPackages([needs.compiler]);
}

/** Everything that the desktop crate needs before Cargo can build it. */
export function prepareApp(...moreNeeds) {
  requireRust();
  installSystemPackages([needs.compiler, needs.webview, needs.tray, ...moreNeeds]);
  installNpmPackages();
  buildUi();
}

export function installRustLinters() {
  if (["fmt", "clippy"].every((tool) => outputOf("cargo", [tool, "--version"]) !== null)) return;
  say("Installing rustfmt and clippy");
  run("rustup", ["component", "add", "rustfmt", "clippy"]);
}
