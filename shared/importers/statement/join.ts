// Makes one statement of each account from the statements that an OFX or CAMT.053 file holds.

import { compare, serial } from "../../compare.ts";
import { sumOf } from "../../money/arithmetic.ts";
import { refuseFile } from "../../tables/error.ts";
import type { BankStatement, BankStatementLine } from "./statement.ts";

export function joinStatements(statements: BankStatement[]): BankStatement[] {
  const accounts = new Map<string, Map<string, BankStatement>>();
  for (const statement of statements) {
    const account = `${statement.currency} ${statement.account_number}`;
    const parts = accounts.get(account) ?? new Map<string, BankStatement>();
    // A bank may send a statement again, as a copy.
    accounts.set(account, parts.set(serial(statement), inOrder(statement)));
  }
  return [...accounts.values()].map((parts) => join(oldestFirst([...parts.values()], startOf)));
}

const startOf = ({ lines, from, to }: BankStatement) => lines[0]?.date ?? to ?? from ?? "";

function oldestFirst<T>(items: T[], dayOf: (item: T) => string): T[] {
  const days = items.map(dayOf);
  const isNewestFirst = days[0] !== days.at(-1) && days.every((day, index) => day <= (days[index - 1] ?? day));
  if (isNewestFirst) return items.toReversed();
  return items.toSorted((a, b) => compare(dayOf(a), dayOf(b)));
}

/** A line of no amount is a notice, and a period that leaves out some of its own lines says nothing. */
function inOrder(statement: BankStatement): BankStatement {
  const { from, to, ...rest } = statement;
  const moving = statement.lines.filter(({ amount }) => amount !== 0n);
  const lines = oldestFirst(moving, ({ date }) => date);
  const days = [from, lines[0]?.date, lines.at(-1)?.date, to].filter((day) => day !== undefined);
  return days.every((day, index) => day >= (days[index - 1] ?? day)) ? { ...statement, lines } : { ...rest, lines };
}

function join(parts: BankStatement[]): BankStatement {
  for (const [index, later] of parts.entries()) {
    const earlier = parts[index - 1];
    if (earlier && !follows(earlier, later)) {
      refuseFile(
        `The statement of account ${later.account_number} for ${startOf(later)} does not go on from the one before ` +
          "it: they overlap, or one between them is missing. Import each from a file of its own.",
      );
    }
  }
  const [first, last] = [parts[0], parts.at(-1)];
  const lines = withoutRepeatedIds(parts.flatMap(({ lines }) => lines));
  return inOrder({ ...first, to: last?.to, closing_balance: last?.closing_balance, lines });
}

function follows(earlier: BankStatement, later: BankStatement): boolean {
  const moved = sumOf(later.lines);
  const opening = later.opening_balance ?? (later.closing_balance === undefined ? null : later.closing_balance - moved);
  if (earlier.closing_balance !== undefined && opening !== null) return earlier.closing_balance === opening;

  const [end, start] = [earlier.lines.at(-1), later.lines[0]];
  if (!end || !start) return true;
  const identity = ({ date, amount, bank_id, description }: BankStatementLine) =>
    `${date} ${amount} ${bank_id ?? description}`;
  const seen = new Set(earlier.lines.map(identity));
  return end.date <= start.date && !later.lines.some((line) => seen.has(identity(line)));
}

/** Some banks give a charge the id of its payment, or every line the same id. Such an id identifies nothing. */
function withoutRepeatedIds(lines: BankStatementLine[]): BankStatementLine[] {
  const uses = new Map<string | undefined, number>();
  for (const { bank_id } of lines) uses.set(bank_id, (uses.get(bank_id) ?? 0) + 1);
  return lines.map((line) => (uses.get(line.bank_id) === 1 ? line : { ...line, bank_id: undefined }));
}
