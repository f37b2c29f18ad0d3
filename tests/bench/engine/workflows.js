// The workflows that are measured. Each node adds one to its input.
import { bound, flow, node } from "../support.js";

const mapper = (id, value, inputs = ["x"]) =>
  node(id, "data_mapper", { dynamicInputs: inputs.map((name) => ({ name })), dynamicOutputs: [{ name: "y", value }] });

export const range = (length) => Array.from({ length }, (_, index) => index);

/** The first and last nodes only take the input and give the output, as text. With `twice`, the others have a second wire. */
export function chain(length, twice = false) {
  const last = length - 1;
  const middle = range(length - 2).map((at) => mapper(`n${at + 1}`, "x + 1", twice ? ["x", "z"] : ["x"]));
  const wire = (from, to, input) => [`n${from}`, from === 0 ? "message" : "y", `n${to}`, to === last ? "text" : input];
  const seconds = range(twice ? length - 2 : 0).map((at) => wire(Math.max(0, at - 1), at + 1, "z"));
  const nodes = [node("n0", "chat_input", {}), ...middle, node(`n${last}`, "text_output", {})];
  const ports = { inputs: [bound("x", "n0", "message")], outputs: [bound("y", `n${last}`, "text")] };
  return flow(nodes, [...range(last).map((at) => wire(at, at + 1, "x")), ...seconds], ports);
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
