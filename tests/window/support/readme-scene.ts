import { Desktop } from "./desktop";
import { run, runEnded, selectNode, shownValue } from "./editor";
import { button } from "./page";

/** The README's picture: a bundled example, just after a run. */
export async function photograph(file: string) {
  const desktop = new Desktop();
  try {
    const page = await desktop.launch();
    await page.click(button("Open Ticket router"));
    await page.click(button("Node palette"));
    await run(page, {});
    await page.find(`${runEnded("completed")} ${shownValue("output", "reply")}`);
    await page.click(button("Timeline"));
    await page.pointOf(".waterfall .bar");
    await page.click(button("Fit to the window"));
    await selectNode(page, "data_mapper.1");
    await page.find(shownValue("output", "topic"));
    await desktop.screenshot(file);
  } finally {
    await desktop.close();
  }
}
