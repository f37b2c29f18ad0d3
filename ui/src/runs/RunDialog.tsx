import { useState } from "react";
import { asRefusal, type InputField } from "../backend";
import { useEditor } from "../editor/state";
import { Labelled, Select, TextArea } from "../kit/controls";
import { Dialog } from "../kit/Dialog";
import { Callout } from "../kit/layout";
import { startRun } from "./launch";
import { useRun } from "./state";

export function RunDialog() {
  const fields = useRun((state) => state.asking);
  return fields && <InputsForm fields={fields} />;
}

function InputsForm({ fields }: { fields: InputField[] }) {
  const workflow = useEditor((state) => state.header.name);
  const [typed, setTyped] = useState(() => {
    const last = new Map(Object.entries(useRun.getState().typed));
    return Object.fromEntries(fields.map(({ name }) => [name, last.get(name) ?? ""]));
  });
  const [refusal, setRefusal] = useState<string | null>(null);
  const [starting, setStarting] = useState(false);
  const run = () => {
    if (starting) return;
    setStarting(true);
    startRun(typed).catch((thrown) => {
      setRefusal(asRefusal(thrown).message);
      setStarting(false);
    });
  };
  return (
    <Dialog
      title={`Run “${workflow}”`}
      onClose={() => useRun.setState({ asking: null })}
      submit={{ label: "Run", action: run }}
    >
      {fields.map((field) => (
        <Labelled
          key={field.name}
          label={`${field.name}${field.required ? " (required)" : ""}`}
          help={field.description}
        >
          {(id) => (
            <InputControl
              id={id}
              field={field}
              text={typed[field.name] ?? ""}
              onChange={(text) => setTyped({ ...typed, [field.name]: text })}
            />
          )}
        </Labelled>
      ))}
      {refusal && <Callout tone="error" message={refusal} />}
    </Dialog>
  );
}

interface InputControlProps {
  id: string;
  field: InputField;
  text: string;
  onChange: (text: string) => void;
}

function InputControl({ id, field: { name, kind, choices, fallback }, text, onChange }: InputControlProps) {
  const offered = kind === "boolean" ? ["true", "false"] : choices;
  if (offered.length > 0) {
    const leftOut = { value: "", label: fallback ? `Leave as ${fallback}` : "Not given" };
    const options = [leftOut, ...offered.filter(Boolean).map((value) => ({ value, label: value }))];
    return <Select id={id} name={name} value={text} options={options} onChange={onChange} />;
  }
  return (
    <TextArea
      id={id}
      name={name}
      className={`input ${kind === "json" ? "code" : ""}`}
      rows={kind === "json" ? 4 : 1}
      placeholder={fallback || (kind === "json" ? "JSON" : undefined)}
      value={text}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => {
        // Enter runs, as in a one-line field, but pasted text keeps its line breaks and Shift+Enter adds one.
        const wantsLine = event.shiftKey || (kind === "json" && !event.ctrlKey && !event.metaKey);
        if (event.key !== "Enter" || wantsLine || event.nativeEvent.isComposing) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}
