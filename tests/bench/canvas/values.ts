// Opening a large output of a past run.
import { writeFileSync } from "node:fs";
import type { Desktop } from "../../window/support/desktop";
import { ask, run, runEnded, watchMessages } from "../../window/support/editor";
import { flowText, step } from "../../window/support/flows";
import { button } from "../../window/support/page";
import { inPage, median, REPEATS } from "./support";

export async function measureValues(desktop: Desktop) {
  const row = (id: number) => ({
    id,
    name: `Customer ${id}`,
    email: `c${id}@example.com`,
    total: id / 4,
    paid: id % 3 === 0,
  });
  const values = {
    "100,000 rows": ["json", JSON.stringify(Array.from({ length: 100_000 }, (_, id) => row(id)))],
    "50 MB of text": ["text", "All work and no play makes a long text.\n".repeat(1_250_000)],
  };
  const results: Record<string, object> = {};
  for (const [name, [format, content]] of Object.entries(values)) {
    writeFileSync(desktop.path("data", "value"), content);
    const file = desktop.path(`${format}.flow.json`);
    const flow = JSON.parse(
      flowText({ nodes: [step("read_file.1", { path: desktop.path("data", "value"), format })] }),
    );
    writeFileSync(file, JSON.stringify({ ...flow, id: format, name: format }));
    let page = await desktop.launch(file);
    await ask(page, "set_granted", { id: format, grant: `read:${desktop.path("data")}`, granted: true });
    await run(page);
    await page.find(runEnded("completed"));
    const trials = [];
    while (trials.length < REPEATS) {
      // A new process, which has nothing of the value in memory.
      page = await desktop.launch(file);
      const largest = await watchMessages(page);
      await page.click(button("Past runs"));
      await page.click(".runs button");
      await page.pointOf(".steps button");
      const [first, explorer] = await inPage<number[]>(
        page,
        `
        const time = async (click, shown) => {
          const began = performance.now();
          $(click).click();
          await until(() => $(shown));
          return performance.now() - began;
        };
        const value = "[data-value='output:content']";
        return [await time(".steps button", value + " pre"), await time(value + " [aria-label^=Explore]", "button.table-row, pre.sheet")];`,
      );
      trials.push({ first, explorer, message: (await largest()) / 1000 });
    }
    const of = (key: "first" | "explorer" | "message") => Math.round(median(trials.map((trial) => trial[key])));
    results[name] = {
      "first page, ms": of("first"),
      "explorer, ms": of("explorer"),
      "largest message, kB": of("message"),
    };
  }
  console.log("The aims: a first page within 300 ms, and no message over 1,000 kB.");
  console.table(results);
}
