import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export function say(message) {
  console.error(`\n==> ${message}`);
}

export function fail(message) {
  console.error(`\nerror: ${message}`);
  process.exit(1);
}

/** Runs a command in the repository with its output shown, and ends this process if it fails. */
export function run(command, args, options = {}) {
  // npm is a batch file on Windows, which only a shell can start.
  const shell = process.platform === "win32" && command === "npm";
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", shell, ...options });
  if (error) fail(`could not run ${command}: ${error.message}`);
  if (status !== 0) fail(`\`${[command, ...args].join(" ")}\` failed`);
}

/** Runs a tool from node_modules. */
export function runTool(...args) {
  run("npm", ["exec", "--no", "--", ...args]);
}

/** What a command prints, or null if it is missing or fails. */
export function outputOf(command, args) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8", maxBuffer: 1 << 26 });
  return status === 0 ? stdout : null;
}

export function isOnPath(program) {
  return (process.env.PATH ?? "").split(path.delimiter).some((folder) => {
    try {
      accessSync(path.join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** Where Cargo puts one of our binaries. */
export function binaryPath(name, profile = "debug") {
  const metadata = outputOf("cargo", ["metadata", "--no-deps", "--format-version", "1"]);
  if (metadata === null) fail("`cargo metadata` failed");
  const suffix = process.platform === "win32" ? ".exe" : "";
  return path.join(JSON.parse(metadata).target_directory, profile, name + suffix);
}
