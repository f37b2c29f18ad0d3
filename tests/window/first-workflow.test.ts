import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import { binaryPath } from "../../scripts/lib/shell.js";
import { shownValue } from "./support/editor";
import { test } from "./support/fixtures";
import { firstWorkflow } from "./support/pictures";

test("the manual's first workflow greets, in the window and from its file", async ({ desktop }) => {
  const page = await firstWorkflow(desktop, async () => {});
  expect(await page.text(shownValue("output", "prompt"))).toBe("Hello, Ada!");

  const file = desktop.path("greeter.flow.json");
  await page.press(Key.CONTROL, Key.SHIFT, "s");
  await desktop.answerFileDialog("Save", file);
  await expect.poll(() => existsSync(file)).toBe(true);
  const env = { ...process.env, RUNNEL_HOME: desktop.path("home") };
  const printed = execFileSync(binaryPath("runnel"), ["run", file, "--input", "data=Grace"], { env, encoding: "utf8" });
  expect(printed).toBe("Hello, Grace!\n");
});
