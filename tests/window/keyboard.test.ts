import { writeFileSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import {
  command,
  node,
  pickByName,
  placeOf,
  run,
  runEnded,
  selectNode,
  shownValue,
  TOP_BAR,
  wireBetween,
} from "./support/editor";
import { test } from "./support/fixtures";
import { flowText, open, step } from "./support/flows";
import { button, DIALOG, menuItem } from "./support/page";
import { until } from "./support/wait";

const selected = (key: string) => `.selected > ${node(key)}`;

test("a workflow is built, wired, run and read with the keyboard alone", async ({ desktop }) => {
  const page = await desktop.launch();
  await page.press(Key.CONTROL, "n");
  expect(await page.text(".canvas .empty h3")).toContain("press N");
  await page.press("n");
  await pickByName(page, "Text Input");
  await page.find('[data-form="text_input.1"]');
  await page.press(Key.ENTER);
  await page.find("[data-form] input:focus");
  await page.press(Key.TAB);
  await page.write("by keys");
  await page.press(Key.F6);
  await page.find(".canvas[data-by-keys]:focus");

  await page.press("n");
  await pickByName(page, "Text Output");
  await page.find(selected("text_output.1"));
  await page.press(Key.ARROW_LEFT);
  await page.find(selected("text_input.1"));
  expect(await page.text(".canvas [aria-live]")).toContain("Text Input");
  await page.press("w");
  await pickByName(page, "Text", "Wire which port");
  await pickByName(page, "Text Output › Text", "Wire “Text”");
  await page.find(wireBetween("text_input.1:text", "text_output.1:text"));

  const { y } = await placeOf(page, "text_input.1");
  await page.press(Key.SHIFT, Key.ARROW_DOWN);
  await expect.poll(async () => (await placeOf(page, "text_input.1")).y).toBe(y + 16);

  await page.press(Key.CONTROL, Key.ENTER);
  await page.find(runEnded("completed"));
  await command(page, "Go to Text Output");
  expect(await page.text(shownValue("output", "text"))).toBe("by keys");

  await page.press("e");
  await pickByName(page, "Text Input");
  await page.find(".selected > [data-edge]");
  await page.press(Key.DELETE);
  await page.gone("[data-edge]");
  await page.write("?");
  expect(await page.text(`${DIALOG} [aria-label=Run]`)).toContain("Run to hereCtrl+Shift+Enter");
});

test("every control of the editor has a name", async ({ desktop }) => {
  const page = await desktop.launch();
  const unnamed = () =>
    page.read<string[]>(
      "button, input:not([aria-hidden]), select, textarea, [role=textbox], [tabindex='0']",
      "found.filter((each) => !(each.ariaLabel || each.labels?.length || each.textContent.trim())).map((each) => each.outerHTML)",
    );
  await page.click(button("Open Ticket router"));
  await run(page, {});
  await page.find(runEnded("completed"));
  for (const [key, tabs] of [
    ["data_mapper.1", ["Settings", "Timeline"]],
    ["switch_gateway.1", ["Log"]],
    ["data_mapper.1", ["Results", "Versions"]],
  ] as const) {
    await selectNode(page, key);
    for (const tab of tabs) await page.click({ css: "[role=tab]", text: tab });
    await page.painted();
    expect(await unnamed()).toEqual([]);
  }
});

test("the menu bar's items and keys reach the app, and it lists the recent files", async ({ desktop }) => {
  const page = await open(desktop, { nodes: [step("text_output.1")] });
  await page.find("[data-fitted=true]");
  // The display's own keyboard, which the menu bar hears before the page does.
  const keys = async (...names: string[]) => {
    const window = await until(
      "the window",
      () => desktop.xdotool("search", "--onlyvisible", "--name", "Runnel$").split("\n")[0],
    );
    desktop.xdotool("windowfocus", "--sync", window, "key", "--delay", "250", ...names);
  };
  await until("the title", () => desktop.xdotool("search", "--name", "^Test . Runnel$"));
  await keys("ctrl+s");
  await page.find({ css: `${TOP_BAR} .pill`, text: "Saved · version 1" });

  // File, New workflow.
  await keys("F10", "Down", "Return");
  await page.find({ css: "h1", text: "Untitled workflow" });
  await until("the title", () => desktop.xdotool("search", "--name", "^Untitled workflow"));
  // File, Open recent, and the first there.
  await keys("F10", "Down", "Down", "Down", "Right", "Return");
  await page.find(node("text_output.1"));

  await page.click(button("Back to the library"));
  await page.click(button("Recent files"));
  await page.click(menuItem("test.flow.json"));
  await page.find(node("text_output.1"));
});

test("a file dropped on the window opens", async ({ desktop }) => {
  const file = desktop.path("my flows", "dropped.flow.json");
  writeFileSync(file, flowText({ nodes: [step("text_output.7")] }));
  const page = await desktop.launch();
  await desktop.dropFile(file, () => page.find(".file-drop"));
  await page.find(node("text_output.7"));
  await page.gone(".file-drop");
});
