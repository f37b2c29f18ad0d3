import { execFileSync } from "node:child_process";
import path from "node:path";
import { root } from "../../../scripts/lib/shell.js";

/** Builds one of the C programs that lie beside this file, against a library that pkg-config knows. */
export function buildProgram(name: string, library: string, folder: string): string {
  const flags = execFileSync("pkg-config", ["--cflags", "--libs", library], { encoding: "utf8" }).trim().split(/\s+/);
  const program = path.join(folder, name);
  execFileSync("cc", [path.join(root, "tests/window/support", `${name}.c`), "-o", program, ...flags]);
  return program;
}
