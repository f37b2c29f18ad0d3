import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import { runEnded, SIDE_PANEL, selectNode, showTab } from "./support/editor";
import { test } from "./support/fixtures";
import { open, step } from "./support/flows";
import { button, labelled } from "./support/page";

const order = '{"customer": {"name": "Ada", "post code": "N1"}, "id": 7615917337495251231}';
const offered = ".cm-tooltip-autocomplete .cm-completionLabel";

test("a template is coloured, completed from the last run, previewed, and its fault underlined", async ({
  desktop,
}) => {
  const page = await open(desktop, {
    nodes: [step("json_to_data.1", { json: order }), step("prompt_template.1", { template: "Dear {{ id }}" })],
    wires: [["json_to_data.1:data", "prompt_template.1:variables"]],
  });
  await selectNode(page, "prompt_template.1");
  expect(await page.texts(`${SIDE_PANEL} .code-name`)).toEqual(["id"]);
  await page.click(button("Run to here", '[data-field="template"]'));
  await page.find("[data-report] .pill[data-tone=success]");
  await showTab(page, "Settings");
  await expect.poll(() => page.texts(".preview-value pre")).toEqual(["Dear 7615917337495251231"]);

  await page.type(labelled("Template"), "Hi {{ cus");
  await expect.poll(() => page.texts(offered)).toEqual(["customer"]);
  await page.click(offered);
  await page.write(".");
  await expect.poll(() => page.texts(offered)).toEqual(["name", "post code"]);
  expect(await page.text(".cm-completionDetail")).toBe("Ada");
  await page.click({ css: offered, text: "post code" });
  await page.write("|lowr }}");
  expect(await page.text(labelled("Template"))).toBe("Hi {{ customer['post code']|lowr }}");
  await expect.poll(async () => (await page.texts(".code-fault")).join("")).toBe("lowr");

  await page.write(`${Key.BACK_SPACE.repeat(4)}er }}`);
  await expect.poll(() => page.texts(".preview-value pre")).toEqual(["Hi n1"]);
  expect(await page.count(".code-fault")).toBe(0);
  // Were CodeMirror's own styles refused by the content security policy, its lines would not wrap.
  expect(await page.read(".cm-content", "getComputedStyle(found[0]).whiteSpace")).toBe("break-spaces");
});

test("before any run, an expression is completed from the ports upstream", async ({ desktop }) => {
  const pair = {
    dynamicInputs: [{ name: "price" }],
    dynamicOutputs: [{ name: "pair", value: "{'net': 1, 'gross': 2}" }],
  };
  const page = await open(desktop, {
    nodes: [step("data_mapper.1", pair), step("prompt_template.1")],
    wires: [["data_mapper.1:pair", "prompt_template.1:variables"]],
  });
  await selectNode(page, "prompt_template.1");
  await page.type(labelled("Template"), "{{ gro");
  await expect.poll(() => page.texts(offered)).toEqual(["gross"]);
  await page.press(Key.ESCAPE);

  await selectNode(page, "data_mapper.1");
  await page.type(labelled("Expression"), "pri");
  await expect.poll(() => page.texts(offered)).toEqual(["price"]);
  expect(await page.count(runEnded("completed"))).toBe(0);
});
