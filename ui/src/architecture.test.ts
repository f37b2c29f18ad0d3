import { expect, test } from "vitest";

const sources = import.meta.glob<string>(["./**/*.{ts,tsx}", "!./**/*.test.ts"], {
  query: "?raw",
  import: "default",
  eager: true,
});

function filesWith(pattern: RegExp): string[] {
  return Object.keys(sources).filter((file) => pattern.test(sources[file]));
}

test("only the backend folder imports Tauri", () => {
  expect(filesWith(/from "@tauri-apps/)).toEqual(["./backend/bindings.ts", "./backend/index.ts"]);
});

test("no text is turned into HTML", () => {
  expect(filesWith(/innerHTML|insertAdjacentHTML|rehype-raw/i)).toEqual([]);
});
