import type { Sketch } from "../backend";
import { hue, iconPath } from "../kit/Icon";

const BOX = 150;
const SMALLEST_VIEW = 1100;

/** A workflow's shape at a glance: a coloured tile a node. */
export function SketchPicture({ sketch: { nodes, wires } }: { sketch: Sketch }) {
  if (nodes.length === 0) return <svg className="sketch" aria-hidden="true" />;
  const xs = nodes.map((node) => node.at.x);
  const ys = nodes.map((node) => node.at.y);
  const span = Math.max(...xs) - Math.min(...xs) + BOX;
  const width = Math.max(span, SMALLEST_VIEW);
  const left = Math.min(...xs) - (width - span) / 2;
  const path = wires.map(([from, to]) => {
    const [start, end] = [nodes[from]?.at, nodes[to]?.at];
    if (!start || !end) return "";
    const [x1, y1, x2, y2] = [start.x + BOX, start.y + BOX / 2, end.x, end.y + BOX / 2];
    return `M${x1} ${y1}C${x1 + 90} ${y1} ${x2 - 90} ${y2} ${x2} ${y2}`;
  });
  return (
    <svg
      className="sketch"
      aria-hidden="true"
      viewBox={`${left} ${Math.min(...ys)} ${width} ${Math.max(...ys) - Math.min(...ys) + BOX}`}
    >
      <path className="sketch-wires" d={path.join("")} />
      {nodes.map(({ at, look }, index) => (
        <g key={index} transform={`translate(${at.x} ${at.y}) scale(${BOX / 40})`} style={hue(look.color)}>
          <rect width={40} height={40} rx={10} />
          <path d={iconPath(look.icon)} transform="translate(8 8)" />
        </g>
      ))}
    </svg>
  );
}
