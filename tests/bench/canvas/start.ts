// From asking for the app's process to a canvas that is drawn and fitted.
import { copyFileSync } from "node:fs";
import path from "node:path";
import { root } from "../../../scripts/lib/shell.js";
import type { Desktop } from "../../window/support/desktop";
import { button } from "../../window/support/page";
import { writeGrid } from "./grid";
import { inPage, median } from "./support";

const LAUNCHES = 5;
const DRAWN = `await until(() => $("[data-fitted=true]") && $("[data-node], .painting canvas"));`;

export async function measureStart(desktop: Desktop, origin: URL) {
  copyFileSync(path.join(root, "examples/hello.flow.json"), desktop.path("hello.flow.json"));
  const files = { Hello: desktop.path("hello.flow.json"), Grid500: writeGrid(desktop, 500, 1000, origin) };
  const rows: Record<string, object> = {};
  for (const [name, file] of Object.entries(files)) {
    const [starts, opens] = [[], []] as number[][];
    while (starts.length < LAUNCHES) {
      const page = await desktop.launch(file);
      starts.push((await inPage<number>(page, `${DRAWN} return Date.now();`)) - desktop.launchedAt);
      await page.click(button("Back to the library"));
      await page.pointOf(`[aria-label='Open ${name}']`);
      const click = `const began = performance.now(); $("[aria-label='Open ${name}']").click();`;
      opens.push(await inPage<number>(page, `${click} ${DRAWN} return performance.now() - began;`));
    }
    rows[name] = {
      "start to canvas": median(starts),
      "first start": starts[0],
      "library to canvas": Math.round(median(opens)),
    };
  }
  console.log(`Milliseconds, medians of ${LAUNCHES}. A start includes WebDriver's handshake with the new process.`);
  console.table(rows);
}
