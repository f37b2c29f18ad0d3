import { create } from "zustand";
import { Button, IconButton } from "./Button";
import { Icon } from "./Icon";
import { type Tone, toneIcons } from "./layout";

interface Toast {
  tone: Tone;
  text: string;
  action?: { label: string; run: () => void };
}

const useToast = create<{ shown: Toast | null }>(() => ({ shown: null }));

function dismiss(toast: Toast) {
  if (useToast.getState().shown === toast) useToast.setState({ shown: null });
}

/** A passing notice. A new one takes the place of the last. */
export function toast(tone: Tone, text: string, action?: Toast["action"]) {
  const shown = { tone, text, action };
  useToast.setState({ shown });
  setTimeout(() => dismiss(shown), action || tone === "error" ? 10_000 : 4000);
}

export function Toasts() {
  const shown = useToast((state) => state.shown);
  return (
    <div className="toasts stack" role="status">
      {shown && (
        <div className="toast row" data-tone={shown.tone}>
          <Icon name={toneIcons[shown.tone]} className="toned" />
          <span className="grow">{shown.text}</span>
          {shown.action && (
            <Button
              small
              onClick={() => {
                dismiss(shown);
                shown.action?.run();
              }}
            >
              {shown.action.label}
            </Button>
          )}
          <IconButton small icon="close" label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      )}
    </div>
  );
}
