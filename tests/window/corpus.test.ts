import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { run, runEnded, shownValue, statusOf } from "./support/editor";
import { test } from "./support/fixtures";
import { button, DIALOG, type Page } from "./support/page";

interface WeatherCase {
  location: string;
  requests: { path_and_query: string; reply: unknown }[];
  message: string;
}

/** How many items a top-level list of a Drupal file has: each starts with a dash alone on its line. */
function listLength(yaml: string, key: string): number {
  const block = yaml.match(new RegExp(`^${key}:\\n((?:(?: .*)?\\n)*)`, "m"))?.[1] ?? "";
  return block.match(/^ {2}-$/gm)?.length ?? 0;
}

/** How many nodes lie wholly inside the canvas. */
function nodesInView(page: Page): Promise<number> {
  return page.read(
    "[data-node]",
    `found.filter((node) => {
      const [box, pane] = [node, node.closest(".canvas")].map((element) => element.getBoundingClientRect());
      return box.left >= pane.left && box.right <= pane.right && box.top >= pane.top && box.bottom <= pane.bottom;
    }).length`,
  );
}

test("the weather workflow opens, fits the window and runs", async ({ corpus, desktop, serve }) => {
  const cases: WeatherCase[] = JSON.parse(readFileSync(path.join(corpus, "flowdrop/weather-cases.json"), "utf8"));
  const replies = new Map(cases.flatMap(({ requests }) => requests.map((each) => [each.path_and_query, each.reply])));
  const requests: string[] = [];
  const origin = await serve(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(replies.has(url) ? 200 : 404, { "Content-Type": "application/json" });
    response.end(JSON.stringify(replies.get(url) ?? {}));
  });

  cpSync(path.join(corpus, "flowdrop/v2"), desktop.path("site"), { recursive: true });
  const file = desktop.path("site", "flowdrop_workflow.flowdrop_workflow.aincient_weather.yml");
  const yaml = readFileSync(file, "utf8").replace(/https:\/\/(geocoding-)?api\.open-meteo\.com/g, origin);
  writeFileSync(file, yaml);

  const page = await desktop.launch(file);
  await expect.poll(() => nodesInView(page)).toBe(listLength(yaml, "nodes"));
  expect(await page.count("[data-problem=error]")).toBe(0);

  await run(page, { location: cases[0].location });
  await page.click(button("Allow and continue"));
  for (const [index, { location, requests: expected, message }] of cases.entries()) {
    if (index > 0) await run(page, { location });
    await expect
      .poll(() => page.texts(`${runEnded("completed")} ${shownValue("output", "message")}`))
      .toEqual([message]);
    expect(requests.splice(0)).toEqual(expected.map((request) => request.path_and_query));
    expect(await statusOf(page, "http_request.1")).toBe(expected.length === 3 ? "completed" : "skipped");
  }
});

test("every FlowDrop workflow of the corpus opens with all its nodes and wires drawn", async ({ corpus, desktop }) => {
  const folder = path.join(corpus, "flowdrop");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
    path.basename(file).startsWith("flowdrop_workflow."),
  );
  expect(files).toHaveLength(18);

  for (const file of files) {
    const yaml = readFileSync(path.join(folder, file), "utf8");
    const page = await desktop.launch(path.join(folder, file));
    expect(await page.text(".linked-file")).toBe(path.basename(file));
    expect(await page.count(DIALOG), file).toBe(0);
    await expect.poll(() => nodesInView(page), { message: file }).toBe(listLength(yaml, "nodes"));
    await expect.poll(() => page.count("[data-edge]"), { message: file }).toBe(listLength(yaml, "edges"));
  }
});
