import path from "node:path";
import { prepareApp } from "./setup.js";
import { binaryPath, root, run } from "./shell.js";
import { needs } from "./system-packages.js";

/** Builds the app, unless RUNNEL_DESKTOP names a build, and imports TypeScript that drives its window. */
export async function importWindowScript(file, profile) {
  if (!process.env.RUNNEL_DESKTOP) {
    prepareApp(needs.windowTests);
    run("cargo", ["build", "--locked", "--workspace", ...(profile === "release" ? ["--release"] : [])]);
    process.env.RUNNEL_DESKTOP = binaryPath("runnel-desktop", profile);
  }
  // Vite may only now have been installed.
  const { runnerImport } = await import("vite");
  return (await runnerImport(path.join(root, file))).module;
}
