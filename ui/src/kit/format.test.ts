import { expect, test } from "vitest";
import { duration, matches } from "./format";

test("a duration never rounds up into the next unit's range", () => {
  const shown = [0.2, 999.4, 999.6, 59_960, 3_599_800].map(duration);
  expect(shown).toEqual(["<1 ms", "999 ms", "1.0 s", "1 min 0 s", "1 h 0 min"]);
});

test("a search finds its words in any order and case", () => {
  expect(matches("request HTTP", "HTTP Request", "Calls a web address")).toBe(true);
  expect(matches("http mail", "HTTP Request", "Calls a web address")).toBe(false);
});
