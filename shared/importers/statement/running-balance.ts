import { compare } from "../../compare.ts";
import { type Denomination, formatMoney } from "../../money.ts";
import { TableError } from "../../tables/error.ts";
import type { BankStatement, BankStatementLine } from "./statement.ts";

/** A statement whose lines are still in the file's order. */
export interface Listing extends BankStatement {
  lines: (BankStatementLine & { row: number })[];
}

interface Break {
  /** Null for the closing balance. */
  row: number | null;
  stated: bigint;
  expected: bigint;
}

function breaksIn({ opening_balance, closing_balance, lines }: Listing): Break[] {
  const breaks: Break[] = [];
  let expected = opening_balance;
  for (const { row, amount, balance } of [...lines, { row: null, amount: 0n, balance: closing_balance }]) {
    if (expected !== undefined) expected += amount;
    if (balance === undefined) continue;
    if (expected !== undefined && expected !== balance) breaks.push({ row, stated: balance, expected });
    expected = balance;
  }
  return breaks;
}

function byDate(lines: Listing["lines"]): Listing["lines"] {
  return lines.toSorted((a, b) => compare(a.date, b.date));
}

/** The order in which the balance runs best. Some banks list the days one way, and the lines of a day the other. */
function bestOrder(listing: Listing): { ordered: Listing; breaks: Break[] } {
  const { lines } = listing;
  const isNewestFirst = (lines[0]?.date ?? "") > (lines.at(-1)?.date ?? "");
  const likely = isNewestFirst ? lines.toReversed() : lines;
  return [byDate(likely), byDate(likely.toReversed()), likely]
    .map((lines) => ({ ordered: { ...listing, lines }, breaks: breaksIn({ ...listing, lines }) }))
    .reduce((best, next) => (next.breaks.length < best.breaks.length ? next : best));
}

export function countBreaks(listing: Listing): number {
  return bestOrder(listing).breaks.length;
}

export function withAmountsReversed(listing: Listing): Listing {
  return { ...listing, lines: listing.lines.map((line) => ({ ...line, amount: -line.amount })) };
}

/** The statement, oldest first, or a refusal that names each row whose balance does not follow. */
export function inOrder(listing: Listing, denomination: Denomination): BankStatement {
  const { ordered, breaks } = bestOrder(listing);
  if (breaks.length > 0) {
    const shown = (amount: bigint) => formatMoney(amount, denomination);
    const cause =
      countBreaks(withAmountsReversed(listing)) === 0
        ? "Money in and money out seem to be swapped throughout."
        : "A line is missing, or an amount or its sign is wrong.";
    throw new TableError(
      breaks.map(({ row, stated, expected }) => {
        const says = `The ${row ? "" : "closing "}balance is ${shown(stated)}`;
        return { row, column: null, message: `${says}, but the lines before it come to ${shown(expected)}. ${cause}` };
      }),
    );
  }
  const lines = byDate(ordered.lines);
  if (lines.every((line, index) => line === ordered.lines[index])) {
    return { ...ordered, lines: lines.map(({ row, ...line }) => line) };
  }
  // A backdated line leaves the balances true of the file's order only. The two at its ends still hold.
  const [first, last] = [ordered.lines[0], ordered.lines.at(-1)];
  return {
    opening_balance: first?.balance === undefined ? ordered.opening_balance : first.balance - first.amount,
    closing_balance: last?.balance ?? ordered.closing_balance,
    lines: lines.map(({ row, balance, ...line }) => line),
  };
}
