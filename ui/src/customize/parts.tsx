// What the node type screen and the lane screen have in common.
import { type ReactNode, useState } from "react";
import type { Provenance } from "../backend";
import { Button } from "../kit/Button";
import { Labelled, SearchBox } from "../kit/controls";
import { Dialog } from "../kit/Dialog";
import { matches } from "../kit/format";
import { Pill } from "../kit/layout";
import { NEW } from "./drafts";
import "./customize.css";

export interface Listed {
  id: string;
  name: string;
  mark: ReactNode;
  provenance: Provenance;
  enabled: boolean;
}

interface ItemListProps {
  noun: string;
  items: Listed[];
  open: string | null;
  unsaved: ReadonlyMap<string, unknown>;
  onOpen: (id: string) => void;
  onNew: () => void;
}

export function ItemList({ noun, items, open, unsaved, onOpen, onNew }: ItemListProps) {
  const [query, setQuery] = useState("");
  const beingMade: Listed = { id: NEW, name: `New ${noun}`, mark: null, provenance: "own", enabled: true };
  const found = [...(unsaved.has(NEW) ? [beingMade] : []), ...items.filter(({ id, name }) => matches(query, id, name))];
  const group = (title: string, members: Listed[]) =>
    members.length > 0 && (
      <section aria-label={title}>
        <h2 className="eyebrow">{title}</h2>
        {members.map(({ id, name, mark, provenance, enabled }) => (
          <button
            key={id}
            type="button"
            className="palette-item row"
            aria-current={id === open}
            data-item={id}
            onClick={() => onOpen(id)}
          >
            {mark}
            <span className="grow truncate">{name}</span>
            {unsaved.has(id) && <Pill tone="warning">Unsaved</Pill>}
            {!unsaved.has(id) && provenance === "changed" && <Pill tone="accent">Changed</Pill>}
            {!enabled && <Pill tone="quiet">Off</Pill>}
          </button>
        ))}
      </section>
    );
  return (
    <aside className="palette item-list">
      <div className="stack tight">
        <Button icon="plus" onClick={onNew}>
          New {noun}
        </Button>
        <SearchBox label={`Search ${noun}s`} value={query} onChange={setQuery} />
      </div>
      <div className="scroll">
        {group(
          "Yours",
          found.filter((item) => item.provenance === "own"),
        )}
        {group(
          "Built in",
          found.filter((item) => item.provenance !== "own"),
        )}
      </div>
    </aside>
  );
}

interface FormBarProps {
  title: string;
  /** Null for an item that is not stored yet. */
  provenance: Provenance | null;
  unsaved: boolean;
  /** What follows if the user's record of it is removed. */
  consequence: string;
  onSave: () => void;
  onDiscard: () => void;
  onRemove: () => void;
}

export function FormBar({ title, provenance, unsaved, consequence, onSave, onDiscard, onRemove }: FormBarProps) {
  const [asking, setAsking] = useState(false);
  const verb = provenance === "own" ? "Delete" : "Reset";
  const remove = () => {
    setAsking(false);
    onRemove();
  };
  return (
    <header className="form-bar row">
      <h1 className="workflow-name truncate">{title}</h1>
      <span className="grow" />
      {(provenance === "own" || provenance === "changed") && (
        <Button look="ghost" onClick={() => setAsking(true)}>
          {verb}…
        </Button>
      )}
      <Button disabled={!unsaved} onClick={onDiscard}>
        Discard
      </Button>
      <Button look="primary" disabled={!unsaved} onClick={onSave}>
        Save
      </Button>
      {asking && (
        <Dialog
          title={`${verb} “${title}”?`}
          description={consequence}
          onClose={() => setAsking(false)}
          submit={{ label: verb, action: remove }}
        />
      )}
    </header>
  );
}

interface TextRowProps {
  label: string;
  help?: string;
  value: string;
  code?: boolean;
  disabled?: boolean;
  onChange: (text: string) => void;
}

export function TextRow({ label, help, code, onChange, ...rest }: TextRowProps) {
  return (
    <Labelled label={label} help={help}>
      {(id) => (
        <input
          id={id}
          className={`input ${code ? "code" : ""}`}
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
          {...rest}
        />
      )}
    </Labelled>
  );
}

/** A new item's id follows its name until the user types one of their own. */
export function idAfterRenaming({ id, isNew }: { id: string; isNew: boolean }, oldName: string, name: string): string {
  const slug = (text: string) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("_");
  return isNew && id === slug(oldName) ? slug(name) : id;
}
