import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import { SIDE_PANEL, shownValue } from "./support/editor";
import { test } from "./support/fixtures";
import { PlayedModel } from "./support/model";
import { button, DIALOG, labelled, type Page } from "./support/page";

const bubbles = (page: Page) => page.texts(".bubble");

async function fill(page: Page, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields)) await page.type(labelled(label, DIALOG), text);
}

async function save(page: Page) {
  await page.click(button("Save", DIALOG));
  await page.gone(DIALOG);
}

test("a model is connected, an agent is talked to, asks before a refund, and its calls add up", async ({
  desktop,
  serve,
}) => {
  const model = new PlayedModel();
  let page = await desktop.launch();
  await page.click(button("Models"));
  await page.click(button("Add a connection"));
  await fill(page, { Name: "local", Address: await serve(model.listener), Model: "small" });
  await page.click(button("Test", DIALOG));
  await model.say({ content: "ready" });
  await page.find({ css: ".message", text: "It works. small said: ready" });
  await save(page);
  await page.click(button("Add a price"));
  await fill(page, { Sent: "2" });
  await page.click(button("Save", DIALOG));
  await page.find({ css: ".message", text: "A price or a cap is a number, 0 or more." });
  await fill(page, { Received: "10" });
  await save(page);

  await page.click(button("Workflows"));
  await page.click(button("Open Order support agent"));
  await page.click(button("Chat", SIDE_PANEL));
  await page.type(labelled("Message to send"), `Where is 1043?${Key.ENTER}`);
  await model.call("look_up_order", { values: { order_id: "1043" } });
  await model.call("refund_order", { body: { order_id: "1043", amount: 23 } });
  await page.find(".transcript [data-question=gate]");

  page = await desktop.launch();
  await page.click(button("Open Order support agent", '[aria-label="Your workflows"]'));
  await page.click(button("Chat", SIDE_PANEL));
  expect(await page.text(`.transcript ${shownValue("input", "url")}`)).toContain("/refunds");
  await page.click(button("Approve", ".transcript"));
  await model.begin({ content: "It is **refunded**" });
  await expect.poll(() => bubbles(page)).toEqual(["Where is 1043?", "It is refunded"]);
  await model.say({ content: " <img src=x onerror=alert(1)>" });
  await page.find(button("Send"));
  expect(await bubbles(page)).toEqual(["Where is 1043?", "It is refunded <img src=x onerror=alert(1)>"]);

  await page.click(button("Model calls"));
  await expect
    .poll(() => page.texts(".calls tbody button"))
    .toEqual(["small", "look_up_order", "small", "refund_order", "small"]);
  expect((await page.texts(".calls tfoot td")).slice(0, 2)).toEqual(["3,000 + 150", "0.0075"]);
  await page.click(".calls tbody tr:nth-child(3) button");
  expect(await page.text(`${DIALOG} [data-role=tool] pre`)).toContain("lost in transit");
  await page.click(button("2 tools, as the model sees them"));
  expect(await page.text("[data-tool=look_up_order] pre")).toContain("order_id");
  await page.click(button("Close", DIALOG));

  await page.click(button("New conversation"));
  await page.gone(".bubble");
  await page.choose(labelled("Conversation"), "Where is 1043?");
  await page.find(".bubble[data-role=assistant]");
});
