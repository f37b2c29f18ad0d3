import logo from "../../../src-tauri/icons/icon.svg";
import { Lanes } from "../customize/Lanes";
import { NodeTypes } from "../customize/NodeTypes";
import { Tabs } from "../kit/controls";
import { Library } from "../library/Library";
import { goHome, type HomeTab } from "./navigation";
import { ThemeMenu } from "./theme";

export function Home({ tab }: { tab: HomeTab }) {
  return (
    <div className="screen">
      <header className="top-bar">
        <img src={logo} alt="" width={26} height={26} />
        <span className="brand">Runnel</span>
        <Tabs
          current={tab}
          onPick={goHome}
          tabs={[
            { id: "workflows", label: "Workflows" },
            { id: "nodeTypes", label: "Node types" },
            { id: "lanes", label: "Lanes and shapes" },
          ]}
        />
        <span className="grow" />
        <ThemeMenu />
      </header>
      {tab === "workflows" && <Library />}
      {tab === "nodeTypes" && <NodeTypes />}
      {tab === "lanes" && <Lanes />}
    </div>
  );
}
