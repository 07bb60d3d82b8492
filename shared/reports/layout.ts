import { compare } from "../compare.ts";
import { localeOf } from "../money/denomination.ts";
import type { Denomination } from "../money.ts";
import type { ReportedBook } from "./options.ts";

type Cell = string | bigint | null;

export interface ReportTable {
  title: string;
  /** A column that is `valued` is in the book's currency, whatever its row is in. */
  columns: { heading: string; kind: "text" | "money"; valued?: true }[];
  rows: {
    cells: Cell[];
    emphasis?: "heading" | "subtotal" | "total";
    /** How many parents its account has above it. */
    depth?: number;
    /** Given if its amounts are not in the book's currency. */
    denomination?: Denomination;
  }[];
}
type Row = ReportTable["rows"][number];

/** What one cell of a table is counted in. */
export function cellDenomination(table: ReportTable, row: Row, place: number, book: Denomination): Denomination {
  return table.columns[place]?.valued ? book : (row.denomination ?? book);
}

/** A row, before it is known whether its table has several currencies. */
export interface Line extends Pick<Row, "emphasis" | "depth"> {
  labels: (string | null)[];
  amounts: (bigint | null)[];
  /** The book's by default. */
  currency?: string;
  /** What the amounts are worth, place by place. By default, amounts in the book's currency are their own values. */
  values?: (bigint | null)[];
  /** It sums the values of several currencies. */
  isValued?: boolean;
}

interface Layout {
  title: string;
  texts: string[];
  amounts: string[];
  /** The headings for the values of the last few amounts, should there be several currencies. */
  values?: string[];
}

export const heading = (label: string): Line => ({ labels: [label], amounts: [], emphasis: "heading" });

/** One line, or with several currencies a line for each and one for their values together. */
export function totals(
  label: string,
  amounts: bigint[],
  each?: Omit<Line, "labels">[],
  unpriced: string[] = [],
): Line[] {
  if (!each) return [{ labels: [label], amounts, emphasis: "total" }];
  const without = unpriced.length > 0 ? `, without ${unpriced.join(", ")} (no rate)` : "";
  return [
    ...each.map((line): Line => ({ ...line, labels: [label], values: [], emphasis: "subtotal" })),
    { labels: [`${label}, valued${without}`], amounts, isValued: true, emphasis: "total" },
  ];
}

interface Listed {
  account: string;
  name: string;
  parent?: string;
}

/** Lines in the order of the chart: each parent, then what is beneath it, then its totals. */
export function asTree<Item extends Listed>(rows: Item[], rollups: Item[] = [], lineOf: (item: Item) => Line): Line[] {
  const branches = new Map<string, { parent?: string; own: Item[]; rolled: Item[] }>();
  for (const [kind, items] of [
    ["own", rows],
    ["rolled", rollups],
  ] as const) {
    for (const item of items) {
      const branch = branches.get(item.account) ?? { parent: item.parent, own: [], rolled: [] };
      branch[kind].push(item);
      branches.set(item.account, branch);
    }
  }
  const sorted = rollups.length > 0 ? [...branches].sort(([one], [other]) => compare(one, other)) : [...branches];

  function beneath(parent: string | undefined, depth: number): Line[] {
    const placed = (line: Line): Line => (depth > 0 ? { ...line, depth } : line);
    return sorted.flatMap(([account, branch]) => {
      if (branch.parent !== parent) return [];
      const own = branch.own.map(lineOf).map(placed);
      const [group] = branch.rolled;
      if (!group) return own;
      return [
        ...(own.length > 0 ? own : [placed({ labels: [group.name, account], amounts: [] })]),
        ...beneath(account, depth + 1),
        ...branch.rolled.map((it) => placed({ ...lineOf({ ...it, name: `Total ${it.name}` }), emphasis: "subtotal" })),
      ];
    });
  }
  return beneath(undefined, 0);
}

const padded = (cells: Cell[], length: number) => Array.from({ length }, (_, place) => cells[place] ?? null);
const text = (heading: string) => ({ heading, kind: "text" as const });
const money = (heading: string) => ({ heading, kind: "money" as const });

/** A table of one currency has no Currency column and no values. */
export async function tableOf(book: ReportedBook, layout: Layout, lines: Line[]): Promise<ReportTable> {
  const { title, texts, amounts, values = [] } = layout;
  const marks = ({ emphasis, depth }: Line) => ({ ...(emphasis && { emphasis }), ...(depth && { depth }) });
  if (!lines.some(({ currency }) => currency)) {
    const rows = lines.map((line) => ({
      cells: [...padded(line.labels, texts.length), ...padded(line.amounts, amounts.length)],
      ...marks(line),
    }));
    return { title, columns: [...texts.map(text), ...amounts.map(money)], rows };
  }

  const { details } = book;
  const accounts = await book.accounts.list({ include_archived: true, limit: 1000 }).toArray();
  const others = new Map<string | undefined, Denomination>();
  for (const { currency, exponent } of accounts) {
    if (currency !== details.currency) others.set(currency, { currency, exponent, locale: localeOf(details) });
  }
  const firstValued = amounts.length - values.length;
  const rows = lines.map((line): Row => {
    const denomination = others.get(line.currency);
    const worth = line.values ?? (denomination ? [] : line.amounts);
    const cells = [
      ...padded(line.labels, texts.length),
      line.amounts.length > 0 ? (denomination ?? details).currency : null,
      ...padded(line.isValued ? line.amounts.slice(0, firstValued) : line.amounts, amounts.length),
      ...padded(worth.slice(firstValued), values.length),
    ];
    return { cells, ...marks(line), ...(denomination && { denomination }) };
  });
  const valued = values.map((name) => ({ ...money(`${name} in ${details.currency}`), valued: true as const }));
  return { title, columns: [...[...texts, "Currency"].map(text), ...amounts.map(money), ...valued], rows };
}
