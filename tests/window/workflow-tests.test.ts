import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import { run, runEnded, SIDE_PANEL, selectNode } from "./support/editor";
import { test } from "./support/fixtures";
import { open, step } from "./support/flows";
import { button, DIALOG, labelled } from "./support/page";

test("a run is saved as a test, replayed with nothing sent, shown to differ, updated and deleted", async ({
  desktop,
  serve,
}) => {
  let requests = 0;
  const url = await serve((_, response) => response.end(`price ${++requests}`));
  const page = await open(desktop, {
    nodes: [step("http_request.1", { url, allow_internal_requests: true }), step("text_output.1", {}, "Shown")],
    wires: [["http_request.1:body", "text_output.1:text"]],
    outputs: { price: "text_output.1:text" },
  });
  await run(page);
  await page.click(button("Allow", SIDE_PANEL));
  await page.find(runEnded("completed"));
  await page.click(button("Save this run as a test"));
  await page.type(labelled("Name of the test"), "First price");
  await page.click(button("Save test"));
  await page.click(button("Run tests"));
  await page.find("[data-test=passed]");

  const file = desktop.path("test.first-price.test.json");
  writeFileSync(file, readFileSync(file, "utf8").replace('"body": "price 1"', '"body": "<b>price 2</b>"'));
  await page.click(button("Run First price"));
  await page.find("[data-test=failed]");
  expect((await page.texts(".difference td")).slice(-3)).toEqual(["outputs.price", '"price 1"', '"<b>price 2</b>"']);
  await page.click(button("Expect this from now on"));
  await page.find("[data-test=updated]");
  expect(JSON.parse(readFileSync(file, "utf8")).expect.outputs).toEqual({ price: "<b>price 2</b>" });

  await page.click(button("Delete First price"));
  await page.click(button("Delete", DIALOG));
  await page.find({ css: "h3", text: "No tests yet" });
  expect([existsSync(file), requests]).toEqual([false, 1]);
});

test("a workflow with no file has tests too, and an edit makes their results stale", async ({ desktop }) => {
  const page = await desktop.launch();
  await page.click(button("Open Ticket router"));
  await run(page, {});
  await page.click(button("Save this run as a test"));
  await page.click(button("Save test"));
  await page.find({ css: ".dialog *", text: "Give the test a name with a letter or a digit in it." });
  await page.type(labelled("Name of the test"), "A bug");
  await page.click(button("Save test"));
  await page.click(button("Run tests"));
  await page.find("[data-test=passed]");
  await selectNode(page, "text_output.1");
  await page.press(Key.DELETE);
  await page.find({ css: ".workflow-tests .pill", text: "Stale" });
});
