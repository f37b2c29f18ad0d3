import { Dialog } from "../kit/Dialog";
import { commands, keysLabel, menus, spelled } from "./commands";

const onCanvas = [
  ["Go to the next node", "Arrows"],
  ["Select that one too", spelled("mod+arrows")],
  ["Move the selection", spelled("shift+arrows")],
  ["Select several", spelled("shift+drag")],
  ["Select one more", spelled("mod+click")],
];

export function ShortcutList({ onClose }: { onClose: () => void }) {
  const groups = Object.entries(menus).map(([menu, ids]) => ({
    menu,
    rows: ids.flat().flatMap((id) => (commands[id].keys ? [[commands[id].title.replace("…", ""), keysLabel(id)]] : [])),
  }));
  return (
    <Dialog
      wide
      title="Keyboard shortcuts"
      description="Whatever has no key of its own is in the command palette."
      onClose={onClose}
    >
      <div className="shortcuts">
        {[...groups, { menu: "On the canvas", rows: onCanvas }].map(({ menu, rows }) => (
          <section key={menu} aria-label={menu}>
            <h3 className="eyebrow">{menu}</h3>
            {rows.map(([title, keys]) => (
              <p key={title} className="row">
                <span className="grow truncate">{title}</span>
                <kbd>{keys}</kbd>
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
