import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { Key } from "selenium-webdriver";
import { Desktop } from "../window/support/desktop";
import { ask, node, run, runEnded, TOP_BAR, watchMessages } from "../window/support/editor";
import { flowText, step } from "../window/support/flows";
import { button, type Page } from "../window/support/page";
import { gridFlow } from "./large-flow";

const FRAMES = 120;
const REPEATS = 3;
const SERVER_MS = 100;
const ZOOMS = [0.08, 0.2, 0.35, 0.5, 1];

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const rounded = (value: number) => Number(value.toFixed(1));

/** Runs the body of an async function in the page. */
function inPage<Result>(page: Page, body: string, ...parameters: unknown[]): Promise<Result> {
  const script = `const done = arguments[arguments.length - 1];
    const frame = () => new Promise(requestAnimationFrame);
    const until = async (holds) => { while (!holds()) await frame(); await frame(); };
    const $ = (css) => document.querySelector(css);
    (async (...parameters) => { ${body} })(...arguments).then(done, (error) => done({ error: String(error) }));`;
  return page.driver.executeAsyncScript<Result>(script, ...parameters).then((result) => {
    if (result && typeof result === "object" && "error" in result) throw new Error(String(result.error));
    return result;
  });
}

/** The processor time that the page's process has had. Unlike a frame's length, it has no floor at the display's rate. */
function pageCpuMs(desktop: Desktop): number {
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const [, name, rest] = /\((.*)\) (.*)/.exec(readFileSync(`/proc/${pid}/stat`, "utf8")) ?? [];
      const fields = rest.split(" ").map(Number);
      if (name.startsWith("WebKitWebProces") && fields[2] === desktop.processGroup)
        return (fields[11] + fields[12]) * 10;
    } catch {
      // It has just exited.
    }
  }
  throw new Error("The page's process was not found");
}

/** One pointer move a frame, once round a circle. A pan's is wide, so that new parts keep coming into view. */
const GESTURE = `
  const [css, radius, frames] = parameters;
  const target = $(css);
  const box = target.getBoundingClientRect();
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const send = (type, turn) => {
    const at = { clientX: x + radius * Math.sin(turn), clientY: y + radius * (1 - Math.cos(turn)) };
    const event = { ...at, view: window, bubbles: true, buttons: type === "up" ? 0 : 1, isPrimary: true };
    target.dispatchEvent(new PointerEvent("pointer" + type, event));
    target.dispatchEvent(new MouseEvent("mouse" + type, event));
  };
  const place = () => $(".react-flow__viewport").style.transform + target.getBoundingClientRect().x;
  const [times, start] = [[await frame()], place()];
  send("down", 0);
  for (let step = 1; step <= frames; step++) {
    send("move", (2 * Math.PI * step) / frames);
    times.push(await frame());
    if (step === frames / 4 && place() === start) throw new Error("nothing moved");
  }
  send("up", 0);
  return times.slice(1).map((time, index) => time - times[index]);`;

/** One turn of the wheel a frame, from 100% out to a tenth of that and back. */
const WHEEL = `
  const [frames] = parameters;
  const box = $(".canvas").getBoundingClientRect();
  const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const times = [await frame()];
  for (let step = 0; step < frames; step++) {
    const deltaY = ((step < frames / 2 ? 1 : -1) * Math.log2(10)) / 0.002 / (frames / 2);
    $(".react-flow__pane").dispatchEvent(new WheelEvent("wheel", { ...at, deltaY, view: window, bubbles: true, cancelable: true }));
    times.push(await frame());
  }
  return times.slice(1).map((time, index) => time - times[index]);`;

/** Fits the workflow, and then zooms about its middle as the wheel does. */
const ZOOM = `
  const [wanted] = parameters;
  $("[aria-label='Fit to the window']").click();
  for (let wait = 0; wait < 6; wait++) await frame();
  const box = $(".canvas").getBoundingClientRect();
  const now = new DOMMatrix($(".react-flow__viewport").style.transform).a;
  const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const wheel = { ...at, deltaY: -Math.log2(wanted / now) / 0.002, view: window, bubbles: true, cancelable: true };
  $(".react-flow__pane").dispatchEvent(new WheelEvent("wheel", wheel));`;

async function openGrid(desktop: Desktop, nodes: number, wires: number, origin: URL) {
  const file = desktop.path(`grid${nodes}.flow.json`);
  writeFileSync(file, gridFlow(`Grid${nodes}`, nodes, wires, origin.href));
  const page = await desktop.launch(file);
  await page.driver.manage().setTimeouts({ script: 300_000 });
  await page.find("[data-fitted=true]");
  await ask(page, "set_granted", { id: `grid${nodes}`, grant: `net:${origin.host}`, granted: true });
  return page;
}

interface Side {
  desktop: Desktop;
  page: Page;
  /** The title of the node in the middle. */
  middle: string;
}

/** The two windows take turns, so that whatever else the machine does weighs on both alike. The other is frozen. */
async function inTurn<Result>({ desktop: { processGroup } }: Side, work: () => Promise<Result>): Promise<Result> {
  if (processGroup === undefined) throw new Error("The app is not running");
  process.kill(-processGroup, "SIGCONT");
  return work().finally(() => process.kill(-processGroup, "SIGSTOP"));
}

async function trial({ desktop, page, middle }: Side, zoom: number, gesture: "pan" | "zoom" | "drag") {
  // Zooming anew throws away what the last trial painted.
  await inPage(page, ZOOM, zoom);
  if (gesture === "drag") await page.click(middle);
  await setTimeout(500);
  const parameters = { pan: [".react-flow__pane", 240], drag: [middle, 50], zoom: [] }[gesture];
  const before = pageCpuMs(desktop);
  const frames = await inPage<number[]>(page, gesture === "zoom" ? WHEEL : GESTURE, ...parameters, FRAMES);
  const cpu = (pageCpuMs(desktop) - before) / FRAMES;
  if (gesture === "drag") await page.press(Key.ESCAPE);
  const slow = frames.toSorted((a, b) => a - b)[Math.floor(FRAMES * 0.95)];
  return { frame: frames.reduce((sum, each) => sum + each) / FRAMES, slow, cpu };
}

async function compare(sides: Side[], zoom: number, gesture: Parameters<typeof trial>[2]) {
  const trials: Awaited<ReturnType<typeof trial>>[][] = sides.map(() => []);
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const [index, side] of sides.entries())
      trials[index].push(await inTurn(side, () => trial(side, zoom, gesture)));
  }
  const figures = (key: "frame" | "slow" | "cpu", name: string) => {
    const [small, large] = trials.map((own) => median(own.map((each) => each[key])));
    return {
      [`${name} 6`]: rounded(small),
      [`${name} 500`]: rounded(large),
      [`${name} ratio`]: rounded(large / small),
    };
  };
  return { ...figures("frame", "frame"), ...figures("slow", "p95"), ...figures("cpu", "CPU") };
}

async function measureGestures(desktop: Desktop, origin: URL) {
  const [second, rows] = [new Desktop(), {} as Record<string, object>];
  try {
    const sides = [
      { desktop: second, page: await openGrid(second, 6, 9, origin), middle: `${node("data_mapper.0")} h3` },
      { desktop, page: await openGrid(desktop, 500, 1000, origin), middle: `${node("data_mapper.247")} h3` },
    ];
    const onBoth = async (work: (page: Page) => Promise<unknown>) => {
      for (const side of sides) await inTurn(side, () => work(side.page));
    };
    for (const state of ["idle", "mid-run"]) {
      await onBoth(
        async (page) => state === "mid-run" && run(page).then(() => page.find(`${runEnded("running")} .loop-meter`)),
      );
      for (const zoom of ZOOMS) rows[`${state}, pan at ${zoom * 100}%`] = await compare(sides, zoom, "pan");
      rows[`${state}, zoom out and in`] = await compare(sides, 1, "zoom");
      rows[`${state}, drag a node`] = await compare(sides, 1, "drag");
    }
    // Both runs went on to the last.
    await onBoth((page) => page.click(button("Stop", TOP_BAR)));
  } finally {
    await second.close();
  }
  console.table(rows);
}

async function measureEdits(desktop: Desktop, origin: URL) {
  const page = await openGrid(desktop, 500, 1000, origin);
  const largest = await watchMessages(page);
  const opens = [];
  while (opens.length < REPEATS) {
    await page.click(button("Back to the library"));
    await page.find(button("Open Grid500"));
    opens.push(
      await inPage<number>(
        page,
        `const began = performance.now();
        $("[aria-label='Open Grid500']").click();
        await until(() => $(".painting canvas"));
        return performance.now() - began;`,
      ),
    );
  }
  await inPage(page, ZOOM, 1);
  await page.click(`${node("data_mapper.247")} h3`);
  await page.click(".side-panel .cm-content");
  // Each key breaks the expression or mends it, and is timed until its node shows that.
  const keys = await inPage<{ times: number[]; answers: number[]; touched: number }>(
    page,
    `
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
    return { times, answers, touched: touched.size };`,
  );
  console.table({
    "open 500 nodes, ms": Math.round(median(opens)),
    "from an edit to its problems, median ms": Math.round(median(keys.answers)),
    "the slowest of 20 edits, ms": Math.round(Math.max(...keys.answers)),
    "from a key to its problem on the node, median ms": Math.round(median(keys.times)),
    "the slowest of 20 keys, ms": Math.round(Math.max(...keys.times)),
    "nodes that those keys drew again": keys.touched,
    "largest message, kB": Math.round((await largest()) / 1000),
  });
}

async function measureValues(desktop: Desktop) {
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
  console.table(results);
}

/** `parts` may name some of gestures, edits and values. */
export async function measure(parts: string[]) {
  const server = createServer((_, response) => void setTimeout(SERVER_MS).then(() => response.end("ok"))).listen(
    0,
    "127.0.0.1",
  );
  await once(server, "listening");
  const origin = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  for (const [name, part] of Object.entries({
    gestures: measureGestures,
    edits: measureEdits,
    values: measureValues,
  })) {
    if (parts.length > 0 && !parts.includes(name)) continue;
    const desktop = new Desktop();
    await part(desktop, origin).finally(() => desktop.close());
  }
  server.close().closeAllConnections();
}
