import { Switch as RadixSwitch, Tabs as RadixTabs } from "radix-ui";
import { type ComponentProps, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Icon } from "./Icon";
import { Help } from "./layout";

export interface Option {
  value: string;
  label: string;
}

interface SelectProps extends Omit<ComponentProps<"select">, "onChange"> {
  value: string;
  options: Option[];
  onChange: (value: string) => void;
}

export function Select({ value, options, onChange, ...rest }: SelectProps) {
  // A stored value that is not on offer is still shown, or the form would claim another.
  const shown = options.some((option) => option.value === value) ? options : [{ value, label: value }, ...options];
  return (
    <span className="adorned">
      <select className="input" value={value} onChange={(event) => onChange(event.target.value)} {...rest}>
        {shown.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <Icon name="chevron-down" />
    </span>
  );
}

export function Switch(props: ComponentProps<typeof RadixSwitch.Root>) {
  return (
    <RadixSwitch.Root className="switch" {...props}>
      <RadixSwitch.Thumb />
    </RadixSwitch.Root>
  );
}

export function SwitchRow({ label, ...rest }: ComponentProps<typeof Switch> & { label: string }) {
  const id = useId();
  return (
    <div className="row">
      <label className="field-label" htmlFor={id}>
        {label}
      </label>
      <Switch id={id} {...rest} />
    </div>
  );
}

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}) {
  return (
    <span className="adorned">
      <Icon name="magnify" />
      <input
        className="input"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && onChange("")}
      />
    </span>
  );
}

interface TabsProps<Id extends string> {
  tabs: { id: Id; label: ReactNode }[];
  current: Id | null;
  onPick: (id: Id) => void;
}

export function Tabs<Id extends string>({ tabs, current, onPick }: TabsProps<Id>) {
  return (
    <RadixTabs.Root value={current ?? ""} activationMode="manual">
      <RadixTabs.List className="tabs">
        {tabs.map(({ id, label }) => (
          <RadixTabs.Trigger key={id} value={id} aria-controls={undefined} onClick={() => onPick(id)}>
            {label}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
    </RadixTabs.Root>
  );
}

/** A label above its control, with help below. */
export function Labelled({
  label,
  help,
  children,
}: {
  label: string;
  help?: string;
  children: (id: string) => ReactNode;
}) {
  const id = useId();
  return (
    <div className="field">
      <label className="field-label" htmlFor={id}>
        {label}
      </label>
      {children(id)}
      <Help text={help ?? ""} />
    </div>
  );
}

/** As tall as its text, and never less than its `rows`. */
export function TextArea(props: ComponentProps<"textarea">) {
  const element = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const area = element.current;
    if (!area) return;
    // Its parent keeps its height meanwhile, or a panel scrolled to its end would jump.
    area.parentElement?.style.setProperty("min-height", `${area.parentElement.offsetHeight}px`);
    area.style.height = "auto";
    area.style.height = `${area.scrollHeight + area.offsetHeight - area.clientHeight}px`;
    area.parentElement?.style.removeProperty("min-height");
  });
  return <textarea ref={element} rows={1} spellCheck={false} {...props} />;
}
