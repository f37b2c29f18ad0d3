import type { Spent } from "../backend";

export function tokens({ inputTokens, outputTokens, isEstimate }: Spent): string {
  const [sent, received] = [inputTokens, outputTokens].map((amount) => (amount ?? 0).toLocaleString("en"));
  return `${isEstimate ? "about " : ""}${sent} + ${received}`;
}

export function cost({ cost }: Spent): string {
  return cost === null ? "no price" : cost.toLocaleString("en", { minimumFractionDigits: 4, maximumFractionDigits: 6 });
}
