// The workflows of the canvas benchmark: one loop that calls a server and then works through a grid of mappers.
import { flowText, step } from "../window/support/flows";

const ROWS = 20;
const mapper = {
  dynamicInputs: [{ name: "a" }, { name: "b" }, { name: "c" }],
  dynamicOutputs: [{ name: "sum", value: "(a + b) % 1000" }],
};

/** Most wires lead to the next column. One in twenty spans up to eight. */
export function gridFlow(name: string, nodeCount: number, wireCount: number, url: string): string {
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
