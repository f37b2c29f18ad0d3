import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import path from "node:path";
import type { Readable } from "node:stream";
import { PNG } from "pngjs";

/** A display of the tests' own, so that they neither need nor disturb the user's. */
export async function startDisplay(folder: string): Promise<{ name: string; server: ChildProcess }> {
  const settings = ["-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset", "-nocursor"];
  // Xvfb picks a free number and writes it to descriptor 3 once it is ready.
  const server = spawn("Xvfb", ["-displayfd", "3", "-fbdir", folder, ...settings], {
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const number = await new Promise((resolve, reject) => {
    (server.stdio[3] as Readable).once("data", resolve);
    server.once("error", reject).once("exit", () => reject(new Error("Xvfb ended before it was ready")));
  });
  return { name: `:${String(number).trim()}`, server };
}

/**
 * Writes what the display in `folder` shows as a PNG. Xvfb keeps its pixels there as an X window dump.
 * WebDriver's own screenshot never returns under the renderer that the app uses without a GPU.
 */
export function photographDisplay(folder: string, file: string) {
  const dump = readFileSync(path.join(folder, "Xvfb_screen0"));
  const [headerBytes, width, height, colours] = [0, 16, 20, 76].map((offset) => dump.readUInt32BE(offset));
  const blueGreenRed = dump.subarray(headerBytes + colours * 12);
  const picture = new PNG({ width, height });
  for (let at = 0; at < picture.data.length; at += 4) {
    picture.data.set([blueGreenRed[at + 2], blueGreenRed[at + 1], blueGreenRed[at], 255], at);
  }
  writeFileSync(file, PNG.sync.write(picture, { colorType: 2 }));
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
