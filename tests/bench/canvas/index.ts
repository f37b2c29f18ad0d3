import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { Desktop } from "../../window/support/desktop";
import { measureEdits } from "./edits";
import { measureGestures } from "./gestures";
import { measureStart } from "./start";
import { measureValues } from "./values";

const PARTS = { start: measureStart, edits: measureEdits, values: measureValues, gestures: measureGestures };
/** How long the grid's request takes, once a round. */
const SERVER_MS = 100;

/** With no names, every part. */
export async function measure(names: string[]) {
  const unknown = names.find((name) => !(name in PARTS));
  if (unknown) throw new Error(`There is no part "${unknown}". They are: ${Object.keys(PARTS).join(", ")}.`);
  const server = createServer((_, response) => void setTimeout(SERVER_MS).then(() => response.end("ok")));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  for (const [name, part] of Object.entries(PARTS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    console.log(`\n${name}`);
    const desktop = new Desktop();
    await part(desktop, origin).finally(() => desktop.close());
  }
  server.close().closeAllConnections();
}
