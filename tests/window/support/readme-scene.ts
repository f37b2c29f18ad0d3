import { Desktop } from "./desktop";
import { run, runEnded, shownValue } from "./editor";
import { button } from "./page";

/** The README's picture: a bundled example, just after a run. */
export async function photograph(file: string) {
  const desktop = new Desktop();
  try {
    const page = await desktop.launch();
    await page.click(button("Open Ticket router"));
    await page.click(button("Node palette"));
    await page.click(button("Fit to the window"));
    await run(page, {});
    await page.find(`${runEnded("completed")} ${shownValue("output", "reply")}`);
    await desktop.screenshot(file);
  } finally {
    await desktop.close();
  }
}
