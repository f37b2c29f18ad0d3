// Typing into one node of 500, idle and while they run.
import type { Desktop } from "../../window/support/desktop";
import { node, showTab, TOP_BAR, watchMessages } from "../../window/support/editor";
import { button } from "../../window/support/page";
import { openGrid, startLooping } from "./grid";
import { inPage, median, ZOOM } from "./support";

/** Each key breaks the expression or mends it, and is timed until its node shows that. */
const KEYS = `
  const [times, answers, touched, plain] = [[], [], new Set(), window.fetch];
  window.fetch = async (url, request) => {
    const began = performance.now();
    const answer = await plain(url, request);
    if (url.endsWith("/edit")) answers.push(performance.now() - began);
    return answer;
  };
  const note = ({ target }) => touched.add((target.closest ? target : target.parentElement).closest(".react-flow__node"));
  new MutationObserver((changes) => changes.forEach(note)).observe($(".react-flow__nodes"), { subtree: true, attributes: true, childList: true, characterData: true });
  for (let key = 0; key < 20; key++) {
    await new Promise((resolve) => setTimeout(resolve, 600));
    const shown = new Promise((resolve) => new MutationObserver(resolve).observe($(".selected > .step"), { attributeFilter: ["data-problem"] }));
    const began = performance.now();
    if (key % 2) document.execCommand("delete");
    else document.execCommand("insertText", false, "(");
    await shown;
    times.push(performance.now() - began);
  }
  window.fetch = plain;
  return { times, answers, touched: touched.size };`;

export async function measureEdits(desktop: Desktop, origin: URL) {
  const page = await openGrid(desktop, 500, 1000, origin);
  const [largest, rows] = [await watchMessages(page), {} as Record<string, object>];
  await inPage(page, ZOOM, 1);
  for (const state of ["idle", "mid-run"]) {
    if (state === "mid-run") await startLooping(page);
    await page.click(`${node("data_mapper.247")} h3`);
    await showTab(page, "Settings");
    await page.click(".side-panel .cm-content");
    const keys = await inPage<{ times: number[]; answers: number[]; touched: number }>(page, KEYS);
    rows[state] = {
      "edit to problems": Math.round(median(keys.answers)),
      "slowest edit": Math.round(Math.max(...keys.answers)),
      "key to mark on the node": Math.round(median(keys.times)),
      "slowest key": Math.round(Math.max(...keys.times)),
      // A run draws nodes again by itself.
      ...(state === "idle" && { "nodes drawn again": keys.touched }),
      "largest message, kB": Math.round((await largest()) / 1000),
    };
  }
  await page.click(button("Stop", TOP_BAR));
  console.log("Milliseconds, over 20 keys. The aims: an edit's problems within 50, and one node drawn again.");
  console.table(rows);
}
