import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Builder } from "selenium-webdriver";
import { binaryPath } from "../../../scripts/lib/shell.js";
import { SessionBus } from "./bus";
import { freePort, photographDisplay, startDisplay } from "./display";
import { Page } from "./page";
import { buildProgram } from "./programs";
import { until } from "./wait";

/** Keeps Enter from the page until the next click or other key. */
const IGNORE_ENTER = `
  const done = new AbortController();
  const options = { capture: true, signal: done.signal };
  addEventListener("pointerdown", () => done.abort(), options);
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return done.abort();
    event.preventDefault();
    event.stopImmediatePropagation();
  }, options);`;

const appBinary = () => process.env.RUNNEL_DESKTOP ?? binaryPath("runnel-desktop");

/** The real app on a display and with a data folder of its own. */
export class Desktop {
  /** For the files that a test makes. */
  readonly folder = realpathSync(mkdtempSync(path.join(tmpdir(), "runnel-window-")));
  /** When the app's process was last asked for, in Unix milliseconds. */
  launchedAt = 0;
  private display?: { name: string; server: ChildProcess };
  private driverProcess?: ChildProcess;
  private page?: Page;
  private bus?: SessionBus;
  private readonly undriven: ChildProcess[] = [];

  private get environment() {
    const { WAYLAND_DISPLAY: _, ...inherited } = process.env;
    const inFolder = (name: string) => path.join(this.folder, name);
    return {
      ...inherited,
      DISPLAY: this.display?.name,
      RUNNEL_HOME: inFolder("home"),
      // Where WebKit and GTK keep things of their own.
      XDG_DATA_HOME: inFolder("xdg"),
      XDG_CACHE_HOME: inFolder("xdg"),
      XDG_CONFIG_HOME: inFolder("xdg"),
      GSETTINGS_BACKEND: "memory",
      // Or a test's questions would be announced on the user's desktop.
      DBUS_SESSION_BUS_ADDRESS: this.bus?.address ?? "disabled:",
      NO_AT_BRIDGE: "1",
      TAURI_WEBVIEW_AUTOMATION: "true",
    };
  }

  /** Starts `runnel-desktop` with these arguments. One that is running is killed first, with no chance to tidy up. */
  async launch(...args: string[]): Promise<Page> {
    await this.kill();
    this.display ??= await startDisplay(this.folder);
    // The display's own pointer would hover over whatever is in the middle.
    this.xdotool("mousemove", "1279", "719");
    const port = await freePort();
    // A process group of its own, which holds the app and WebKit's helpers too.
    this.driverProcess = spawn("WebKitWebDriver", [`--port=${port}`], {
      env: this.environment,
      stdio: "ignore",
      detached: true,
    });
    await once(this.driverProcess, "spawn");
    const server = `http://127.0.0.1:${port}`;
    await until("WebKit's driver", async () => (await fetch(`${server}/status`)).ok);
    this.launchedAt = Date.now();
    const driver = await new Builder()
      .usingServer(server)
      .withCapabilities({ browserName: "wry", "webkitgtk:browserOptions": { binary: appBinary(), args } })
      .build();
    this.page = new Page(driver);
    await this.page.find(".top-bar");
    return this.page;
  }

  /** Starts a copy of the app beside any that are running, with no driver, and waits for its window. */
  async startUndriven(): Promise<ChildProcess> {
    this.display ??= await startDisplay(this.folder);
    const { TAURI_WEBVIEW_AUTOMATION: _, ...env } = this.environment;
    const app = spawn(appBinary(), { env, stdio: "ignore" });
    this.undriven.push(app);
    await until("the window", () => this.shownWindow);
    return app;
  }

  /** For the apps that start from now on. */
  async startBus({ hasTray }: { hasTray: boolean }): Promise<SessionBus> {
    this.bus = new SessionBus(this.folder);
    await this.bus.start(hasTray);
    return this.bus;
  }

  /** Runs the command line on the app's data. */
  runnel(...args: string[]): string {
    return execFileSync(binaryPath("runnel"), args, { env: this.environment, encoding: "utf8", stdio: "pipe" });
  }

  /** Types a path into the system's file dialog, which is outside the webview. Only ASCII arrives reliably. */
  async answerFileDialog(title: string, file: string) {
    const find = () => {
      try {
        return this.xdotool("search", "--onlyvisible", "--name", title).split("\n")[0];
      } catch {
        return undefined;
      }
    };
    const dialog = await until(`the dialog "${title}"`, find);
    this.xdotool("windowfocus", "--sync", dialog, "key", "ctrl+l", "ctrl+a", "type", file);
    // GTK ignores Enter until it has looked the path up. One too many would press the button that opened the dialog.
    await this.page?.driver.executeScript(IGNORE_ENTER);
    await until("the file dialog to close", () => {
      if (find() === undefined) return true;
      this.xdotool("key", "Return");
    });
  }

  /** Drags a file onto the window from another program. `midway` runs while it is held over the window. */
  async dropFile(file: string, midway: () => Promise<unknown>) {
    const program = buildProgram("drag-source", "gtk+-3.0", this.folder);
    const source = spawn(program, [file], { env: this.environment, stdio: "ignore" });
    await until("the window to drag from", () => this.xdotool("search", "--onlyvisible", "--name", "Drag source"));
    const steps = [80, 150, 300, 400, 410].flatMap((at) => ["sleep", "0.1", "mousemove", `${at}`, `${at}`]);
    this.xdotool("mousemove", "50", "50", "mousedown", "1", ...steps);
    await midway();
    this.xdotool("mouseup", "1", "sleep", "0.5");
    source.kill();
  }

  /** That of the app and WebKit's helpers. */
  get processGroup(): number | undefined {
    return this.driverProcess?.pid;
  }

  /** The id of the app's window, or nothing while it is not on the display. */
  get shownWindow(): string {
    const search = ["search", "--onlyvisible", "--name", "Runnel"];
    return spawnSync("xdotool", search, { env: this.environment, encoding: "utf8" }).stdout.trim();
  }

  pressCloseButton() {
    execFileSync(buildProgram("close-window", "x11", this.folder), [this.shownWindow], { env: this.environment });
  }

  async closeWindow() {
    this.pressCloseButton();
    await until("the window to close", () => !this.shownWindow);
  }

  path(...names: string[]): string {
    const file = path.join(this.folder, ...names);
    mkdirSync(path.dirname(file), { recursive: true });
    return file;
  }

  async screenshot(file: string) {
    await this.page?.painted();
    photographDisplay(this.folder, file);
  }

  async close() {
    await this.kill();
    for (const app of this.undriven) app.kill("SIGKILL");
    this.bus?.stop();
    this.display?.server.kill();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The display's own pointer and keyboard, which also reach what is outside the webview. */
  xdotool(...args: string[]): string {
    return execFileSync("xdotool", args, { env: this.environment, encoding: "utf8", stdio: "pipe" }).trim();
  }

  private async kill() {
    const running = this.driverProcess;
    this.driverProcess = undefined;
    this.page = undefined;
    if (!running?.pid || running.exitCode !== null) return;
    const exited = once(running, "exit");
    process.kill(-running.pid, "SIGKILL");
    await exited;
  }
}
