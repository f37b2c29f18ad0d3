// npm run bench:scale: how time, memory and disk grow from 10,000 to 100,000 items. Linux only, as it reads /proc.
import assert from "node:assert/strict";

import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { bound, flow as flowOf, measure, medians, node, releaseBinary } from "./support.js";

const SIZES = [10_000, 100_000];
const REPEATS = 5;

const addOne = { dynamicInputs: [{ name: "x" }], dynamicOutputs: [{ name: "y", value: "x + 1" }] };

function workflow(nodes, wires) {
  const ports = { inputs: [bound("items", "each", "items")], outputs: [bound("results", "each", "collected_results")] };
  return flowOf(nodes, wires, ports);
}

const loop = [node("each", "foreach", {}), ...["a", "b", "c"].map((id) => node(id, "data_mapper", addOne))];
const body = [
  ["each", "current_item", "a", "x"],
  ["a", "y", "b", "x"],
  ["b", "y", "c", "x"],
  ["c", "y", "each", "loop_back"],
];
const name = { dynamicInputs: [{ name: "x" }], dynamicOutputs: [{ name: "y", value: "'key' ~ x" }] };
const cases = {
  "three mappers": { flow: workflow(loop, body) },
  "and a new state key each round": {
    flow: workflow(
      [...loop, node("name", "data_mapper", name), node("state", "state_storage", { operation: "set", value: 1 })],
      [...body, ["a", "y", "name", "x"], ["name", "y", "state", "key"]],
    ),
  },
  "resuming after the last item": {
    flow: workflow(
      [...loop, node("ask", "confirmation", { message: "Done?" })],
      [...body, ["each", "collected_results", "ask", "trigger"]],
    ),
    resumes: true,
  },
};

async function trial(runnel, { flow, resumes }, size) {
  const folder = mkdtempSync(path.join(tmpdir(), "runnel-scale-"));
  const items = Array.from({ length: size }, (_, index) => index);
  for (const [file, content] of Object.entries({ "w.flow.json": flow, "in.json": { items }, "yes.json": [true] })) {
    writeFileSync(path.join(folder, file), JSON.stringify(content));
  }
  let measured = await measure(runnel, folder, ["run", "w.flow.json", "--inputs", "in.json"]);
  if (resumes) measured = await measure(runnel, folder, ["resume", measured.result.run_id, "--answers", "yes.json"]);
  assert.equal(measured.result.status, "completed");
  assert.deepEqual(
    measured.result.outputs.results,
    items.map((item) => item + 3),
  );
  const home = path.join(folder, "home");
  const bytes = readdirSync(home).reduce((sum, file) => sum + statSync(path.join(home, file)).size, 0);
  rmSync(folder, { recursive: true });
  return { ms: measured.ms, memoryMB: measured.memoryMB, diskMB: bytes / 1e6 };
}

const runnel = releaseBinary();
const rows = {};
for (const [title, spec] of Object.entries(cases)) {
  for (const size of SIZES) {
    rows[`${title}, ${size}`] = await medians(REPEATS, () => trial(runnel, spec, size));
  }
}
console.table(rows);
