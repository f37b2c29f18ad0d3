// The editor in a user's verbs.
import { Key } from "selenium-webdriver";
import { button, DIALOG, labelled, type Page, type Point } from "./page";
import { until } from "./wait";

export const node = (key: string) => `[data-node="${key}"]`;
export const SIDE_PANEL = ".side-panel";
export const TOP_BAR = ".top-bar";

/** Written `node:port`. */
export function port(side: "input" | "output", name: string): string {
  const [key, id] = name.split(":");
  return `${node(key)} [data-port="${side}:${id}"]`;
}

export const handle = (side: "input" | "output", name: string) => `${port(side, name)} .react-flow__handle`;

export async function dragIn(page: Page, nodeType: string, to: Point) {
  await page.type(labelled("Search nodes"), nodeType);
  await page.drag(`[data-node-type="${nodeType}"]`, to);
  await page.find(`[data-form^="${nodeType}."]`);
}

export async function wire(page: Page, from: string, to: string, midway?: () => Promise<unknown>) {
  await page.drag(handle("output", from), handle("input", to), midway);
  await page.find(wireBetween(from, to));
}

export async function selectNode(page: Page, key: string) {
  await page.click(`${node(key)} h3`);
  await page.find(`.selected > ${node(key)}`);
}

export function showTab(page: Page, name: "Settings" | "Results") {
  return page.click(button(name, SIDE_PANEL));
}

export async function run(page: Page, inputs?: Record<string, string>) {
  await page.click(button("Run", TOP_BAR));
  if (!inputs) return;
  for (const [name, text] of Object.entries(inputs)) await page.type(`${DIALOG} [name="${name}"]`, text);
  await page.click(button("Run", DIALOG));
  await page.gone(DIALOG);
}

export const runEnded = (status: string) => `[data-run="${status}"]`;
export const shownValue = (side: "input" | "output", name: string) => `[data-value="${side}:${name}"] pre`;

export function statusOf(page: Page, key: string): Promise<string | null> {
  return page.read(node(key), "found[0]?.dataset.status ?? null");
}

/** Calls one of the app's commands as the UI would, for setting a scene. */
export function ask<Answer>(page: Page, command: string, parameters: object): Promise<Answer> {
  const script =
    "const [command, parameters, done] = arguments; __TAURI_INTERNALS__.invoke(command, parameters).then(done, done)";
  return page.driver.executeAsyncScript(script, command, parameters);
}

/** Gives a way to ask for the bytes of the largest answer that the page has had from now on. */
export async function watchMessages(page: Page): Promise<() => Promise<number>> {
  await page.driver.executeScript(`
    const plain = window.fetch;
    window.largestMessage = 0;
    window.fetch = async (...parameters) => {
      const answer = await plain(...parameters);
      answer.clone().arrayBuffer().then(({ byteLength }) => { largestMessage = Math.max(largestMessage, byteLength); });
      return answer;
    };`);
  return () => page.driver.executeScript("return largestMessage");
}

export const wireBetween = (from: string, to: string) =>
  `[data-edge="${from.replace(":", ".")}--${to.replace(":", ".")}"]`;

/** A place on the screen, that share of the way along a wire. */
export async function pointOnWire(page: Page, edge: string, share = 0.5): Promise<Point> {
  await page.find("[data-fitted=true]");
  await page.painted();
  const path = `[data-edge="${edge}"] .react-flow__edge-path`;
  const point = `found[0].getPointAtLength(found[0].getTotalLength() * ${share}).matrixTransform(found[0].getScreenCTM())`;
  const [x, y] = await page.read<number[]>(path, `[${point}].flatMap(({ x, y }) => [x, y])`);
  return { x: Math.round(x), y: Math.round(y) };
}

/** Where the node is in the workflow, whatever the view. */
export function placeOf(page: Page, key: string): Promise<Point> {
  return page.read(
    node(key),
    "[new DOMMatrix(found[0]?.parentElement.style.transform)].map(({ e, f }) => ({ x: e, y: f }))[0]",
  );
}

/** Searches the list that has opened, and takes the best match. */
export async function pickByName(page: Page, name: string, prompt = "") {
  const field = `.picker input[placeholder${prompt && `^="${prompt}"`}]:focus`;
  await (await page.find(field)).sendKeys(name);
  await until(`"${name}" to be offered first`, async () =>
    (await page.texts("[cmdk-item][data-selected=true]"))[0]?.includes(name),
  );
  await page.press(Key.ENTER);
  await page.gone(field);
}

export async function command(page: Page, name: string) {
  await page.press(Key.CONTROL, "k");
  await pickByName(page, name, "Search commands");
}
