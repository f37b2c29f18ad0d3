import { type ReactNode, useState } from "react";
import { asRefusal } from "../backend";
import { Button } from "../kit/Button";
import { Labelled } from "../kit/controls";
import { Dialog } from "../kit/Dialog";
import { Message, type Tone } from "../kit/layout";

export interface Editing<Entry> {
  entry: Entry;
  /** It rejects with the reason if the settings are refused. */
  save: (entry: Entry) => Promise<unknown>;
  onClose: () => void;
}

interface EntryDialogProps<Entry> extends Editing<Entry> {
  title: string;
  /** Tries the entry as it stands in the form, and says how that went. */
  test?: (entry: Entry) => Promise<string>;
  children: (entry: Entry, change: (changes: Partial<Entry>) => void) => ReactNode;
}

export function EntryDialog<Entry>({ title, entry: given, save, onClose, test, children }: EntryDialogProps<Entry>) {
  const [entry, setEntry] = useState(given);
  const [outcome, setOutcome] = useState<{ tone: Tone; text: string } | null>(null);
  const refuse = (thrown: unknown) => setOutcome({ tone: "error", text: asRefusal(thrown).message });
  const tryIt = () => {
    setOutcome({ tone: "quiet", text: "Trying…" });
    test?.(entry).then((text) => setOutcome({ tone: "success", text }), refuse);
  };
  return (
    <Dialog
      title={title}
      submit={{ label: "Save", action: () => save(entry).then(onClose, refuse) }}
      actions={
        test && (
          <Button disabled={outcome?.tone === "quiet"} onClick={tryIt}>
            Test
          </Button>
        )
      }
      onClose={onClose}
    >
      {children(entry, (changes) => setEntry((before) => ({ ...before, ...changes })))}
      {outcome && <Message tone={outcome.tone}>{outcome.text}</Message>}
    </Dialog>
  );
}

interface LineProps<Value> {
  label: string;
  help?: string;
  value: Value;
  onChange: (value: Value) => void;
}

export function Line({ label, help, value, onChange }: LineProps<string>) {
  return (
    <Labelled label={label} help={help}>
      {(id) => (
        <input
          id={id}
          className="input"
          spellCheck={false}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Labelled>
  );
}

/** Empty is null. What is no number is passed on as one that the backend refuses, never as "no limit". */
export function Amount({ value, onChange, ...rest }: LineProps<number | null>) {
  const [typed, setTyped] = useState(value === null ? "" : String(value));
  const change = (text: string) => {
    setTyped(text);
    onChange(text.trim() === "" ? null : Number.isFinite(Number(text)) ? Number(text) : -1);
  };
  return <Line {...rest} value={typed} onChange={change} />;
}
