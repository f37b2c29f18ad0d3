import type { Page } from "../../window/support/page";

export const REPEATS = 3;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Runs the body of an async function in the page. */
export function inPage<Result>(page: Page, body: string, ...parameters: unknown[]): Promise<Result> {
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

/** Fits the workflow, and then zooms about its middle as the wheel does. */
export const ZOOM = `
  const [wanted] = parameters;
  $("[aria-label='Fit to the window']").click();
  for (let wait = 0; wait < 6; wait++) await frame();
  const box = $(".canvas").getBoundingClientRect();
  const now = new DOMMatrix($(".react-flow__viewport").style.transform).a;
  const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const wheel = { ...at, deltaY: -Math.log2(wanted / now) / 0.002, view: window, bubbles: true, cancelable: true };
  $(".react-flow__pane").dispatchEvent(new WheelEvent("wheel", wheel));`;
