import { setTimeout } from "node:timers/promises";

const PATIENCE_MS = Number(process.env.RUNNEL_TEST_PATIENCE_MS ?? 90_000);

/** Asks until the answer is truthy. An error counts as "not yet", and is reported if time runs out. */
export async function until<Answer>(what: string, ask: () => Promise<Answer> | Answer): Promise<NonNullable<Answer>> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    let cause: unknown;
    try {
      const answer = await ask();
      if (answer) return answer;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`, { cause });
    await setTimeout(40);
  }
}
