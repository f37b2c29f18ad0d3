import { Key } from "selenium-webdriver";
import { expect } from "vitest";
import { ask, SIDE_PANEL } from "./support/editor";
import { test } from "./support/fixtures";
import { open, step } from "./support/flows";
import { button } from "./support/page";

test("the form of every node type fits the side panel, and each of its controls has a name", async ({ desktop }) => {
  const first = await open(desktop, { nodes: [step("text_output.1")] });
  const { palette } = await ask<{ palette: { id: string }[] }>(first, "open_workflow", { id: "test" });
  const nodes = palette.map(({ id }) => step(`${id}.1`));
  const page = await open(desktop, { nodes, columns: nodes.length });
  await page.click(button("Fit to the window"));
  await page.click({ x: 500, y: 120 });

  const faults: string[] = [];
  for (const { id } of nodes) {
    await page.press(Key.ARROW_RIGHT);
    await page.find(`[data-form="${id}"] input`);
    const faulty = `found.filter((each) =>
      each.getBoundingClientRect().right > innerWidth ||
      !(each.ariaLabel || each.labels?.length || each.textContent.trim()))`;
    const controls = `${SIDE_PANEL} :is(button, input:not([aria-hidden]), select, textarea, [role=textbox])`;
    const found = await page.read<string[]>(controls, `${faulty}.map((each) => each.outerHTML.slice(0, 120))`);
    faults.push(...found.map((control) => `${id}: ${control}`));
  }
  expect(nodes.length).toBeGreaterThan(50);
  expect(faults).toEqual([]);
});
