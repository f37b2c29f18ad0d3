// Panning, zooming and dragging at 500 nodes, against the same at six.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Key } from "selenium-webdriver";
import { Desktop } from "../../window/support/desktop";
import { node, TOP_BAR } from "../../window/support/editor";
import { button, type Page } from "../../window/support/page";
import { openGrid, startLooping } from "./grid";
import { inPage, median, REPEATS, ZOOM } from "./support";

const FRAMES = 120;
const ZOOMS = [0.08, 0.2, 0.35, 0.5, 1];

const rounded = (value: number) => Number(value.toFixed(1));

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

export async function measureGestures(desktop: Desktop, origin: URL) {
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
      if (state === "mid-run") await onBoth(startLooping);
      for (const zoom of ZOOMS) rows[`${state}, pan at ${zoom * 100}%`] = await compare(sides, zoom, "pan");
      rows[`${state}, zoom out and in`] = await compare(sides, 1, "zoom");
      rows[`${state}, drag a node`] = await compare(sides, 1, "drag");
    }
    // Both runs went on to the last.
    await onBoth((page) => page.click(button("Stop", TOP_BAR)));
  } finally {
    await second.close();
  }
  console.log("Milliseconds a frame, at 6 nodes and at 500. The aim is a ratio of at most 2.");
  console.table(rows);
}
