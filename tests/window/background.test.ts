import { writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import type { Desktop } from "./support/desktop";
import { run } from "./support/editor";
import { test } from "./support/fixtures";
import { flowText, open, step } from "./support/flows";
import { until } from "./support/wait";

/** Switches on a workflow that posts to `url` for each new file, and gives a way to drop one. */
function postForEachFile(desktop: Desktop, url: string) {
  const folder = path.dirname(desktop.path("in", "file"));
  const nodes = [
    step("on_file.1", { folder, quiet_seconds: 1 }),
    step("http_request.1", { url, method: "POST", timeout: 600 }),
  ];
  const file = desktop.path("test.flow.json");
  writeFileSync(file, flowText({ nodes, wires: [["on_file.1:trigger", "http_request.1:trigger"]] }));
  desktop.runnel("triggers", "on", file);
  desktop.runnel("grants", "add", "test", `net:${new URL(url).host}`);
  return () => writeFileSync(path.join(folder, "late.csv"), "1");
}

const stillRunning = (advice: string) => [["Runnel is still running", expect.stringContaining(advice)]];

test("with nothing switched on, closing the window ends the app", async ({ desktop }) => {
  const bus = await desktop.startBus({ hasTray: true });
  const app = await desktop.startUndriven();
  await desktop.closeWindow();
  await expect.poll(() => app.exitCode).toBe(0);
  expect([bus.icons, bus.notices]).toEqual([[], []]);
});

test("a closed window goes on firing from the tray, whose menu opens it and quits", async ({ desktop, serve }) => {
  let posts = 0;
  const dropFile = postForEachFile(desktop, await serve((_, response) => response.end(String(++posts))));
  const bus = await desktop.startBus({ hasTray: true });
  const app = await desktop.startUndriven();
  await desktop.closeWindow();
  await expect.poll(() => bus.notices).toEqual(stillRunning("tray icon"));
  dropFile();
  await expect.poll(() => posts).toBe(1);

  await bus.chooseFromTray("Open Runnel");
  await until("the window to come back", () => desktop.shownWindow);
  await desktop.closeWindow();
  await bus.chooseFromTray("Quit");
  await expect.poll(() => app.exitCode).toBe(0);
});

test("on a desktop with no tray, the window stays within reach and goes on firing", async ({ desktop, serve }) => {
  let posts = 0;
  const dropFile = postForEachFile(desktop, await serve((_, response) => response.end(String(++posts))));
  const bus = await desktop.startBus({ hasTray: false });
  await desktop.startUndriven();
  desktop.pressCloseButton();
  await expect.poll(() => bus.notices).toEqual(stillRunning("minimised"));
  dropFile();
  await expect.poll(() => posts).toBe(1);
  // Minimising is the work of a window manager, and this display has none.
  expect(desktop.shownWindow).not.toBe("");
});

test("only one copy of the app stays in the tray", async ({ desktop, serve }) => {
  postForEachFile(desktop, await serve((_, response) => response.end()));
  const bus = await desktop.startBus({ hasTray: true });
  const first = await desktop.startUndriven();
  await desktop.closeWindow();
  const second = await desktop.startUndriven();
  await desktop.closeWindow();
  await expect.poll(() => second.exitCode).toBe(0);
  expect([first.exitCode, new Set(bus.icons.map(([owner]) => owner)).size]).toEqual([null, 1]);
});

test("quitting lets a request that is under way finish, so that nothing is left in doubt", async ({
  desktop,
  serve,
}) => {
  const held: ServerResponse[] = [];
  const dropFile = postForEachFile(desktop, await serve((_, response) => held.push(response)));
  const bus = await desktop.startBus({ hasTray: true });
  const app = await desktop.startUndriven();
  await desktop.closeWindow();
  dropFile();
  const response = await until("the request", () => held[0]);
  await bus.chooseFromTray("Quit");
  // Long enough for an app that does not wait to be gone.
  await setTimeout(1000);
  response.end("paid");
  await expect.poll(() => app.exitCode).toBe(0);

  const [{ run_id: id }] = JSON.parse(desktop.runnel("runs", "--json"));
  const { nodes } = JSON.parse(desktop.runnel("runs", "show", id, "--json"));
  expect(nodes["http_request.1"]).toMatchObject({ status: "completed", outputs: { body: "paid" } });
});

test("a workflow's notification and its question reach the desktop, as plain text", async ({ desktop }) => {
  const bus = await desktop.startBus({ hasTray: false });
  const nodes = [
    step("notification.1", { heading: "Stock", message: "<b>nuts</b> & bolts" }),
    step("confirmation.1", { message: "Order <more>?" }),
  ];
  await run(await open(desktop, { nodes, wires: [["notification.1:trigger", "confirmation.1:trigger"]] }));
  await expect
    .poll(() => bus.notices)
    .toEqual([
      ["Stock", "&lt;b>nuts&lt;/b> &amp; bolts"],
      ["Test has a question", "Order &lt;more>?"],
    ]);
});
