import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { test as base } from "vitest";
import { root } from "../../../scripts/lib/shell.js";
import { Desktop } from "./desktop";

interface Fixtures {
  desktop: Desktop;
  /** Other people's files. Without them a test is skipped, except in CI. */
  corpus: string;
  /** Starts a server on a free loopback port and gives its origin. */
  serve: (answer: RequestListener) => Promise<string>;
}

export const test = base.extend<Fixtures>({
  desktop: async ({ task }, use) => {
    const desktop = new Desktop();
    await use(desktop);
    if (task.result?.state === "fail") {
      const file = path.join(tmpdir(), "runnel-failures", `${task.name.replace(/\W+/g, "-")}.png`);
      mkdirSync(path.dirname(file), { recursive: true });
      await desktop.screenshot(file).then(() => console.error(`The window as it was: ${file}`), console.error);
    }
    await desktop.close();
  },
  corpus: async ({ skip, task }, use) => {
    const folder = path.join(root, "../shared/corpus");
    if (!existsSync(folder) && process.env.CI === "true") throw new Error(`CI needs the corpus at ${folder}`);
    if (!existsSync(folder)) {
      // The default report only counts skipped tests.
      process.stderr.write(`skipped "${task.name}": there is no corpus at ../shared/corpus\n`);
      skip();
    }
    await use(folder);
  },
  serve: async ({ onTestFinished }, use) => {
    await use(async (answer) => {
      const server = createServer(answer).listen(0, "127.0.0.1");
      onTestFinished(() => server.close().closeAllConnections());
      await once(server, "listening");
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    });
  },
});
