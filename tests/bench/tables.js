// npm run bench:tables: a table pipeline at two sizes, and the customers example killed at row 12,000 of 20,000.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { root } from "../../scripts/lib/shell.js";
import { bound, flow, measure, medians, node, releaseBinary } from "./support.js";

const REPEATS = 5;
const CUSTOMERS = 20_000;
const KILLED_AT = 12_000;

const runnel = releaseBinary();
const folder = mkdtempSync(path.join(tmpdir(), "runnel-tables-"));
const write = (name, content) => writeFileSync(path.join(folder, name), content);
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");

async function pipeline(rows) {
  const order = (n) =>
    `${String(n).padStart(7, "0")},Customer ${n},region ${n % 20},${n % 500}.25,2026-01-${10 + (n % 18)}`;
  write("orders.csv", `id,name,region,amount,day\n${lines(rows, order)}`);
  const nodes = [
    node("read", "read_table", { path: "orders.csv" }),
    node("filter", "filter_rows", { conditions: [{ column: "amount", test: "at_least", value: 250 }] }),
    node("group", "group_rows", { by: ["region"], totals: [{ function: "count" }, { column: "amount" }] }),
    node("write", "write_table", { path: "totals.csv" }),
  ];
  const wires = nodes.slice(1).map(({ id }, index) => [nodes[index].id, "rows", id, "rows"]);
  write("w.flow.json", JSON.stringify(flow(nodes, wires, { outputs: [bound("kept", "filter", "count")] })));
  return medians(REPEATS, async () => {
    rmSync(path.join(folder, "home"), { recursive: true, force: true });
    const { result, ...figures } = await measure(runnel, folder, [
      "run",
      "w.flow.json",
      "--allow",
      "read:.",
      "--allow",
      "write:.",
    ]);
    assert.equal(result.outputs.kept, rows / 2);
    return figures;
  });
}

/** Makes the customers a workbook, with Runnel's own writer. */
async function customers() {
  write(
    "customers.csv",
    `Customer ID,Name,Email\n${lines(CUSTOMERS, (n) => `${String(n).padStart(6, "0")},Customer ${n},c${n}${n % 100 === 7 ? "" : "@example.com"}`)}`,
  );
  const nodes = [
    node("read", "read_table", { path: "customers.csv" }),
    node("write", "write_table", { path: "customers.xlsx" }),
  ];
  write("w.flow.json", JSON.stringify(flow(nodes, [["read", "rows", "write", "rows"]], {})));
  await measure(runnel, folder, ["run", "w.flow.json", "--allow", "read:.", "--allow", "write:."]);
}

async function killedHalfway() {
  await customers();
  const example = readFileSync(path.join(root, "examples/look-up-customers.flow.json"), "utf8");
  write("w.flow.json", example.replace('"rate": 50', '"rate": 1000'));
  const [asked, killer] = [new Map(), new AbortController()];
  const server = createServer((request, response) => {
    const row = Number(request.url.slice(1));
    asked.set(row, (asked.get(row) ?? 0) + 1);
    if (row === KILLED_AT && !killer.signal.aborted) return killer.abort();
    response.writeHead(row % 100 === 13 ? 404 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify({ plan: `plan ${row % 3}`, balance: row / 100 }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `127.0.0.1:${server.address().port}`;
  const inputs = ["file=customers.xlsx", "folder=out", `url=http://${address}/{customer_id}`].flatMap((input) => [
    "--input",
    input,
  ]);
  const before = await measure(runnel, folder, ["run", "w.flow.json", "--allow", `net:${address}`, ...inputs], {
    signal: killer.signal,
  });
  const [{ run_id }] = (await measure(runnel, folder, ["runs"])).result;
  const { result, ...after } = await measure(runnel, folder, ["resume", run_id]);
  server.close().closeAllConnections();

  assert.deepEqual([result.outputs.clean, result.outputs.rejects], [CUSTOMERS * 0.98, CUSTOMERS * 0.02]);
  assert.deepEqual(
    [...asked].filter(([, times]) => times > 1),
    [[KILLED_AT, 2]],
  );
  return { "customers, until the kill": { ms: before.ms, memoryMB: before.memoryMB }, "customers, resumed": after };
}

console.table({
  "read, filter, group, write: 20,000": await pipeline(20_000),
  "read, filter, group, write: 200,000": await pipeline(200_000),
  ...(await killedHalfway()),
});
rmSync(folder, { recursive: true });
