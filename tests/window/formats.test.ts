import { readFileSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import type { Desktop } from "./support/desktop";
import { node, run, runEnded, SIDE_PANEL, selectNode, shownValue, showTab, statusOf, TOP_BAR } from "./support/editor";
import { test } from "./support/fixtures";
import { button, DIALOG, labelled, menuItem, type Page } from "./support/page";
import { until } from "./support/wait";

const example = (name: string) => readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8");
const field = (key: string) => `[data-field="${key}"]`;

/** Opens a copy of an example. `saved` saves it, and gives the file once that has changed. */
async function openExample(desktop: Desktop, name: string) {
  const [path, text] = [desktop.path(name), example(`formats/${name}`)];
  writeFileSync(path, text);
  const page = await desktop.launch(path);
  await page.find(node("start"));
  const saved = async () => {
    await page.click(button("Save", TOP_BAR));
    return until("the file to change", () => readFileSync(path, "utf8") !== text && readFileSync(path, "utf8"));
  };
  return { page, text, saved };
}

async function asked(page: Page, words: string) {
  await until(`the question "${words}"`, async () =>
    (await page.texts(".question-text")).some((text) => text.includes(words)),
  );
}

async function answer(page: Page, words: string, typed: Record<string, string> = {}) {
  await asked(page, words);
  for (const [name, text] of Object.entries(typed)) await page.type(`.question [name="${name}"]`, text);
  await page.click(button("Answer", ".question"));
}

async function paste(page: Page, target: string, value: unknown) {
  await page.click(target);
  await page.read(target, `document.execCommand("insertText", false, ${JSON.stringify(JSON.stringify(value))})`);
}

async function agree(page: Page, words: string, label: string) {
  await asked(page, words);
  await page.click(button(label, ".question"));
}

test("a WorkRail condition is edited in a form, steers the run, and changes one line of the file", async ({
  desktop,
}) => {
  const { page, text, saved } = await openExample(desktop, "incident-review.workrail.json");
  await selectNode(page, "root-cause");
  await page.type(labelled("Value", field("runCondition")), "grave");
  expect(await saved()).toBe(text.replace('"equals": "major"', '"equals": "grave"'));

  await run(page, {});
  await answer(page, "Describe what happened", {
    output: "The queue stood still for an hour.",
    context: '{"severity": "grave"}',
  });
  await answer(page, "Find the cause", { output: "No idea." });
  await page.find({ css: ".question-brief strong", text: "What it lacks" });
  await answer(page, "Find the cause", { output: "It stood because the disk was full." });
  await answer(page, "Write the summary", { output: "A full disk." });
  await page.find(runEnded("completed"));
  await selectNode(page, "root-cause");
  expect(await page.text(shownValue("output", "text"))).toContain("the disk was full");
  await showTab(page, "Settings");
  await page.pointOf(`${field("validationCriteria")} .as-json`);
});

test("a FlowSpec file keeps its comment through an edit, and its run goes back on a custom outcome", async ({
  desktop,
}) => {
  const { page, text, saved } = await openExample(desktop, "newsletter.flowspec.json");
  await selectNode(page, "draft");
  await page.type(labelled("subject", field("parameters")), "spring");
  expect(await saved()).toBe(text.replace("what changed this month", "spring"));

  await run(page, {});
  await answer(page, "Draft the issue", { issue: "First go" });
  await asked(page, "Read it through");
  await page.choose('.question [name="outcome"]', "revise");
  await answer(page, "Read it through", { remarks: "Shorter" });
  await asked(page, "Draft the issue");
  expect(await page.text(".question-brief")).toMatch(/spring.*Shorter/s);
  for (const title of ["Draft the issue", "Read it through", "Schedule it"]) await answer(page, title);
  await page.find(runEnded("completed"));
});

test("an AIOS task in Markdown is edited in place, and run", async ({ desktop }) => {
  const { page, text, saved } = await openExample(desktop, "hand-over.aios.md");
  await selectNode(page, "start");
  await page.type(labelled("Responsible", SIDE_PANEL), "Ada");
  expect(await saved()).toBe(text.replace("The outgoing owner", "Ada"));

  await run(page, { service: "the archive" });
  await agree(page, "Someone has agreed", "Yes");
  for (const step of ["Step 1.", "Step 2.", "Step 3."]) await answer(page, step, { result: "Done." });
  await agree(page, "Review step 3.", "Yes");
  await agree(page, "verification", "It passes");
  await answer(page, "outputs", { note: "All yours." });
  await page.find(runEnded("completed"));
});

test("an IXO gate is tightened in a form, and then holds the records back until they are revised", async ({
  desktop,
}) => {
  const { page, text, saved } = await openExample(desktop, "translation-fee.ixo.json");
  await selectNode(page, "chapters-in");
  await page.type(labelled("Value", field("all")), "4");
  expect(await saved()).toBe(text.replace('"value": 3', '"value": 4'));

  const records = JSON.parse(example("samples/translation-records.json"));
  await page.click(button("Run", TOP_BAR));
  await paste(page, `${DIALOG} [name="records"]`, records);
  await page.click(button("Run", DIALOG));
  await asked(page, "returned for changes");
  records["delivery-packet"].files.push("four.md");
  await paste(page, '.question [name="records"]', { "delivery-packet": records["delivery-packet"] });
  await answer(page, "returned for changes");
  await page.find(runEnded("completed"));
  expect(await statusOf(page, "settlement")).toBe("completed");
});

test("a new WorkRail workflow offers its own nodes alone until it is converted", async ({ desktop }) => {
  const page = await desktop.launch();
  await page.click('[aria-label="New in another format"]');
  await page.click(menuItem("New WorkRail workflow"));
  await page.find(node("first-step"));
  expect(await page.count("[data-node-type]")).toBe(2);
  await page.click(button("Convert to a Runnel workflow"));
  await page.find('.palette [aria-label="network"]');
});
