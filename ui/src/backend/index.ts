// The one door to Rust: no other folder imports Tauri.
import { Channel } from "@tauri-apps/api/core";
import { open, save } from "@tauri-apps/plugin-dialog";
import type { FileKind, Refusal } from "./bindings";

export type * from "./bindings";
export { commands as backend } from "./bindings";

export function channel<Message>(onMessage: (message: Message) => void): Channel<Message> {
  return new Channel(onMessage);
}

/** Commands reject with a `Refusal`. Anything else that was thrown is dressed as one. */
export function asRefusal(thrown: unknown): Refusal {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown) {
    return { code: String(thrown.code), message: String(thrown.message) };
  }
  return { code: "UNEXPECTED", message: thrown instanceof Error ? thrown.message : String(thrown) };
}

export function chooseFileToOpen(): Promise<string | null> {
  // No filter: Rust tells a workflow by its content, and says why if it is not one.
  return open({ title: "Open a workflow" });
}

export function chooseFileToWrite(title: string, kind: FileKind): Promise<string | null> {
  return save({ title, defaultPath: kind.suggestedName });
}
