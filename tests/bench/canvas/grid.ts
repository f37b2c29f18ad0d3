// The workflows of the canvas benchmark: one loop that calls a server and then works through a grid of mappers.
import { writeFileSync } from "node:fs";
import type { Desktop } from "../../window/support/desktop";
import { ask, run, runEnded } from "../../window/support/editor";
import { flowText, step } from "../../window/support/flows";
import type { Page } from "../../window/support/page";

const ROWS = 20;
const mapper = {
  dynamicInputs: [{ name: "a" }, { name: "b" }, { name: "c" }],
  dynamicOutputs: [{ name: "sum", value: "(a + b) % 1000" }],
};

/** Most wires lead to the next column. One in twenty spans up to eight. */
function gridFlow(name: string, nodeCount: number, wireCount: number, url: string): string {
  let seed = 7;
  const random = (below: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const rows = Math.min(ROWS, Math.ceil(nodeCount / 3));
  const mappers = Array.from({ length: nodeCount - 3 }, (_, index) =>
    step(`data_mapper.${index}`, mapper, `Add up ${index}`),
  );
  const head = [step("range.1", { end: 100_000 }), step("foreach.1"), step("http_request.1", { url })];
  const wires: [string, string][] = [
    ["range.1:items", "foreach.1:items"],
    ["foreach.1:current_item", "http_request.1:trigger"],
    [`data_mapper.${mappers.length - 1}:sum`, "foreach.1:loop_back"],
  ];
  const earlier = (index: number, port: string) => {
    const columns = port !== "a" && random(10) === 0 ? 1 + random(8) : 1;
    const source = index - columns * rows + (port === "a" ? 0 : random(5) - 2);
    return source >= 0 && source < index ? `data_mapper.${source}:sum` : "http_request.1:status_code";
  };
  for (const port of ["a", "b", "c"]) {
    for (const index of [...mappers.keys()].toReversed()) {
      if (wires.length < wireCount) wires.push([earlier(index, port), `data_mapper.${index}:${port}`]);
    }
  }
  const flow = JSON.parse(flowText({ nodes: [...head, ...mappers], wires }));
  for (const [index, node] of flow.nodes.entries()) {
    node.position = { x: Math.floor(index / rows) * 340, y: (index % rows) * 260 };
  }
  return JSON.stringify({ ...flow, id: name.toLowerCase(), name });
}

export function writeGrid(desktop: Desktop, nodes: number, wires: number, origin: URL): string {
  const file = desktop.path(`grid${nodes}.flow.json`);
  writeFileSync(file, gridFlow(`Grid${nodes}`, nodes, wires, origin.href));
  return file;
}

export async function openGrid(desktop: Desktop, nodes: number, wires: number, origin: URL) {
  const page = await desktop.launch(writeGrid(desktop, nodes, wires, origin));
  await page.driver.manage().setTimeouts({ script: 300_000 });
  await page.find("[data-fitted=true]");
  await ask(page, "set_granted", { id: `grid${nodes}`, grant: `net:${origin.host}`, granted: true });
  return page;
}

/** The run lasts until it is stopped. */
export async function startLooping(page: Page) {
  await run(page);
  await page.find(`${runEnded("running")} .loop-meter`);
}
