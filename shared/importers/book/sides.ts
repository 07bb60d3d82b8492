import { sideOf } from "../../tables/amounts.ts";
import { textOf } from "../../tables/cell.ts";
import { type Column, nameKey } from "../../tables/columns.ts";
import type { Problem } from "../../tables/error.ts";
import type { Place, Table } from "../../tables/find.ts";
import { IGNORED } from "../../tables/header.ts";

export const SIDE = {
  name: "Dr/Cr",
  aliases: ["Cr/Dr", "D/C", "Debit/Credit", "Debit or credit", "Dr or Cr", "Side", "Balance type"],
  kind: "text",
} as const;

/** A column headed "Type" is the Dr/Cr column where its cells say so, and the amounts have no column for each side. */
export function placeSide(table: Table, columns: readonly Column[]): void {
  const field = columns.find(({ aliases }) => aliases?.includes("Cr/Dr"))?.name;
  if (!field || [...table.places.keys()].some((name) => name === field || /debit|credit/i.test(name))) return;

  function holdsSides({ heading, index }: Place): boolean {
    if (!/^(entry|amount)?type$/.test(nameKey(heading))) return false;
    const cells = table.rows.map(({ cells }) => nameKey(textOf(cells[index]))).filter(Boolean);
    const sides = cells.filter((cell) => /^(dr|cr|debit|credit)$/.test(cell));
    // "Credit" alone is also a type of customer, and of account.
    return sides.length * 2 > cells.length && sides.some((side) => side !== "credit");
  }

  const [place, rival] = [...table.others, ...table.unread.filter(({ reason }) => reason !== IGNORED)].filter(
    holdsSides,
  );
  if (!place || rival) return;
  table.places.set(field, { heading: place.heading, index: place.index });
  table.others = table.others.filter((other) => other !== place);
  table.unread = table.unread.filter((other) => other !== place);
}

/**
 * Gives a balance the side that the file states, in its cell or in a Dr/Cr column: positive for Dr, and negative for
 * Cr. It gives nothing where the file states none.
 */
export function sideReader(problems: Problem[], table: Table, column: string) {
  const index = table.places.get(column)?.index ?? -1;
  const marked = new Set(table.rows.filter(({ cells }) => sideOf(textOf(cells[index]))).map(({ row }) => row));
  const place = table.places.get(SIDE.name);

  return (row: number, balance: bigint, side = ""): bigint | undefined => {
    const isMarked = marked.has(row);
    if (!place || balance === 0n || (isMarked && !side)) return isMarked ? balance : undefined;
    const sign = /^(d|dr|debit)\.?$/i.test(side) ? 1n : /^(c|cr|credit)\.?$/i.test(side) ? -1n : 0n;
    const amount = isMarked ? balance : balance * sign;
    if (amount * sign > 0n) return amount;
    const message = sign
      ? "The amount has a sign or side of its own. Give the side once."
      : `${JSON.stringify(side)} is not Dr or Cr.`;
    problems.push({ row, column: place.heading, message });
    return 0n;
  };
}
