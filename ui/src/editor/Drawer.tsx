import { drawerTabs } from "../app/extensions";
import { IconButton } from "../kit/Button";
import { Tabs } from "../kit/controls";
import { count } from "../kit/format";
import { Icon } from "../kit/Icon";
import { Empty, Pill } from "../kit/layout";
import { RunList } from "../runs/RunList";
import { ProblemList } from "./Problems";
import { useEditor } from "./state";
import { useShownTabs } from "./useShownTabs";

export function Drawer() {
  const drawer = useEditor((state) => state.drawer);
  const problems = useEditor((state) => state.problems);
  const tabs = useShownTabs(drawerTabs);
  const errors = problems.filter((problem) => problem.isError).length;
  const warnings = problems.length - errors;
  const problemsLabel = (
    <>
      {problems.length === 0 && <Icon name="check-circle-outline" size={15} />}
      {problems.length === 0 ? "No problems" : "Problems"}
      {errors > 0 && <Pill tone="error">{count(errors, "error")}</Pill>}
      {warnings > 0 && <Pill tone="warning">{count(warnings, "warning")}</Pill>}
    </>
  );
  return (
    <section className="drawer" aria-label="Problems and runs">
      <header className="row">
        <Tabs
          current={drawer}
          onPick={(tab) => useEditor.setState({ drawer: tab === drawer ? null : tab })}
          tabs={[{ id: "problems", label: problemsLabel }, { id: "runs", label: "Past runs" }, ...tabs]}
        />
        <span className="grow" />
        {drawer && (
          <IconButton small icon="chevron-down" label="Hide" onClick={() => useEditor.setState({ drawer: null })} />
        )}
      </header>
      {drawer && (
        <div className="scroll">
          {tabs.map(({ id, Panel }) => id === drawer && <Panel key={id} />)}
          {drawer === "runs" && <RunList />}
          {drawer === "problems" && problems.length > 0 && <ProblemList problems={problems} />}
          {drawer === "problems" && problems.length === 0 && (
            <Empty icon="check-circle-outline" title="Nothing is wrong">
              The workflow is checked after every edit.
            </Empty>
          )}
        </div>
      )}
    </section>
  );
}
