import { formatBikramSambat, toBikramSambat } from "../calendar/bikram-sambat.ts";
import { formatMoney, toDecimal } from "../money.ts";
import { isBlank, textOf } from "./cell.ts";
import { type Column, columnLetter, holdsMoney, type TableOptions } from "./columns.ts";
import type { Problem } from "./error.ts";
import type { Table } from "./find.ts";
import { SIDE } from "./guard.ts";
import { readCells, type TableRow } from "./read.ts";

export interface LeftOut {
  row: number;
  reason: string;
}

/** How a file is read, for a person to look over before anything is written. */
export interface Plan {
  /** 0 for a list that has none. */
  header_row: number;
  /** Each column has the field that it is read as, or the reason that it is not read. */
  columns: { letter: string; heading: string; field: string | null; reason: string | null }[];
  /** How many rows count. */
  rows: number;
  left_out: LeftOut[];
  /** Of each column of amounts, over the rows that count and are in the book's currency. */
  totals: { field: string; amount: bigint }[];
  /** An amount in another currency is written out, with its sign. */
  first_rows: {
    row: number;
    values: Record<string, string | bigint>;
    /** Where the file is read in that calendar, each date as it was read: "1 Shrawan 2082". `values` are Gregorian. */
    bikram_sambat?: Record<string, string>;
  }[];
}

export const A_TOTAL = "a total";
const FIRST_ROWS = 5;

/** `table` still has the rows that are left out. */
export function planOf(table: Table, columns: readonly Column[], options: TableOptions, leftOut: LeftOut[]): Plan {
  const reasons = new Map(leftOut.map(({ row, reason }) => [row, reason]));
  const counted = table.rows.filter(({ row }) => !reasons.has(row));
  const fields = columns.filter(({ name }) => table.places.has(name));
  const typed = fields.filter(({ kind }) => kind !== "text");
  const { rows } = readCells({ ...table, rows: counted }, optional(typed), options);
  const others = counted.map(({ cells }) => table.otherCurrencyOf?.(cells));

  const described = [
    ...[...table.places].map(([field, place]) => ({ ...place, field, reason: null })),
    ...table.unread.map((place) => ({ ...place, field: null })),
    ...table.others.map((place) => ({ ...place, field: null, reason: "changes no figure" })),
  ];
  return {
    header_row: table.headerRow,
    columns: described
      .sort((a, b) => a.index - b.index)
      .map(({ index, heading, field, reason }) => ({ letter: columnLetter(index), heading, field, reason })),
    rows: counted.length,
    left_out: [...reasons].map(([row, reason]) => ({ row, reason })).sort((a, b) => a.row - b.row),
    totals: typed.filter(holdsMoney).map(({ name }) => ({
      field: name,
      amount: rows.reduce((sum, { values }, i) => (others[i] ? sum : sum + BigInt(values[name] ?? 0n)), 0n),
    })),
    first_rows: counted.slice(0, FIRST_ROWS).map(({ row, cells }, i) => {
      const values = fields.flatMap(({ name }) => {
        const cell = cells[table.places.get(name)?.index ?? -1];
        const [value, other] = [rows[i]?.values[name] ?? textOf(cell), others[i]];
        return isBlank(cell)
          ? []
          : [[name, other && typeof value === "bigint" ? formatMoney(value, other) : value] as const];
      });
      const dates = options.calendar === "bikram-sambat" && { bikram_sambat: bikramSambatDates(typed, rows[i]) };
      return { row, values: Object.fromEntries(values), ...dates };
    }),
  };
}

/**
 * A problem for each stated total that its rows do not come to. A total may sum the rows since any earlier total, with
 * or without those that are left out, and may net the rows that a column marks as credits.
 */
export function wrongTotals(
  table: Table,
  columns: readonly Column[],
  options: TableOptions,
  leftOut: LeftOut[],
): Problem[] {
  const totals = new Set(leftOut.filter(({ reason }) => reason === A_TOTAL).map(({ row }) => row));
  if (totals.size === 0) return [];
  if (table.rows.some(({ cells }) => table.otherCurrencyOf?.(cells))) {
    const message = "A total cannot be checked when rows are in another currency than the book's. Remove this row.";
    return [...totals].map((row) => ({ row, column: null, message }));
  }
  const skipped = new Set(leftOut.map(({ row }) => row));
  const amounts = columns.filter(holdsMoney);
  const { rows, problems } = readCells({ ...table, problems: [] }, optional(amounts), options);
  const isCredit = table.rows.map(({ cells }) => cells.map(textOf).some((text) => SIDE.test(text) && /^c/i.test(text)));

  return amounts.flatMap(({ name, kind }) => {
    const column = table.places.get(name)?.heading;
    const faults = problems.filter((problem) => problem.column === column);
    if (column === undefined || faults.length > 0) return faults.filter(({ row }) => totals.has(row ?? 0));

    const ways = [true, false].flatMap((skips) =>
      [false, true].map((nets) => ({ skips, nets, sum: 0n, starts: new Set([0n]) })),
    );
    const wrong = [];
    let section = 0n;
    for (const [i, { row, values }] of rows.entries()) {
      const amount = BigInt(values[name] ?? 0n);
      if (!totals.has(row)) {
        if (!skipped.has(row)) section += amount;
        for (const way of ways)
          way.sum += way.skips && skipped.has(row) ? 0n : way.nets && isCredit[i] ? -amount : amount;
        continue;
      }
      const stated = isCredit[i] || kind !== "money" ? [amount, -amount] : [amount];
      const agrees = ways.some(({ sum, starts }) => stated.some((total) => starts.has(sum - total)));
      if (values[name] !== undefined && !agrees) wrong.push({ row, amount, section, isFirst: i === 0 });
      for (const { sum, starts } of ways) starts.add(sum);
      section = 0n;
    }
    const decimal = (amount: bigint) => toDecimal(amount, options.denomination.exponent);
    return wrong
      .filter(({ isFirst, amount }) => !(isFirst && ways.some(({ sum }) => sum === amount)))
      .map(({ row, amount, section }) => {
        const message = `It says ${decimal(amount)}, but the rows above come to ${decimal(section)}.`;
        return { row, column, message };
      });
  });
}

function bikramSambatDates(columns: readonly Column[], row: TableRow | undefined): Record<string, string> {
  const dates = columns.flatMap(({ name, kind }) => {
    const day = row?.values[name];
    if (kind !== "date" || typeof day !== "string") return [];
    return [[name, formatBikramSambat(day) + (toBikramSambat(day).provisional ? ", provisional" : "")]];
  });
  return Object.fromEntries(dates);
}

function optional(columns: readonly Column[]): Column[] {
  return columns.map((column) => ({ ...column, required: false }));
}
