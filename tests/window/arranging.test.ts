import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import {
  command,
  node,
  pickByName,
  placeOf,
  run,
  runEnded,
  SIDE_PANEL,
  selectNode,
  shownValue,
  TOP_BAR,
  watchMessages,
  wireBetween,
} from "./support/editor";
import { test } from "./support/fixtures";
import { open, step } from "./support/flows";
import { button, DIALOG, labelled, menuItem } from "./support/page";

const LONG_ID = "7615917337495251231";
const shout = { dynamicInputs: [{ name: "word" }], dynamicOutputs: [{ name: "loud", value: "upper(word)" }] };
const chain = {
  nodes: [
    step("text_input.1", { defaultValue: "hello" }),
    step("data_mapper.1", shout),
    step("logger.1"),
    step("text_output.1"),
  ],
  wires: [
    ["text_input.1:text", "data_mapper.1:word"],
    ["data_mapper.1:loud", "logger.1:message"],
    ["logger.1:message", "text_output.1:text"],
  ] as [string, string][],
  outputs: { said: "text_output.1:text" },
};

test("nodes are copied as JSON text, and pasted into another workflow with their wires", async ({ desktop }) => {
  const page = await open(desktop, chain);
  await selectNode(page, "text_input.1");
  await page.holding(Key.CONTROL, () => selectNode(page, "data_mapper.1"));
  await page.press(Key.CONTROL, "c");
  await page.find({ css: ".toast .grow", text: "Copied 2 nodes." });

  await page.press(Key.CONTROL, "n");
  await page.gone("[data-node]");
  await page.click(labelled("Description"));
  await page.press(Key.CONTROL, "v");
  await expect
    .poll(() => page.read(labelled("Description"), "found[0].value"))
    .toContain('"node_type_id": "data_mapper"');

  await page.click({ x: 400, y: 200 });
  await page.press(Key.CONTROL, "v");
  await page.find(wireBetween("text_input.1:text", "data_mapper.1:word"));
  await page.press(Key.CONTROL, "d");
  await page.find(wireBetween("text_input.2:text", "data_mapper.2:word"));
  await page.press(Key.CONTROL, "x");
  await page.gone(node("text_input.2"));
  await command(page, "Paste");
  await expect.poll(() => page.count("[data-node]")).toBe(4);
});

test("a box selects nodes, which are aligned, tidied and drawn to each other when dragged", async ({ desktop }) => {
  const page = await open(desktop, chain);
  await page.find("[data-fitted=true]");
  await page.holding(Key.SHIFT, () => page.drag({ x: 230, y: 70 }, { x: 930, y: 600 }));
  await expect.poll(() => page.count(".selected > [data-node]")).toBe(4);
  const places = () => Promise.all(chain.nodes.map(({ id }) => placeOf(page, id)));
  await page.click(button("Align left", SIDE_PANEL));
  await expect.poll(async () => (await places()).map(({ x }) => x)).toEqual([0, 0, 0, 0]);

  await page.click(button("Tidy up", SIDE_PANEL));
  await expect.poll(async () => (await places()).map(({ x }) => Math.round(x / 316))).toEqual([0, 1, 2, 3]);

  await page.press(Key.CONTROL, "z");
  await page.press(Key.CONTROL, "z");
  await page.find('button[aria-label="Undo"]:disabled');
  await page.click({ x: 230, y: 70 });
  await page.click(button("Fit to the window"));
  const title = `${node("text_output.1")} h3`;
  const start = await page.pointOf(title);
  await page.drag(title, { x: start.x + 4, y: start.y + 100 }, () => page.find(".guide"));
  await expect.poll(async () => (await placeOf(page, "text_output.1")).y).toBeGreaterThan(300);
  expect((await placeOf(page, "text_output.1")).x).toBe(320);
});

test("a selection is extracted to a workflow, which gives the same result and opens by a double click", async ({
  desktop,
}) => {
  const page = await open(desktop, chain);
  await selectNode(page, "data_mapper.1");
  await page.holding(Key.CONTROL, () => selectNode(page, "text_output.1"));
  await page.click(button("Extract to a workflow…", SIDE_PANEL));
  await page.type(labelled("Name of the new workflow"), `loud part${Key.ENTER}`);
  expect(await page.text(`${DIALOG} .callout`)).toContain('"logger.1" lies between them');
  await page.click(button("Cancel"));

  await page.holding(Key.CONTROL, () => selectNode(page, "logger.1"));
  await page.rightClick(`${node("logger.1")} h3`);
  await page.click(menuItem("Extract to a workflow…"));
  await page.type(labelled("Name of the new workflow"), `loud part${Key.ENTER}`);
  await page.gone(node("logger.1"));
  await run(page);
  expect(await page.text(`${runEnded("completed")} ${shownValue("output", "said")}`)).toBe("HELLO");

  await page.doubleClick("[data-kind=call] h3");
  await page.find(node("logger.1"));
  expect(await page.text(".workflow-name")).toBe("loud part");
  await page.click(button("Test", TOP_BAR));
  await page.find("[data-kind=call]");
});

test("a note is added by a key and shows its Markdown", async ({ desktop }) => {
  const page = await open(desktop, { nodes: [step("text_output.1")] });
  await page.find("[data-fitted=true]");
  await page.press(Key.SHIFT, "N");
  await (await page.find('[data-field="content"] textarea:focus')).sendKeys(`# Order ${LONG_ID}`);
  await expect.poll(() => page.texts(".note h1")).toEqual([`Order ${LONG_ID}`]);
});

test("a large workflow is painted: its nodes are found, dragged and edited, and only those in reach are elements", async ({
  desktop,
}) => {
  const nodes = Array.from({ length: 21 * 21 }, (_, index) => step(`text_output.${index}`));
  const wires = nodes.slice(1).map(({ id }, index): [string, string] => [`text_output.${index}:text`, `${id}:text`]);
  const page = await open(desktop, { nodes, wires, columns: 21 });
  await page.find(".painting canvas");
  expect(await page.count("[data-node]")).toBe(0);
  const painting = () => page.read<string>(".painting canvas", "found.map((tile) => tile.toDataURL()).join()");
  const before = await painting();

  await page.press(Key.CONTROL, "f");
  await pickByName(page, "text_output.220");
  await page.pointOf(`${node("text_output.221")} .input-port`);
  expect(await page.count("[data-node]")).toBeLessThan(30);
  const [title, { y }] = [`${node("text_output.220")} h3`, await placeOf(page, "text_output.220")];
  const start = await page.pointOf(title);
  await page.drag(title, { x: start.x, y: start.y + 60 });
  await expect.poll(async () => (await placeOf(page, "text_output.220")).y).toBeGreaterThan(y + 30);

  await page.find({ css: `${TOP_BAR} .pill`, text: "Draft" });
  await page.click(labelled("Name", SIDE_PANEL));
  await page.driver.executeScript(`
    window.drawn = new Set();
    const note = ({ target }) => drawn.add((target.closest ? target : target.parentElement).closest(".react-flow__node")?.dataset.id);
    const everything = { subtree: true, attributes: true, childList: true, characterData: true };
    new MutationObserver((changes) => changes.forEach(note)).observe(document.querySelector(".react-flow__nodes"), everything);`);
  await page.write("!");
  await expect.poll(() => page.text(title)).toContain("!");
  expect(await page.driver.executeScript("return [...drawn]")).toEqual(["_text_output.220"]);

  const map = await page.pointOf(".minimap");
  await page.click({ x: map.x - 50, y: map.y - 30 });
  await page.gone(node("text_output.241"));
  await page.click(button("Fit to the window"));
  await page.gone(".minimap");
  expect(await painting()).not.toBe(before);
  await page.click({ x: 230, y: 70 });
  await page.press(Key.CONTROL, "a");
  await page.find({ css: `${SIDE_PANEL} h3`, text: "441 nodes and 0 wires" });

  // From afar the node under the pointer becomes an element, and the whole selection follows it.
  const middle = await page.pointOf(".canvas");
  await page.driver
    .actions()
    .move({ x: middle.x, y: middle.y - 24, duration: 0 })
    .perform();
  await page.drag("[data-node]", { x: middle.x, y: middle.y + 40 });
  await page.press(Key.CONTROL, "f");
  await pickByName(page, "text_output.0");
  await expect.poll(async () => (await placeOf(page, "text_output.0")).y).toBeGreaterThan(100);
});

test("a workflow whose drawing exceeds a megabyte arrives in smaller messages", async ({ desktop }) => {
  const notes = Array.from({ length: 70 }, (_, index) =>
    step(`note.${index}`, { content: `"é" ${index} `.repeat(3000) }),
  );
  const page = await open(desktop, { nodes: notes, columns: 35 });
  await page.click(button("Back to the library"));
  const largest = await watchMessages(page);
  await page.click(button("Open Test"));
  await page.find(".painting canvas");
  await page.press(Key.CONTROL, "a");
  await page.find({ css: `${SIDE_PANEL} h3`, text: "70 nodes and 0 wires" });
  expect(await largest()).toBeGreaterThan(400_000);
  expect(await largest()).toBeLessThan(1_000_000);
});
