import { expect } from "vitest";
import { dragIn, port, run, runEnded, SIDE_PANEL, shownValue } from "./support/editor";
import { test } from "./support/fixtures";
import { button, DIALOG, labelled, menuItem } from "./support/page";

test("a node type is made from a processor, previewed as it changes, and used in a workflow", async ({ desktop }) => {
  const page = await desktop.launch();
  await page.click(button("Node types"));
  await page.click(button("New node type"));
  await page.click(`${DIALOG} [data-choice="prompt_template"]`);
  await page.type(labelled("Name", "main"), "Sign off");

  const previewed = (name: string) => port("input", `preview.1:${name}`);
  await page.find(previewed("variables"));
  await page.click(labelled("Variables is a port", "[data-parameter]"));
  await page.gone(previewed("variables"));
  await page.click(labelled("Template is a setting"));
  await page.type(labelled("Default of Template"), "Kind regards");
  await page.click(labelled("Error output is shown"));
  await page.find(port("output", "preview.1:error"));
  await page.choose(labelled("Before a node of this type runs"), "Always ask");
  await page.find({ css: `${SIDE_PANEL} p`, text: "It asks before each run." });
  await page.choose(labelled("Before a node of this type runs"), "Do not ask");
  await page.click(button("Save"));
  await page.find('[aria-label="Yours"] [data-item="sign_off"]');

  await page.click(button("Workflows"));
  await page.click(button("New workflow"));
  await dragIn(page, "sign_off", { x: 500, y: 200 });
  await page.find(port("output", "sign_off.1:error"));
  expect(await page.count('[data-field="template"]')).toBe(0);
  await page.click(button("Use as result", '[data-port-setting="output:prompt"]'));
  await run(page);
  expect(await page.text(`${runEnded("completed")} ${shownValue("output", "prompt")}`)).toBe("Kind regards");
});

test("a shape is made, refused while malformed, and offered for a port", async ({ desktop }) => {
  const page = await desktop.launch();
  await page.click(button("Lanes and shapes"));
  await page.click(button("New lane"));
  await page.type(labelled("Name", "main"), "Invoice");
  await page.type(labelled("JSON Schema"), '{"type": ');
  await page.click(button("Save"));
  expect(await page.text(`${DIALOG} .message`)).toContain("The schema is not valid JSON");
  await page.click(button("Close", DIALOG));

  await page.type(labelled("JSON Schema"), '{"type": "object"}');
  await page.click(button("Add a rule", '[aria-label="Also takes"]'));
  await page.click(menuItem("JSON"));
  await page.click(button("Save"));
  await expect.poll(() => page.texts("[data-always-enters] .chip")).toEqual(["Trigger", "Mixed", "JSON"]);
  expect(await page.texts('[aria-label="Also takes"] .chip')).toEqual(["JSON"]);

  await page.click(button("Workflows"));
  await page.click(button("New workflow"));
  await dragIn(page, "data_mapper", { x: 500, y: 200 });
  await page.click(button("Add input", SIDE_PANEL));
  await page.choose(labelled("Type", SIDE_PANEL), "Invoice");
  await page.find(`${port("input", "data_mapper.1:input_1")}[title="input_1 (Invoice)"]`);
});
