import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import { node, run, runEnded, SIDE_PANEL, selectNode, shownValue, TOP_BAR } from "./support/editor";
import { test } from "./support/fixtures";
import { flowText, step } from "./support/flows";
import { button, DIALOG, labelled, menuItem, type Page } from "./support/page";

const greeting = flowText({
  nodes: [step("text_input.1", { defaultValue: "hello" })],
  outputs: { said: "text_input.1:text" },
});

async function chooseInFileMenu(page: Page, item: string) {
  await page.click(button("File", TOP_BAR));
  await page.click(menuItem(item));
}

test("a file that cannot be read gets its cause and line, and nothing is stored", async ({ desktop }) => {
  const files = [
    ["broken.flow.json", '{\n  "nodes": [],\n  "edges": [}\n', /line 3: it is not valid JSON/],
    ["einkäufe 2.YML", "- milk\n- eggs\n", /it is not a workflow/],
    ["deep.json", `{"nodes": ${"[".repeat(70)}${"]".repeat(70)}}`, /more than 63 levels deep/],
    ["huge.json", " ".repeat(8 * 1024 * 1024 + 1), /larger than 8 MiB/],
  ] as const;
  for (const [name, content, cause] of files) {
    writeFileSync(desktop.path(name), content);
    const page = await desktop.launch(desktop.path(name));
    expect(await page.text(`${DIALOG} .message`)).toMatch(cause);
    await page.click(button("Close", DIALOG));
    await page.find({ css: "h3", text: "Your workflows will be listed here" });
  }
});

test("Save writes the linked file, but never over a change made outside", async ({ desktop }) => {
  const file = desktop.path("my flows", "greeting.flow.json");
  writeFileSync(file, greeting);
  const page = await desktop.launch();
  await page.click(button("Open a file"));
  await desktop.answerFileDialog("Open a workflow", file);

  await selectNode(page, "text_input.1");
  await page.type(labelled("Text", SIDE_PANEL), "good day");
  await page.press(Key.CONTROL, "s");
  await expect.poll(() => readFileSync(file, "utf8")).toBe(greeting.replace("hello", "good day"));

  const outside = greeting.replace("hello", "from outside");
  writeFileSync(file, outside);
  await page.type(labelled("Text", SIDE_PANEL), "mine");
  await page.click(button("Save", TOP_BAR));
  expect(await page.text(`${DIALOG} h2`)).toBe("greeting.flow.json was changed outside Runnel");
  expect(readFileSync(file, "utf8")).toBe(outside);

  const summary = () => page.texts(`${node("text_input.1")} .summary`);
  await page.click(button("Load the file", DIALOG));
  await expect.poll(summary).toEqual(["from outside"]);
  await page.click(button("Undo"));
  await expect.poll(summary).toEqual(["mine"]);
});

test("a workflow is exported as YAML, which opens and runs", async ({ desktop }) => {
  const [file, copy] = [desktop.path("a.flow.json"), desktop.path("out", "a.yml")];
  writeFileSync(file, greeting);
  let page = await desktop.launch(file);
  await chooseInFileMenu(page, "Export…");
  await page.click({ css: `${DIALOG} strong`, text: "FlowDrop YAML" });
  await page.click(button("Choose where…", DIALOG));
  await desktop.answerFileDialog("Export as FlowDrop YAML", copy);
  await page.find({ css: ".toast .grow", text: "Exported to a.yml." });
  expect(readFileSync(copy, "utf8")).toContain("output_ports:");

  appendFileSync(copy, "# A comment does no harm.\n");
  page = await desktop.launch(copy);
  await run(page);
  expect(await page.text(`${runEnded("completed")} ${shownValue("output", "said")}`)).toBe("hello");
});

test("a bundle is imported only once its publisher is confirmed", async ({ desktop }) => {
  const file = desktop.path("gift.bundle.json");
  const payload = { publisher: "Example Ltd", flow: JSON.parse(greeting) };
  writeFileSync(file, JSON.stringify({ format: "flowdrop.bundle/v1", payload }));

  let page = await desktop.launch(file);
  expect(await page.text(`${DIALOG} header p`)).toContain("“Example Ltd”");
  await page.click(button("Cancel", DIALOG));
  await page.find({ css: "h3", text: "Your workflows will be listed here" });

  page = await desktop.launch(file);
  await page.click(button("Import", DIALOG));
  await page.find(node("text_input.1"));
  await page.find({ css: `${TOP_BAR} .pill`, text: "Saved · version 1" });
});
