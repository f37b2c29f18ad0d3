import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { peakMegabytes } from "../support.js";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** It is ready once it has printed `readiness` and answered a request. */
export async function startServer(command, args, options, port, readiness) {
  const began = performance.now();
  const child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "inherit"] });
  await new Promise((resolve, reject) => {
    let output = "";
    child.stdout.on("data", (text) => {
      output += text;
      if (readiness.test(output)) resolve();
    });
    child.on("exit", () => reject(new Error(`${command} ended before it was ready:\n${output}`)));
  });
  const origin = `http://127.0.0.1:${port}`;
  await (await fetch(origin)).arrayBuffer();
  const ready = { ms: performance.now() - began, memoryMB: peakMegabytes(child.pid) };
  return { origin, ready, stop: () => child.kill() && once(child, "close") };
}
