import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { List } from "../../../shared/index.ts";
import { Loaded, useLoad } from "./load.tsx";

export interface Column<Row> {
  heading: string;
  cell(row: Row): ComponentChildren;
  /** Aligned on the right, as amounts are. */
  numeric?: boolean;
  /** Left out at phone width. */
  minor?: boolean;
}

interface TableProps<Row> {
  /** What a screen reader calls it. */
  label: string;
  columns: Column<NoInfer<Row>>[];
  /** Said instead when there are no rows. */
  empty: ComponentChildren;
  rowClass?(row: Row): string | undefined;
}

export function Table<Row>({ label, columns, rows, empty, rowClass }: TableProps<Row> & { rows: Row[] }) {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  const classOf = ({ numeric, minor }: Column<Row>) => `${numeric ? "numeric" : ""} ${minor ? "minor" : ""}`;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a table that scrolls must be reachable by keyboard.
    <section class="table" aria-label={`${label} table`} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col" class={classOf(column)}>
                {column.heading || <span class="unseen">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr class={rowClass?.(row)}>
              {columns.map((column) => (
                <td class={classOf(column)}>{column.cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

const PAGE_SIZE = 50;

interface PagedProps<Row> extends TableProps<Row> {
  list(paging: { limit: number; cursor?: string }): List<Row>;
  /** What the list depends on. A change goes back to the first page. */
  inputs?: unknown[];
}

export function PagedTable<Row>(props: PagedProps<Row>) {
  return <Pages key={JSON.stringify(props.inputs)} {...props} />;
}

function Pages<Row>({ list, ...table }: PagedProps<Row>) {
  const [cursors, setCursors] = useState<string[]>([]);
  const page = useLoad(() => list({ limit: PAGE_SIZE, cursor: cursors.at(-1) }).page(), [cursors]);
  return (
    <Loaded from={page}>
      {({ items, next }) => (
        <>
          <Table {...table} rows={items} />
          {(next || cursors.length > 0) && (
            <div class="pager">
              <button type="button" disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
                Previous
              </button>
              <span>Page {cursors.length + 1}</span>
              <button type="button" disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
                Next
              </button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
