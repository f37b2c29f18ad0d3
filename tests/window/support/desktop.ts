import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Builder } from "selenium-webdriver";
import { binaryPath } from "../../../scripts/lib/shell.js";
import { freePort, photographDisplay, startDisplay } from "./display";
import { Page } from "./page";
import { until } from "./wait";

/** The real app on a display and with a data folder of its own. */
export class Desktop {
  /** For the files that a test makes. */
  readonly folder = realpathSync(mkdtempSync(path.join(tmpdir(), "runnel-window-")));
  private display?: { name: string; server: ChildProcess };
  private driverProcess?: ChildProcess;
  private page?: Page;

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
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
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
    const binary = process.env.RUNNEL_DESKTOP ?? binaryPath("runnel-desktop");
    const driver = await new Builder()
      .usingServer(server)
      .withCapabilities({ browserName: "wry", "webkitgtk:browserOptions": { binary, args } })
      .build();
    this.page = new Page(driver);
    await this.page.find(".top-bar");
    return this.page;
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
    // GTK ignores Enter until it has looked the path up.
    await until("the file dialog to close", () => {
      if (find() === undefined) return true;
      this.xdotool("key", "Return");
    });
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
