import { useState } from "react";
import { useLoaded } from "../app/useLoaded";
import { backend } from "../backend";
import type { WidgetProps } from "../editor/forms/widgets";
import { Button } from "../kit/Button";
import { Select } from "../kit/controls";
import { SecretDialog } from "./SecretDialog";

export const referenceTo = (name: string) => `\${{ secrets.${name} }}`;

/** For a setting that is a secret and nothing else. Choosing one grants it. */
export function SecretWidget({ field, id, onChange }: WidgetProps) {
  const { value: list, reload } = useLoaded(backend.listSecrets);
  const [isAdding, setIsAdding] = useState(false);
  const options = (list?.secrets ?? []).map(({ name, source }) => ({
    value: referenceTo(name),
    label: source === "missing" ? `${name} (not set)` : name,
  }));
  const choose = (name: string) => {
    setIsAdding(false);
    onChange(referenceTo(name));
    reload();
  };
  return (
    <div className="row">
      <span className="grow">
        <Select id={id} value={field.text} options={[{ value: "", label: "None" }, ...options]} onChange={onChange} />
      </span>
      <Button onClick={() => setIsAdding(true)}>New secret</Button>
      {isAdding && <SecretDialog name="" onStored={choose} onClose={() => setIsAdding(false)} />}
    </div>
  );
}
