import * as mdi from "@mdi/js";
import type { CSSProperties } from "react";

const paths: Record<string, unknown> = mdi;

/** The outline of a Material Design icon, named as node types name it: `mdi:call-split`, or just `call-split`. */
export function iconPath(name: string): string | undefined {
  const words = name.replace(/^mdi:/, "").split("-");
  const path = paths[`mdi${words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("")}`];
  return typeof path === "string" ? path : undefined;
}

export function Icon({ name, size = 16, className = "" }: { name: string; size?: number; className?: string }) {
  return (
    <svg className={`icon ${className}`} width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <path d={iconPath(name) ?? mdi.mdiCubeOutline} />
    </svg>
  );
}

/** Hands a lane's or node type's colour to the style sheets. */
export function hue(color: string): CSSProperties {
  return { "--hue": color } as CSSProperties;
}

export function IconTile({ icon, color }: { icon: string; color: string }) {
  return (
    <span className="tile" style={hue(color)}>
      <Icon name={icon} size={17} />
    </span>
  );
}

export function Dot({ color }: { color: string }) {
  return <span className="dot" style={hue(color)} />;
}
