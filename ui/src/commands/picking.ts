import { create } from "zustand";
import { matches } from "../kit/format";

export interface Choice {
  id: string;
  title: string;
  detail?: string;
  icon: string;
  color?: string;
  keys?: string;
  /** More that a search may find it by. */
  words?: string[];
  run: () => unknown;
}

export interface Question {
  prompt: string;
  /** What to say when nothing matches. */
  none: string;
  choices: Choice[];
}

export const usePicker = create<{ question: Question | null }>(() => ({ question: null }));

/** Lets the user search the choices and take one. */
export function pick(question: Question) {
  usePicker.setState({ question });
}

/** Those that match, by their titles before all else, and otherwise in the order given. */
export function ranked<Found extends Pick<Choice, "title" | "detail" | "words">>(
  choices: Found[],
  query: string,
): Found[] {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return choices;
  const rank = ({ title }: Found) => {
    const own = title.toLowerCase();
    return [own === wanted, own.startsWith(wanted), own.includes(wanted), matches(wanted, own), true].indexOf(true);
  };
  const found = choices.filter(({ title, detail = "", words = [] }) => matches(wanted, title, detail, ...words));
  return found.toSorted((a, b) => rank(a) - rank(b));
}
