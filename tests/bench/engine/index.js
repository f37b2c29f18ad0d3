// npm run bench: Runnel beside Node-RED, and how Runnel's costs grow. It ends with 1 if a target is missed.
import { mkdtempSync, rmSync, statfsSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import path from "node:path";
import { fail, say } from "../../../scripts/lib/shell.js";
import { installSystemPackages, needs } from "../../../scripts/lib/system-packages.js";
import { medians, releaseBinary } from "../support.js";
import { installNodeRed } from "./node-red.js";
import { runnelAt } from "./runnel.js";
import { loop, loopThenAsking, loopWithState } from "./workflows.js";

const [MANY, FEW] = [15, 5];
const [NODES, ITEMS, RUNS, REQUESTS] = [500, 10_000, 1_000, 100];
const FRAME_MS = 16;
const TMPFS = 0x01021994;

if (statfsSync(tmpdir()).type === TMPFS)
  fail(`${tmpdir()} is in memory, where a sync is free. Set TMPDIR to a folder on a disk.`);
const scratch = mkdtempSync(path.join(tmpdir(), "runnel-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
installSystemPackages([needs.benchmarks]);
const binary = releaseBinary();
const [runnel, unwatched] = [runnelAt(binary, scratch), runnelAt(binary, scratch, { watchesMemory: false })];
const nodeRed = installNodeRed(path.join(scratch, "node-red"));

function judged(isMet, target) {
  if (!isMet) process.exitCode = 1;
  return `${target}: ${isMet ? "met" : "MISSED"}`;
}

function beside(theirs, ours, wanted) {
  const ratio = +(theirs / ours).toFixed(1);
  return {
    "Node-RED": theirs,
    Runnel: ours,
    ratio,
    target: wanted ? judged(theirs / ours >= wanted, `${wanted}×`) : "",
  };
}

function grown(small, large, most, key = "ms") {
  const [time, memory] = [key, "memoryMB"].map((figure) => +(large[figure] / small[figure]).toFixed(1));
  const both = (figure) => `${small[figure]} → ${large[figure]}`;
  return {
    ms: both(key),
    time,
    MB: both("memoryMB"),
    memory,
    target: judged(time <= most && memory <= most, `${most}×`),
  };
}

const under = (figure, most) => ({ Runnel: +figure.toFixed(1), target: judged(figure < most, `under ${most}`) });

say(
  `Node-RED ${nodeRed.version} on Node ${process.versions.node}; ${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
const [theirChain, chain, synchronous, first, firstSynchronous] = await runnel.servedChain(
  NODES,
  ["stategraph", "synchronous"],
  (served) =>
    nodeRed.chain(
      NODES - 2,
      MANY * 5,
      ...served,
      () => unwatched.chain(NODES),
      () => unwatched.chain(NODES, ["--strategy", "synchronous"]),
    ),
);
const [theirLoop, ourLoop] = await nodeRed.loop(ITEMS, MANY, () => unwatched.loop(loop, ITEMS));
const theirStart = await medians(FEW, async () => {
  const server = await nodeRed.start();
  await server.stop();
  return server.ready;
});
const ourStart = await medians(MANY, runnel.start);
console.table({
  "500 nodes, journal on (ms)": beside(theirChain.ms, chain.runMs, 3),
  "500 nodes, synchronous (ms)": beside(theirChain.ms, synchronous.runMs, 10),
  "whole request, journal on (ms)": beside(theirChain.requestMs, chain.requestMs),
  "whole request, synchronous (ms)": beside(theirChain.requestMs, synchronous.requestMs),
  "first run of a process, journal on (ms)": beside(theirChain.ms, first.runMs),
  "first run of a process, synchronous (ms)": beside(theirChain.ms, firstSynchronous.runMs),
  "10,000 items (ms)": beside(theirLoop.ms, ourLoop.ms, 3),
  "start to ready (ms)": beside(theirStart.ms, ourStart.ms, 20),
  "memory when ready (MB)": beside(theirStart.memoryMB, ourStart.memoryMB, 4),
});

const compiling = async (length) => (await medians(MANY * 3, () => runnel.compile(length))).ms;
const synced = await runnel.syncedRequests(REQUESTS);
console.table({
  "stored for an execution (bytes)": under(ourLoop.bytesEach, 200),
  "validate and compile 500 nodes, 997 edges (ms)": under((await compiling(NODES)) - (await compiling(2)), FRAME_MS),
  "requests with a sync before them": { Runnel: synced, target: judged(synced === REQUESTS, `all ${REQUESTS}`) },
});

say("Ten times as much");
const tenfold = async (trial, size) => [
  await medians(FEW, () => trial(size)),
  await medians(FEW, () => trial(size * 10)),
];
const stored = [await runnel.withStoredRuns(RUNS, MANY), await runnel.withStoredRuns(RUNS * 10, MANY)];
console.table({
  "items: 10,000 → 100,000": grown(...(await tenfold((size) => runnel.loop(loop, size), ITEMS)), 12),
  "with a new state key for each": grown(...(await tenfold((size) => runnel.loop(loopWithState, size), ITEMS)), 12),
  "resuming after the last": grown(...(await tenfold((size) => runnel.loop(loopThenAsking, size), ITEMS)), 12),
  "nodes: 50 → 500": grown(...(await tenfold(runnel.chain, NODES / 10)), 12),
  "stored runs: 1,000 → 10,000, one more run": grown(...stored, 12),
  "listing the newest 50": grown(...stored, 1.5, "listMs"),
});
