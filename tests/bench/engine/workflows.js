// The workflows that are measured. Each node adds one to its input.
import { bound, flow, node } from "../support.js";

const mapper = (id, value, inputs = ["x"]) =>
  node(id, "data_mapper", { dynamicInputs: inputs.map((name) => ({ name })), dynamicOutputs: [{ name: "y", value }] });

export const range = (length) => Array.from({ length }, (_, index) => index);

/** With `twice`, each node also has a wire from the one before the last. */
export function chain(length, twice = false) {
  const nodes = range(length).map((at) => mapper(`n${at}`, "x + 1", twice && at > 1 ? ["x", "z"] : ["x"]));
  const from = (back, input) => range(length - back).map((at) => [`n${at}`, "y", `n${at + back}`, input]);
  const ports = { inputs: [bound("x", "n0", "x")], outputs: [bound("y", `n${length - 1}`, "y")] };
  return flow(nodes, [...from(1, "x"), ...(twice ? from(2, "z") : [])], ports);
}

function eachItem(nodes, wires) {
  const ports = { inputs: [bound("items", "each", "items")], outputs: [bound("results", "each", "collected_results")] };
  return flow([node("each", "foreach", {}), ...nodes], wires, ports);
}

function threeMappers(more = [], moreWires = []) {
  const body = [
    ["each", "current_item", "a", "x"],
    ["a", "y", "b", "x"],
    ["b", "y", "c", "x"],
    ["c", "y", "each", "loop_back"],
  ];
  return eachItem([...["a", "b", "c"].map((id) => mapper(id, "x + 1")), ...more], [...body, ...moreWires]);
}

export const loop = threeMappers();

export const loopWithState = threeMappers(
  [mapper("name", "'key' ~ x"), node("state", "state_storage", { operation: "set", value: 1 })],
  [
    ["a", "y", "name", "x"],
    ["name", "y", "state", "key"],
  ],
);

export const loopThenAsking = threeMappers(
  [node("ask", "confirmation", { message: "Done?" })],
  [["each", "collected_results", "ask", "trigger"]],
);

export const postEach = (url) =>
  eachItem(
    [node("post", "http_request", { url, method: "POST" })],
    [
      ["each", "current_item", "post", "body"],
      ["post", "body", "each", "loop_back"],
    ],
  );
