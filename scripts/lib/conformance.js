// The table of docs/conformance.md, made from the tests that have just passed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { rules, testPrefix } from "./rules.js";
import { fail, root } from "./shell.js";

export const PAGE = path.join(root, "docs/conformance.md");
const MARK = "<!-- npm run conformance writes the rest of this page. -->";

/**
 * Gives the names of those that passed, and ends this process if any failed. It is one invocation for the whole
 * workspace, so that no dependency is built under two sets of features.
 */
export async function runRustTests(...filters) {
  const args = ["test", "--locked", "--workspace", "--no-fail-fast", "--", "--color=never", ...filters];
  const cargo = spawn("cargo", args, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
  let output = "";
  cargo.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
    process.stdout.write(text);
  });
  const [status] = await once(cargo, "close");
  if (status !== 0) fail("Rust tests failed");
  return [...output.matchAll(/test (?:\w+::)*(\w+) \.\.\. (?!ignored)/g)].map(([, name]) => name);
}

export function conformancePage(passed) {
  const names = [...new Set(passed)].sort();
  const proved = rules.map((rule) => ({
    ...rule,
    tests: names.filter((name) => name.startsWith(testPrefix(rule.id))),
  }));
  const inForce = proved.filter(({ standing }) => standing !== "withdrawn");
  const count = inForce.filter(({ tests }) => tests.length > 0).length;
  const row = ({ id, standing, tests }) => {
    const proof = tests.map((name) => `\`${name}\``).join("<br>") || (standing === "withdrawn" ? "" : "**no test**");
    return `| ${id} | ${standing} | ${proof} |\n`;
  };
  const [prose] = readFileSync(PAGE, "utf8").split(MARK);
  const total = `${count} of the ${inForce.length} rules in force have a test that passes.`;
  return `${prose}${MARK}\n\n${total}\n\n| Rule | Standing | Tests |\n|---|---|---|\n${proved.map(row).join("")}`;
}
