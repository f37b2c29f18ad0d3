// The same work in Node-RED. It is timed from inside the flow, once warm, so neither its start nor HTTP counts.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { run, say } from "../../../scripts/lib/shell.js";
import { medians, mediansInTurn, warmed } from "../support.js";
import { freePort, startServer } from "./servers.js";
import { range } from "./workflows.js";

const WARM_UPS = 3;

const addOne = { type: "change", rules: [{ t: "set", p: "payload", pt: "msg", to: "payload + 1", tot: "jsonata" }] };
const script = (func) => ({ type: "function", func, outputs: 1 });

function route(name, steps) {
  const nodes = [
    { type: "http in", url: `/${name}`, method: "post" },
    script("msg.payload = msg.payload.given; msg.began = global.get('clock')(); return msg;"),
    ...steps,
    script("msg.payload = { ms: global.get('clock')() - msg.began, result: msg.payload }; return msg;"),
    { type: "http response" },
  ];
  return nodes.map((each, at) => {
    const wires = at + 1 < nodes.length ? [[`${name}${at + 1}`]] : [];
    return { ...each, id: `${name}${at}`, z: "tab", wires };
  });
}

export function installNodeRed(folder) {
  const [major, minor] = process.versions.node.split(".").map(Number);
  const wanted = major > 22 || (major === 22 && minor >= 9) ? 5 : 4;
  say(`Installing Node-RED ${wanted} in ${folder}`);
  mkdirSync(folder);
  writeFileSync(path.join(folder, "package.json"), "{}");
  run("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", `node-red@${wanted}`], { cwd: folder });
  const home = path.join(folder, "node_modules/node-red");

  const start = async (nodes) => {
    const port = await freePort();
    writeFileSync(path.join(folder, "flows.json"), JSON.stringify([{ id: "tab", type: "tab" }, ...nodes]));
    const settings = `module.exports = {
      uiHost: "127.0.0.1", uiPort: ${port}, httpAdminRoot: false, credentialSecret: false, telemetry: { enabled: false },
      functionGlobalContext: { clock: () => performance.now() },
    };`;
    writeFileSync(path.join(folder, "settings.js"), settings);
    const args = [path.join(home, "red.js"), "--userDir", ".", "--settings", "./settings.js", "flows.json"];
    return startServer(process.execPath, args, { cwd: folder }, port, /Started flows/);
  };

  /** Its own medians, and then those of each of `rivals`. */
  async function beside(rivals, repeats, steps, given, expected) {
    const server = await start(route("work", steps));
    const trial = async () => {
      const request = {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ given }),
      };
      const began = performance.now();
      const { ms, result } = await (await fetch(`${server.origin}/work`, request)).json();
      const requestMs = performance.now() - began;
      assert.deepEqual(result, expected);
      return { ms, requestMs };
    };

    try {
      await medians(WARM_UPS, trial);
      return await mediansInTurn(repeats, [warmed(trial), ...rivals]);
    } finally {
      await server.stop();
    }
  }

  const split = { type: "split", arraySplt: 1, arraySpltType: "len" };
  return {
    version: JSON.parse(readFileSync(path.join(home, "package.json"), "utf8")).version,
    chain: (length, repeats, ...rivals) => beside(rivals, repeats, Array(length).fill(addOne), 0, length),
    loop(size, repeats, ...rivals) {
      const results = range(size).map((item) => item + 3);
      const steps = [split, addOne, addOne, addOne, { type: "join", mode: "auto" }];
      return beside(rivals, repeats, steps, range(size), results);
    },
    start: () => start(route("work", [addOne])),
  };
}
