import { readFileSync, writeFileSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import { ask, node, SIDE_PANEL, selectNode, TOP_BAR, wire } from "./support/editor";
import { test } from "./support/fixtures";
import { flowText, open, step } from "./support/flows";
import { button, labelled, menuItem, type Page } from "./support/page";

const greeting = step("text_input.1", { defaultValue: "hello" });

async function save(page: Page, version: number) {
  await page.click(button("Save", TOP_BAR));
  await page.find({ css: `${TOP_BAR} .pill`, text: `Saved · version ${version}` });
}

test("two versions are compared on the canvas, and one is restored", async ({ desktop }) => {
  const page = await open(desktop, {
    nodes: [greeting, step("text_output.1"), step("logger.1"), step("chat_output.1")],
    wires: [["text_input.1:text", "text_output.1:text"]],
  });
  await save(page, 1);
  await wire(page, "text_input.1:text", "chat_output.1:message");
  await selectNode(page, "text_output.1");
  await page.press(Key.DELETE);
  await selectNode(page, "text_input.1");
  await page.type(labelled("Text", SIDE_PANEL), "good day");
  await save(page, 2);
  await selectNode(page, "logger.1");
  await page.press(Key.CONTROL, "d");
  await page.find(node("logger.2"));

  await page.click(button("Versions", ".drawer"));
  await page.click(button("What it changed", '[data-version="2"]'));
  await page.find(`${node("text_output.1")}[data-change=removed]`);
  await page.find(`${node("text_input.1")}[data-change=changed]`);
  await expect
    .poll(() => page.read("[data-edge]", "found.map((wire) => wire.dataset.change).sort()"))
    .toEqual(["added", "removed"]);
  expect(await page.texts(".setting-change > *")).toEqual(["Text", "hello", "good day"]);
  expect(await page.count(node("logger.2"))).toBe(0);
  await page.choose(labelled("To"), "The draft");
  await page.find(`${node("logger.2")}[data-change=added]`);

  await page.click(button("Restore", '[data-version="1"]'));
  await page.gone(node("logger.2"));
  await page.find(`${node("text_output.1")}:not([data-change])`);
  expect(await page.text(`${node("text_input.1")} .summary`)).toBe("hello");
  await page.click(button("Undo"));
  await page.find(node("logger.2"));
});

test("a deleted workflow is brought back after a restart", async ({ desktop }) => {
  let page = await desktop.launch();
  await page.click(button("Open Hello"));
  await page.click(button("Back to the library"));
  await page.click(button("Actions for Hello"));
  await page.click(menuItem("Delete"));
  await page.find(button("Bring back Hello"));

  page = await desktop.launch();
  await page.click(button("Bring back Hello"));
  await page.click(button("Open Hello", '[aria-label="Your workflows"]'));
  await page.find(node("prompt_template.1"));
});

test("a linked file that changes while it is open is reloaded or left, as the user says", async ({ desktop }) => {
  const page = await open(desktop, { nodes: [greeting] });
  const summary = () => page.texts(`${node("text_input.1")} .summary`);
  const rewrite = (text: string) =>
    writeFileSync(desktop.path("test.flow.json"), flowText({ nodes: [step("text_input.1", { defaultValue: text })] }));
  rewrite("first");
  await page.click(button("Keep my draft", ".banner"));
  await page.gone(".banner");
  expect(await summary()).toEqual(["hello"]);
  expect(readFileSync(desktop.path("test.flow.json"), "utf8")).toContain("first");

  rewrite("second");
  await page.click(button("Reload", ".banner"));
  await expect.poll(summary).toEqual(["second"]);
  await page.gone(".banner");
});

test("200 random edits undo to the first document and redo to the last, with the app killed between", async ({
  desktop,
}) => {
  let page = await open(desktop, { nodes: [greeting, step("data_mapper.1")] });
  const exported = async () => {
    await ask(page, "export_workflow", { id: "test", format: "json", path: desktop.path("state.flow.json") });
    return readFileSync(desktop.path("state.flow.json"), "utf8");
  };
  const first = await exported();

  let seed = 2024;
  const random = (below: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const anyOf = <Item>(items: Item[]) => items[random(items.length)];
  let [state, made] = [first, 0];
  while (made < 200) {
    const { nodes, edges }: { nodes: { id: string }[]; edges: { id: string }[] } = JSON.parse(state);
    const [key, other, edge] = [anyOf(nodes)?.id ?? "", anyOf(nodes)?.id ?? "", anyOf(edges)?.id ?? ""];
    const [nodeType, at] = [
      anyOf(["text_input", "text_output", "data_mapper", "logger"]),
      { x: random(900), y: random(900) },
    ];
    const [from, to] = [
      { node: key, port: anyOf(["text", "message", "trigger"]) },
      { node: other, port: anyOf(["text", "message", "trigger"]) },
    ];
    const edit = anyOf<object>([
      { type: "addNode", nodeType, at },
      { type: "addWired", nodeType, at, side: "output", port: from },
      { type: "addOnWire", nodeType, at, edge },
      { type: "paste", text: first, at },
      { type: "moveNodes", moves: [{ node: key, to: at }] },
      { type: "renameNode", node: key, title: `Step ${made}` },
      { type: "connect", from, to },
      { type: "reconnect", edge, from, to },
      {
        type: "setConfig",
        node: key,
        key: "defaultValue",
        value: { reading: "loose", text: `76159173374952512${made % 90}` },
      },
      { type: "addListedPort", node: key, list: "dynamicOutputs" },
      { type: "declare", side: "output", port: from },
      { type: "remove", nodes: [key, other], edges: [edge] },
    ]);
    await ask(page, "edit", { id: "test", edit, gesture: null });
    const before = state;
    state = await exported();
    // One that was refused, or changed nothing, is no step.
    if (state !== before) made++;
  }

  const pressAfterRestart = async (name: "Undo" | "Redo") => {
    page = await desktop.launch();
    await page.click(button("Open Test"));
    await page.pointOf(button(name));
    await page.read(button(name), "Array.from({ length: 200 }, () => found[0].click())");
    await page.find(`button[aria-label="${name}"]:disabled`);
  };
  await pressAfterRestart("Undo");
  expect(await exported()).toBe(first);
  expect(await page.count("[data-node]")).toBe(2);
  await pressAfterRestart("Redo");
  expect(await exported()).toBe(state);
});
