import { readFileSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { test } from "./support/fixtures";

test("the window opens on a damaged database, says what to do, and leaves it as it is", async ({ desktop }) => {
  const [database, junk] = [desktop.path("home/runnel.db"), "no database ".repeat(100)];
  writeFileSync(database, junk);
  const page = await desktop.launch();
  await expect.poll(() => page.text("body"), { timeout: 20_000 }).toContain("it is damaged. To start afresh");
  expect(await page.text(".dialog h2")).toBe("Runnel's data cannot be used");
  expect(readFileSync(database, "utf8")).toBe(junk);
});
