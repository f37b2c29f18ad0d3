import type { LaneDraft, LaneRule } from "../backend";
import { Button, IconButton } from "../kit/Button";
import { Labelled, SwitchRow, TextArea } from "../kit/controls";
import { Dot, hue } from "../kit/Icon";
import { Section } from "../kit/layout";
import { Menu, MenuItem } from "../kit/Menu";
import { idAfterRenaming, TextRow } from "./parts";

// Those of tokens.css, which have a light and a dark value.
const HUES = "slate red orange amber lime emerald teal cyan blue indigo purple fuchsia pink".split(" ");

interface LaneFormProps {
  draft: LaneDraft;
  /** Not known until the lane is stored. */
  alwaysEnters: string[] | undefined;
  lanes: LaneDraft[];
  onChange: (changes: Partial<LaneDraft>) => void;
}

export function LaneForm({ draft, alwaysEnters, lanes, onChange }: LaneFormProps) {
  // The rules name the lane, so they follow its id.
  const withId = (id: string) => {
    const renamed = (end: string) => (end === draft.id ? id : end);
    return { id, rules: draft.rules.map(({ from, to }) => ({ from: renamed(from), to: renamed(to) })) };
  };
  const others = lanes.filter((lane) => lane.id !== draft.id);
  const rules = { draft, others, onChange };
  return (
    <div className="lane-form">
      <div>
        <Section>
          <div className="columns">
            <TextRow
              label="Name"
              value={draft.name}
              onChange={(name) => onChange({ name, ...withId(idAfterRenaming(draft, draft.name, name)) })}
            />
            <TextRow label="Id" code value={draft.id} disabled={!draft.isNew} onChange={(id) => onChange(withId(id))} />
          </div>
          <TextRow
            label="Description"
            value={draft.description}
            onChange={(description) => onChange({ description })}
          />
          <fieldset>
            <legend className="field-label">Colour</legend>
            <div className="row wrap">
              {HUES.map((name) => {
                const color = `var(--fd-node-${name})`;
                return (
                  <button
                    key={name}
                    type="button"
                    className="swatch"
                    style={hue(color)}
                    aria-label={name}
                    aria-pressed={color === draft.color}
                    onClick={() => onChange({ color })}
                  />
                );
              })}
            </div>
          </fieldset>
          <SwitchRow
            label="Offer it for new ports"
            checked={draft.enabled}
            onCheckedChange={(enabled) => onChange({ enabled })}
          />
        </Section>
        <Section title="Shape">
          <Labelled
            label="JSON Schema"
            help="It describes the value to whoever wires it; no value is checked against it. Leave it empty for a plain lane."
          >
            {(id) => (
              <TextArea
                id={id}
                className="input code"
                rows={6}
                value={draft.schema}
                onChange={(event) => onChange({ schema: event.target.value })}
              />
            )}
          </Labelled>
        </Section>
      </div>
      <div>
        <Section title="Always fits into">
          <div className="row wrap" data-always-enters>
            {others
              .filter(({ id }) => alwaysEnters?.includes(id))
              .map((lane) => (
                <Chip key={lane.id} lane={lane} />
              ))}
          </div>
          <p className="hint">
            {alwaysEnters
              ? "Every lane also fits into itself. Rules can be added, never taken away."
              : "This is listed once the lane is saved."}
          </p>
        </Section>
        <Rules title="Also fits into" own="from" {...rules} />
        <Rules title="Also takes" own="to" {...rules} />
      </div>
    </div>
  );
}

function Chip({ lane, onRemove }: { lane: LaneDraft; onRemove?: () => void }) {
  return (
    <span className="chip row">
      <Dot color={lane.color} />
      {lane.name}
      {onRemove && <IconButton small icon="close" label={`Remove the rule for ${lane.name}`} onClick={onRemove} />}
    </span>
  );
}

interface RulesProps {
  title: string;
  /** The end of each rule at which this lane is. */
  own: keyof LaneRule;
  draft: LaneDraft;
  others: LaneDraft[];
  onChange: (changes: Partial<LaneDraft>) => void;
}

function Rules({ title, own, draft, others, onChange }: RulesProps) {
  const ruleWith = ({ id }: LaneDraft) => (own === "from" ? { from: draft.id, to: id } : { from: id, to: draft.id });
  const isWith = (lane: LaneDraft) => (rule: LaneRule) =>
    rule.from === ruleWith(lane).from && rule.to === ruleWith(lane).to;
  const ruled = others.filter((lane) => draft.rules.some(isWith(lane)));
  const add = (
    <Menu
      trigger={
        <Button small icon="plus">
          Add a rule
        </Button>
      }
    >
      {others
        .filter((lane) => lane.enabled && !ruled.includes(lane))
        .map((lane) => (
          <MenuItem key={lane.id} onSelect={() => onChange({ rules: [...draft.rules, ruleWith(lane)] })}>
            <Dot color={lane.color} />
            {lane.name}
          </MenuItem>
        ))}
    </Menu>
  );
  return (
    <Section title={title} action={add}>
      <div className="row wrap">
        {ruled.length === 0 && <span className="hint">No rule of yours.</span>}
        {ruled.map((lane) => (
          <Chip
            key={lane.id}
            lane={lane}
            onRemove={() => onChange({ rules: draft.rules.filter((rule) => !isWith(lane)(rule)) })}
          />
        ))}
      </div>
    </Section>
  );
}
