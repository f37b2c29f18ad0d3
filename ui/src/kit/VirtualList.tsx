import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";

interface VirtualListProps {
  count: number;
  rowHeight: number;
  label: string;
  /** Stays above the rows, and scrolls sideways with them. */
  header?: ReactNode;
  onShow?: (first: number, last: number) => void;
  children: (index: number) => ReactNode;
}

/** Only the rows in view are elements. */
export function VirtualList({ count, rowHeight, label, header, onShow, children }: VirtualListProps) {
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count,
    estimateSize: () => rowHeight,
    getScrollElement: () => scroller.current,
    overscan: 6,
  });
  const rows = list.getVirtualItems();
  const [first, last] = [rows[0]?.index ?? 0, rows.at(-1)?.index ?? 0];
  useEffect(() => onShow?.(first, last), [onShow, first, last]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keys can scroll it
    <section ref={scroller} className="virtual" aria-label={label} tabIndex={0} hidden={count === 0}>
      {header}
      <div style={{ height: list.getTotalSize(), paddingTop: first * rowHeight }}>
        {rows.map(({ index }) => (
          <div key={index} style={{ height: rowHeight }}>
            {children(index)}
          </div>
        ))}
      </div>
    </section>
  );
}
