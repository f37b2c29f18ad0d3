// What the benchmarks share. Linux only, as memory is read from /proc.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { prepareCommandLine } from "../../scripts/lib/setup.js";
import { binaryPath, run } from "../../scripts/lib/shell.js";

export const node = (id, type, config) => ({ id, data: { config, metadata: { node_type_id: type } } });
export const bound = (id, nodeId, portId) => ({ id, bindings: [{ nodeId, portId }] });

export function flow(nodes, wires, ports) {
  const edges = wires.map(([source, output, target, input], index) => ({
    id: `e${index}`,
    source,
    target,
    sourceHandle: `${source}-output-${output}`,
    targetHandle: `${target}-input-${input}`,
  }));
  return { id: "bench", name: "Benchmark", nodes, edges, interface: ports };
}

/** `RUNNEL_CLI` names a build to measure in its place. */
export function releaseBinary() {
  if (process.env.RUNNEL_CLI) return process.env.RUNNEL_CLI;
  prepareCommandLine();
  run("cargo", ["build", "--locked", "--release", "--package", "runnel-cli"]);
  return binaryPath("runnel", "release");
}

/** Of a process that is running. */
export function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1000;
}

/**
 * The whole process's time and peak memory. `signal` kills it outright, and then there is no result. Watching memory
 * takes a core from the process every 2 ms.
 */
export async function measure(runnel, folder, args, { signal, watchesMemory = true } = {}) {
  const began = performance.now();
  const child = spawn(runnel, [...args, "--json"], { cwd: folder, env: { ...process.env, RUNNEL_HOME: "home" } });
  signal?.addEventListener("abort", () => child.kill("SIGKILL"));
  let [output, megabytes] = ["", 0];
  const sample = () => {
    try {
      megabytes = Math.max(megabytes, peakMegabytes(child.pid));
    } catch {
      // It has just exited; the last sample stands.
    }
  };
  const sampler = watchesMemory ? setInterval(sample, 2) : undefined;
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
    sample();
  });
  await once(child, "close");
  const ms = performance.now() - began;
  clearInterval(sampler);
  const result = signal?.aborted ? undefined : JSON.parse(output);
  return { ms: +ms.toFixed(1), memoryMB: Math.round(megabytes), result };
}

/** Of each figure that `trial` gives. */
export async function medians(repeats, trial) {
  return (await mediansInTurn(repeats, [trial]))[0];
}

/** For each of `trials`. They take turns, so that a machine whose speed drifts slows them all alike. */
export async function mediansInTurn(repeats, trials) {
  const results = trials.map(() => []);
  for (let round = 0; round < repeats; round++) {
    for (const [at, trial] of trials.entries()) results[at].push(await trial());
  }
  return results.map((figures) => {
    const median = (key) => figures.map((each) => each[key]).sort((a, b) => a - b)[Math.floor(repeats / 2)];
    return Object.fromEntries(Object.keys(figures[0]).map((key) => [key, +median(key).toFixed(2)]));
  });
}

/** A server's caches are cold after its rivals' turns, so of two trials the second counts. */
export const warmed = (trial) => () => trial().then(trial);
