// Where a node's parts lie, worked out from its view alone. Wires can then be drawn to a node that is off screen
// and was never measured. canvas.css gets its sizes from here.
import type { NodeView, Point, PortView } from "../../backend";

export const NODE_WIDTH = 232;
export const NOTE_WIDTH = 480;
export const HEADER_HEIGHT = 52;
export const SUMMARY_HEIGHT = 28;
export const ROW_HEIGHT = 24;
export const ROWS_PADDING = 6;
export const HANDLE_SIZE = 12;
export const GRID = 4;
const NOTE_HEIGHT_GUESS = 200;
const GAP = 24;

export function rowsOf(ports: PortView[]): PortView[] {
  return ports.filter((port) => port.role !== "trigger");
}

function rowsTop({ body }: NodeView): number {
  return HEADER_HEIGHT + (body.type === "step" && body.summary ? SUMMARY_HEIGHT : 0);
}

/** A note's height is a guess, as its text decides. */
export function sizeOf(node: NodeView): { width: number; height: number } {
  if (node.body.type === "note") return { width: NOTE_WIDTH, height: NOTE_HEIGHT_GUESS };
  const rows = Math.max(rowsOf(node.inputs).length, rowsOf(node.outputs).length);
  return { width: NODE_WIDTH, height: rowsTop(node) + (rows > 0 ? rows * ROW_HEIGHT + 2 * ROWS_PADDING : 0) };
}

/** How far below the node's top edge the port's middle is. `ports` is the side that holds it. */
export function portOffset(node: NodeView, ports: PortView[], port: PortView): number {
  const row = rowsOf(ports).indexOf(port);
  return row < 0 ? HEADER_HEIGHT / 2 : rowsTop(node) + ROWS_PADDING + (row + 0.5) * ROW_HEIGHT;
}

export function snapped({ x, y }: Point): Point {
  return { x: Math.round(x / GRID) * GRID, y: Math.round(y / GRID) * GRID };
}

/** The position that puts a new node's header under the point. */
export function centredOn({ x, y }: Point): Point {
  return snapped({ x: x - NODE_WIDTH / 2, y: y - HEADER_HEIGHT / 2 });
}

/** What a node that is not made yet is taken to need. */
export const NEW_NODE = { width: NODE_WIDTH, height: HEADER_HEIGHT + 5 * ROW_HEIGHT };

/** The nearest position to the wanted one at which a new node would cover no other. */
export function freePlaceNear(wanted: Point, nodes: NodeView[]): Point {
  const boxes = nodes.map((node) => ({ ...node.at, ...sizeOf(node) }));
  const covers = ({ x, y }: Point, box: Box) =>
    x < box.x + box.width && box.x < x + NEW_NODE.width && y < box.y + box.height && box.y < y + NEW_NODE.height;
  // Beside or below some node there is always room.
  const places = boxes.flatMap(({ x, y, width, height }) => [
    { x: x + width + 2 * GAP, y },
    { x, y: y + height + GAP },
    { x: x - NEW_NODE.width - 2 * GAP, y },
  ]);
  const distance = ({ x, y }: Point) => Math.hypot(x - wanted.x, y - wanted.y);
  const byDistance = [wanted, ...places].toSorted((a, b) => distance(a) - distance(b));
  return snapped(byDistance.find((place) => !boxes.some((box) => covers(place, box))) ?? wanted);
}

type Box = Point & { width: number; height: number };

export function around(boxes: Box[]): Box {
  const least = (of: (box: Box) => number) => boxes.reduce((found, box) => Math.min(found, of(box)), Infinity);
  const [x, y] = [least((box) => box.x), least((box) => box.y)];
  return { x, y, width: -least((box) => -box.x - box.width) - x, height: -least((box) => -box.y - box.height) - y };
}

/** The topmost node under the point. */
export function nodeAt({ x, y }: Point, nodes: NodeView[]): NodeView | undefined {
  return nodes.findLast((node) => {
    const { width, height } = sizeOf(node);
    return x >= node.at.x && x <= node.at.x + width && y >= node.at.y && y <= node.at.y + height;
  });
}
