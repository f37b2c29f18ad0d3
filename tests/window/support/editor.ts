// The editor in a user's verbs.
import { button, DIALOG, labelled, type Page, type Point } from "./page";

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
  await page.find(`[data-edge="${from.replace(":", ".")}--${to.replace(":", ".")}"]`);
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
