import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "ui", include: ["ui/src/**/*.test.ts"] } },
      { test: { name: "manual", include: ["tests/manual.test.ts"] } },
      {
        test: {
          name: "window",
          include: ["tests/window/*.test.ts"],
          // Each file runs a window of its own, and two at once starve a small machine.
          fileParallelism: false,
          testTimeout: 300_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 60_000, interval: 50 } },
        },
      },
    ],
  },
});
