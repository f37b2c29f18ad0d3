// Unless it is a server's, each trial is a new process on a new data folder. Every result is checked.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { promisify } from "node:util";
import { measure, medians, warmed } from "../support.js";
import { freePort, startServer } from "./servers.js";
import { chain, postEach, range } from "./workflows.js";

const RUN = ["run", "w.flow.json", "--inputs", "in.json"];
const TOKEN = "a-token-for-the-benchmark";
const CLIENTS = 16;

export function runnelAt(binary, scratch, measuring) {
  async function inFolder(workflow, inputs, work) {
    const folder = mkdtempSync(path.join(scratch, "trial-"));
    for (const [file, content] of Object.entries({ "w.flow.json": workflow, "in.json": inputs, "yes.json": [true] })) {
      writeFileSync(path.join(folder, file), JSON.stringify(content));
    }
    const runnel = (...args) => measure(binary, folder, args, measuring);
    // The database is made once in a user's life.
    await runnel("runs");
    const home = path.join(folder, "home");
    const bytes = () => readdirSync(home).reduce((sum, file) => sum + statSync(path.join(home, file)).size, 0);
    const empty = bytes();
    try {
      return await work({ folder, runnel, written: () => bytes() - empty });
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  async function serve(cwd) {
    const [port, env] = [await freePort(), { ...process.env, RUNNEL_HOME: "home", RUNNEL_TOKEN: TOKEN }];
    return startServer(binary, ["serve", "--port", `${port}`], { cwd, env }, port, /Serving at/);
  }

  /** Hands `work` a way to run a saved chain through the API. */
  async function servingChain(folder, length, work) {
    const server = await serve(folder);
    const post = async (route, body) => {
      const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
      const request = { method: "POST", headers, body: JSON.stringify(body) };
      const reply = await (await fetch(`${server.origin}/api/flowdrop/${route}`, request)).json();
      assert.ok(reply.success, reply.error);
      return reply.data;
    };
    const runChain = async (strategy) => {
      const began = performance.now();
      const run = await post("workflow/bench/run", { inputs: { x: "0" }, wait: true, strategy });
      const requestMs = performance.now() - began;
      assert.equal(run.outputs.y, `${length - 2}`);
      return { runMs: run.duration_ms, requestMs };
    };
    try {
      await post("workflows", chain(length));
      return await work(runChain);
    } finally {
      await server.stop();
    }
  }

  return {
    /** `runMs` is from the first job to the last commit, and `ms` the whole process. */
    chain: (length, options = []) =>
      inFolder(chain(length), { x: "0" }, async ({ runnel }) => {
        const { result, ...process } = await runnel(...RUN, ...options);
        assert.equal(result.outputs.y, `${length - 2}`);
        return { ...process, runMs: result.duration_ms };
      }),

    /** As Node-RED is timed: in a server that has run it before. `work` is given a trial for each strategy. */
    servedChain: (length, strategies, work) =>
      inFolder({}, {}, ({ folder }) =>
        servingChain(folder, length, (runChain) => work(strategies.map((each) => warmed(() => runChain(each))))),
      ),

    /**
     * A misspelt input is refused after validating and compiling, and a missing file of inputs before, so the
     * difference is those two steps.
     */
    compile: (length) =>
      inFolder(chain(length, true), {}, async ({ folder }) => {
        const refused = (cause, ...args) => {
          const [began, env] = [performance.now(), { ...process.env, RUNNEL_HOME: "home" }];
          const { stderr } = spawnSync(binary, ["run", "w.flow.json", ...args], { cwd: folder, env, encoding: "utf8" });
          assert.match(stderr, cause);
          return performance.now() - began;
        };
        return { ms: refused(/has no input/, "--input", "y=1") - refused(/no such file/, "--inputs", "none.json") };
      }),

    /** Of a workflow that pauses, only its resumption is timed. */
    loop: (workflow, size) =>
      inFolder(workflow, { items: range(size) }, async ({ runnel, written }) => {
        let ran = await runnel(...RUN);
        if (ran.result.status === "paused") ran = await runnel("resume", ran.result.run_id, "--answers", "yes.json");
        const { result, ...process } = ran;
        assert.deepEqual(
          result.outputs.results,
          range(size).map((item) => item + 3),
        );
        const executions = Object.values(result.nodes).reduce((sum, node) => sum + node.executions, 0);
        return { ...process, bytesEach: written() / executions };
      }),

    start: () =>
      inFolder(chain(2), {}, async ({ folder }) => {
        const server = await serve(folder);
        await server.stop();
        return server.ready;
      }),

    /** How long listing the newest 50, and one more run, take with this many stored. */
    withStoredRuns: (count, repeats) =>
      inFolder(chain(3), { x: "0" }, async ({ folder, runnel }) => {
        await servingChain(folder, 3, (runChain) => {
          let left = count;
          const client = async () => {
            while (left-- > 0) await runChain();
          };
          return Promise.all(range(CLIENTS).map(client));
        });
        assert.equal((await runnel("runs")).result.length, count);
        return medians(repeats, async () => {
          const [listed, ran] = [await runnel("runs", "--limit", "50"), await runnel(...RUN)];
          assert.deepEqual([listed.result.length, ran.result.outputs.y], [50, "1"]);
          return { listMs: listed.ms, ms: ran.ms, memoryMB: ran.memoryMB };
        });
      }),

    /** How many of `count` requests, sent one after another, had the disk synced since the one before. */
    async syncedRequests(count) {
      const server = createServer((request, response) => request.pipe(response)).listen(0, "127.0.0.1");
      await once(server, "listening");
      const address = `127.0.0.1:${server.address().port}`;
      const trace = await inFolder(postEach(`http://${address}/`), { items: range(count) }, async ({ folder }) => {
        const tracing = ["-f", "-o", "trace", "-e", "trace=fsync,fdatasync,write,writev,sendto"];
        const options = { cwd: folder, env: { ...process.env, RUNNEL_HOME: "home" } };
        await promisify(execFile)("strace", [...tracing, binary, ...RUN, "--allow", `net:${address}`], options);
        return readFileSync(path.join(folder, "trace"), "utf8");
      }).finally(() => server.close().closeAllConnections());
      const before = trace.split('"POST /').slice(0, -1);
      assert.equal(before.length, count);
      return before.filter((calls) => /f(data)?sync.*= 0$/m.test(calls)).length;
    },
  };
}
