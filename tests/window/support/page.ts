import { Button, Key, type WebDriver, type WebElement } from "selenium-webdriver";
import { until } from "./wait";

export interface Point {
  x: number;
  y: number;
}

/** A CSS selector, or one together with the text that the element shows or is labelled with. */
export type Target = string | { css: string; text: string };

export const button = (text: string, within = ""): Target => ({ css: `${within} button`, text });
export const labelled = (text: string, within = ""): Target => ({
  css: `${within} :is(input, textarea, select, [role=switch], [role=textbox])`,
  text,
});
export const menuItem = (text: string): Target => ({ css: "[role=menuitem]", text });
export const DIALOG = "[role=dialog]";

// Runs in the page.
const FIND_ALL = `
  const { css, text } = typeof arguments[0] === "string" ? { css: arguments[0] } : arguments[0];
  const names = (element) => [element.ariaLabel, element.labels?.[0]?.textContent, element.textContent];
  const found = [...document.querySelectorAll(css)].filter(
    (element) => text === undefined || names(element).some((name) => name?.trim() === text),
  );`;

/** What is in the window, by what a user can see and do. Every method waits for what it needs. */
export class Page {
  constructor(readonly driver: WebDriver) {}

  /** Evaluates `expression` in the page, where `found` is the target's elements. It does not wait. */
  read<Value>(target: Target, expression: string): Promise<Value> {
    return this.driver.executeScript(`${FIND_ALL} return ${expression};`, target);
  }

  find(target: Target): Promise<WebElement> {
    return until(JSON.stringify(target), () => this.read(target, "found[0]"));
  }

  gone(target: Target) {
    return until(`${JSON.stringify(target)} to go`, async () => (await this.count(target)) === 0);
  }

  count(target: Target): Promise<number> {
    return this.read(target, "found.length");
  }

  texts(target: Target): Promise<string[]> {
    return this.read(target, "found.map((element) => element.textContent)");
  }

  async text(target: Target): Promise<string> {
    await this.find(target);
    return (await this.texts(target))[0];
  }

  /** The middle of the target, once it has stopped moving and nothing covers it. */
  async pointOf(target: Target): Promise<Point> {
    let last = "";
    return until(`${JSON.stringify(target)} to be in reach`, async () => {
      // Counted in frames, as the app's own deferred work is, so that a slow machine changes nothing.
      if (last) await this.painted();
      const point = await this.read<Point | null>(
        target,
        `found.slice(0, 1).map((element) => {
          if (!element.closest(".canvas")) element.scrollIntoView({ block: "nearest" });
          const box = element.getBoundingClientRect();
          const [x, y] = [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
          return element.contains(document.elementFromPoint(x, y)) && !element.disabled ? { x, y } : null;
        })[0]`,
      );
      const isStill = JSON.stringify(point) === last;
      last = JSON.stringify(point);
      return isStill ? point : null;
    });
  }

  click(target: Target | Point) {
    return this.clickWith([Button.LEFT], target);
  }

  doubleClick(target: Target | Point) {
    return this.clickWith([Button.LEFT, Button.LEFT], target);
  }

  rightClick(target: Target | Point) {
    return this.clickWith([Button.RIGHT], target);
  }

  /** Does something with a key held down. */
  async holding(key: string, action: () => Promise<unknown>) {
    await this.driver.actions().keyDown(key).perform();
    await action();
    await this.driver.actions().keyUp(key).perform();
  }

  /** Types wherever the focus is. */
  async write(text: string) {
    await (await this.driver.switchTo().activeElement()).sendKeys(text);
  }

  /** `midway` runs with the button still down, halfway there. */
  async drag(from: Target | Point, to: Target | Point, midway?: () => Promise<unknown>) {
    const [start, end] = [await this.placeOf(from), await this.placeOf(to)];
    const at = (share: number) => ({
      x: Math.round(start.x + (end.x - start.x) * share),
      y: Math.round(start.y + (end.y - start.y) * share),
      duration: 0,
    });
    await this.driver.actions().move(start).press().move(at(0.2)).move(at(0.5)).perform();
    await midway?.();
    await this.driver.actions().move(at(0.9)).move(end).release().perform();
  }

  /** Replaces what a field holds. */
  async type(target: Target, text: string) {
    await this.click(target);
    await until("the field to have the focus", () => this.read(target, "found[0] === document.activeElement"));
    await this.press(Key.CONTROL, "a");
    await (await this.find(target)).sendKeys(text === "" ? Key.BACK_SPACE : text);
  }

  async choose(select: Target, label: string) {
    const option = `[...found[0].options].find((option) => option.textContent === ${JSON.stringify(label)})`;
    await (await until(`the option ${label}`, () => this.read<WebElement>(select, option))).click();
  }

  /** Holds the keys down in order, and lets them go. */
  async press(...keys: string[]) {
    const actions = this.driver.actions();
    for (const key of keys) actions.keyDown(key);
    for (const key of keys.toReversed()) actions.keyUp(key);
    await actions.perform();
  }

  /** Waits until what the page holds now has been drawn. */
  painted() {
    const afterFrames = "const wait = (left) => (left ? requestAnimationFrame(() => wait(left - 1)) : arguments[0]())";
    return this.driver.executeAsyncScript(`${afterFrames}; document.fonts.ready.then(() => wait(4));`);
  }

  private async clickWith(buttons: Button[], target: Target | Point) {
    const actions = this.driver.actions().move(await this.placeOf(target));
    for (const each of buttons) actions.press(each).release(each);
    await actions.perform();
  }

  private async placeOf(target: Target | Point) {
    return { ...(typeof target !== "string" && "x" in target ? target : await this.pointOf(target)), duration: 0 };
  }
}
