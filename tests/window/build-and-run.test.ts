import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import {
  dragIn,
  node,
  port,
  run,
  runEnded,
  SIDE_PANEL,
  selectNode,
  shownValue,
  showTab,
  statusOf,
  TOP_BAR,
  wire,
} from "./support/editor";
import { test } from "./support/fixtures";
import { button, DIALOG, labelled } from "./support/page";

const LONG_ID = "7615917337495251231";

test("a workflow is built from nothing, mended, run, and found again after a restart", async ({ desktop, serve }) => {
  // The server holds its answer until the test has seen the run under way.
  const requests: string[] = [];
  let answer = () => {};
  const origin = await serve((request, response) => {
    requests.push(request.url ?? "");
    answer = () => response.writeHead(200, { "Content-Type": "application/json" }).end(`{"id": ${LONG_ID}}`);
  });

  let page = await desktop.launch();
  await page.click(button("New workflow"));
  await page.type(labelled("Name", SIDE_PANEL), "Look up an order");

  await dragIn(page, "text_input", { x: 370, y: 110 });
  await page.click(button("Ask on run", '[data-port-setting="input:data"]'));
  await dragIn(page, "prompt_template", { x: 700, y: 110 });
  await page.type(labelled("Template"), `${origin}/orders/{{ data`);
  await dragIn(page, "http_request", { x: 370, y: 360 });
  await dragIn(page, "text_output", { x: 700, y: 360 });
  await page.click(button("Use as result", '[data-port-setting="output:text"]'));

  await wire(page, "text_input.1:text", "prompt_template.1:variables");
  await wire(page, "prompt_template.1:prompt", "http_request.1:url", async () => {
    await page.find(`${port("input", "http_request.1:url")}[data-offer=fits]`);
    await page.find(`${port("input", "http_request.1:headers")}[data-offer=dimmed]`);
  });
  await wire(page, "http_request.1:json", "text_output.1:text");

  // The template was left unclosed. Save is refused, and the reason leads to the field.
  await page.find(`${node("prompt_template.1")}[data-problem=error]`);
  await page.click(button("Save", TOP_BAR));
  expect(await page.text(`${DIALOG} h2`)).toBe("Not saved: 1 error to mend");
  expect(await page.text(`${DIALOG} .problems strong`)).toBe("Prompt Template");
  await page.click(`${DIALOG} .problems button`);
  await page.find('[data-field="template"] [role=textbox][aria-invalid=true]:focus');
  await page.find('[data-field="template"] .field-problem');
  expect(await page.text(labelled("Template"))).toBe(`${origin}/orders/{{ data`);

  await page.type(labelled("Template"), `${origin}/orders/{{ data|url_encode }}`);
  await page.gone("[data-problem]");
  await page.click(button("Save", TOP_BAR));
  await page.find({ css: `${TOP_BAR} .pill`, text: "Saved · version 1" });
  await page.click(button("Fit to the window"));

  // A loopback address needs the user's leave.
  await run(page, { data: "A 7" });
  await page.find(runEnded("failed"));
  expect(await statusOf(page, "http_request.1")).toBe("failed");
  expect(requests).toEqual([]);
  await page.click(button("Allow and continue"));

  await expect.poll(() => requests).toEqual(["/orders/A%207"]);
  await expect.poll(() => statusOf(page, "http_request.1")).toBe("running");
  expect(await statusOf(page, "prompt_template.1")).toBe("completed");
  expect(await statusOf(page, "text_output.1")).toBe("waiting");
  answer();
  await page.find(runEnded("completed"));
  expect(await statusOf(page, "text_output.1")).toBe("completed");
  expect(await page.text(shownValue("output", "text"))).toContain(LONG_ID);

  await selectNode(page, "http_request.1");
  expect(await page.text(shownValue("input", "url"))).toBe(`${origin}/orders/A%207`);
  expect(await page.text(shownValue("output", "json"))).toContain(LONG_ID);
  expect(await page.text("[data-report] .section")).toMatch(/Done.*Took \S+ m?s/);

  // One more edit, never saved, and then the app is killed.
  await showTab(page, "Settings");
  await page.press(Key.DELETE);
  await page.gone(node("http_request.1"));

  page = await desktop.launch();
  await page.click(button("Open Look up an order"));
  await page.find(node("text_output.1"));
  expect(await page.count(node("http_request.1"))).toBe(0);

  await page.click(button("Past runs"));
  await expect.poll(() => page.texts(".runs .pill")).toEqual(["Done", "Failed"]);
  await page.click(".runs button");
  await page.find(runEnded("completed"));
  expect(await page.text(shownValue("output", "text"))).toContain(LONG_ID);
  await expect.poll(() => statusOf(page, "http_request.1")).toBe("completed");

  await page.click(button("Back to editing"));
  await page.click(button("Undo"));
  await page.find(node("http_request.1"));
  await expect.poll(() => page.count("[data-edge]")).toBe(3);
  await page.find({ css: `${TOP_BAR} .pill`, text: "Saved · version 1" });
});
