import type { Book } from "../../shared/index.ts";

export type Move = [date: string, from: string, to: string, amount: bigint, segment?: string];

/** Two fiscal years from 1 April, with entries on each side of the boundary and several on one day. */
export const MOVES: Move[] = [
  ["2025-04-01", "opening_equity", "bank", 100_000n],
  ["2025-06-30", "tuition", "bank", 50_000n, "north"],
  ["2026-03-31", "bank", "rent", 20_000n, "south"],
  ["2026-04-01", "tuition", "bank", 7_000n, "north"],
  ["2026-04-01", "tuition", "bank", 3_000n, "south"],
  ["2026-04-01", "deposits", "bank", 900n],
  ["2026-05-10", "bank", "rent", 12_500n, "north"],
];

export async function postMoves(book: Book, moves = MOVES) {
  const entries = moves.map(([date, from, to, amount, segment]) => ({
    key: `${date} ${amount}`,
    date,
    memo: `=${from}`,
    lines: [
      { account: to, debit: amount, segment },
      { account: from, credit: amount, segment },
    ],
  }));
  return (await book.entries.postBatch(entries)).results;
}
