// The one door to Rust: no other folder imports Tauri.
import { Channel } from "@tauri-apps/api/core";
import { open, save } from "@tauri-apps/plugin-dialog";
import { commands, type FileKind, type Refusal } from "./bindings";

export type * from "./bindings";

/** An answer that is too large for one message names a parcel, which is fetched in parts. */
async function unpacked(answer: unknown): Promise<unknown> {
  if (typeof answer !== "object" || answer === null || !("$parcel" in answer)) return answer;
  const next = () => commands.nextPart(Number(answer.$parcel));
  let json = "";
  for (let part = await next(); part !== null; part = await next()) json += part;
  return JSON.parse(json);
}

type Command = (...parameters: never[]) => Promise<unknown>;

export const backend = Object.fromEntries(
  Object.entries<Command>(commands).map(([name, call]): [string, Command] => [
    name,
    (...parameters) => call(...parameters).then(unpacked),
  ]),
) as typeof commands;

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

export function chooseFileToWrite(title: string, kind: Pick<FileKind, "suggestedName">): Promise<string | null> {
  return save({ title, defaultPath: kind.suggestedName });
}

export type PathKind = "file" | "new_file" | "folder";

export function choosePath(kind: PathKind, title: string, current: string): Promise<string | null> {
  const options = { title, defaultPath: current || undefined };
  return kind === "new_file" ? save(options) : open({ ...options, directory: kind === "folder" });
}
