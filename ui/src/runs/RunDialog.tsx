import { useState } from "react";
import { asRefusal, type InputField } from "../backend";
import { useEditor } from "../editor/state";
import { Dialog } from "../kit/Dialog";
import { Callout } from "../kit/layout";
import { InputFields } from "./InputFields";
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
      <InputFields
        fields={fields.map((field) => ({ ...field, title: field.name }))}
        typed={typed}
        onChange={setTyped}
      />
      {refusal && <Callout tone="error" message={refusal} />}
    </Dialog>
  );
}
