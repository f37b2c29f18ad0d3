import { useState } from "react";
import { asRefusal, backend, type ScopeEntry } from "../backend";
import { copyText } from "../kit/clipboard";
import { Labelled, SwitchRow } from "../kit/controls";
import { Dialog } from "../kit/Dialog";
import { Message } from "../kit/layout";

interface TokenDialogProps {
  scopes: ScopeEntry[];
  onMade: () => void;
  onClose: () => void;
}

export function TokenDialog({ scopes, onMade, onClose }: TokenDialogProps) {
  const [name, setName] = useState("");
  const [actsApart, setActsApart] = useState(false);
  const [changed, setChanged] = useState<Record<string, boolean>>({});
  const [refusal, setRefusal] = useState<string | null>(null);
  const [token, setToken] = useState<string | null>(null);
  const isChosen = (scope: ScopeEntry) => changed[scope.id] ?? (actsApart ? scope.isUsualApart : scope.isUsual);
  const make = () => {
    const chosen = scopes.filter(isChosen).map((scope) => scope.id);
    // No scopes would stand for the usual ones.
    if (chosen.length === 0) return setRefusal("Choose at least one thing that it may do.");
    backend.addToken({ name, scopes: chosen, actsApart }).then(
      (made) => {
        setToken(made);
        onMade();
      },
      (thrown) => setRefusal(asRefusal(thrown).message),
    );
  };
  if (token) {
    return (
      <Dialog
        title={`The token ${name.trim()}`}
        description="Copy it now. Runnel keeps only its hash, and cannot show it again."
        submit={{ label: "Copy and close", action: () => copyText(Promise.resolve(token)).then(onClose) }}
        closeLabel="Close"
        onClose={onClose}
      >
        <code className="selectable api-token">{token}</code>
      </Dialog>
    );
  }
  return (
    <Dialog wide title="New token" submit={{ label: "Make the token", action: make }} onClose={onClose}>
      {refusal && <Message tone="error">{refusal}</Message>}
      <Labelled label="Name">
        {(id) => <input id={id} className="input" value={name} onChange={(event) => setName(event.target.value)} />}
      </Labelled>
      <SwitchRow
        label="It acts apart, with runs, sessions and questions of its own"
        checked={actsApart}
        onCheckedChange={setActsApart}
      />
      <fieldset className="api-scopes">
        <legend className="field-label">It may</legend>
        {scopes.map((scope) => (
          <label key={scope.id} title={scope.id}>
            <input
              type="checkbox"
              checked={isChosen(scope)}
              onChange={(event) => setChanged({ ...changed, [scope.id]: event.target.checked })}
            />
            {scope.meaning}
          </label>
        ))}
      </fieldset>
    </Dialog>
  );
}
