import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, vi } from "vitest";
import { buildDebianPackage } from "../../scripts/lib/debian.js";
import { binaryPath, isOnPath } from "../../scripts/lib/shell.js";
import { run, runEnded, shownValue } from "./support/editor";
import { test } from "./support/fixtures";

test.runIf(isOnPath("dpkg-shlibdeps"))(
  "the Debian package claims a workflow's file, and its app and its command both run it",
  async ({ desktop, onTestFinished }) => {
    const deb = buildDebianPackage(path.dirname(binaryPath("runnel")), desktop.folder, "none");
    const installed = (name: string) => path.join(desktop.folder, "root/usr", name);
    const env = { ...process.env, RUNNEL_HOME: desktop.path("home"), XDG_DATA_HOME: installed("share") };
    const ask = (program: string, ...args: string[]) =>
      execFileSync(program, args, { cwd: desktop.folder, env, encoding: "utf8", stdio: "pipe" });
    ask("dpkg-deb", "--extract", deb, "root");
    expect(ask("dpkg-deb", "--field", deb, "Depends")).toContain("libwebkit2gtk-4.1");
    expect(readFileSync(installed("share/bash-completion/completions/runnel"), "utf8")).toContain("--answers");

    const example = installed("share/runnel/examples/hello.flow.json");
    const entry = (key: string) =>
      readFileSync(installed("share/applications/runnel.desktop"), "utf8").match(`\n${key}=(.*)`)?.[1] ?? "";
    ask("update-mime-database", installed("share/mime"));
    const [, type] = /content-type: (\S+)/.exec(ask("gio", "info", "-a", "standard::content-type", example)) ?? [];
    expect(entry("MimeType").split(";")).toContain(type);
    expect(existsSync(installed(`share/icons/hicolor/scalable/apps/${entry("Icon")}.svg`))).toBe(true);

    expect(ask(installed("bin/runnel"), "run", example, "--input", "name=Ada")).toContain("Ada");
    vi.stubEnv("RUNNEL_DESKTOP", installed(`bin/${entry("Exec").replace(" %f", "")}`));
    onTestFinished(() => void vi.unstubAllEnvs());
    const page = await desktop.launch(example);
    await run(page, { name: "Grace" });
    expect(await page.text(`${runEnded("completed")} ${shownValue("output", "greeting")}`)).toContain("Grace");
  },
);
