import { PAGE_LINES } from "../../sdk/bank-statements.ts";
import type { Book } from "../../sdk/ledger.ts";
import type { Account, StatementWarning } from "../../sdk/types.generated.ts";
import { refuseFile } from "../../tables/error.ts";
import { readStatement, type StatementOptions } from "./read.ts";
import type { BankStatement } from "./statement.ts";

export interface StatementImportOptions extends Omit<StatementOptions, "denomination" | "isLiability"> {
  /** The code of the account that a statement is of. */
  account?: string;
  dry_run?: boolean;
}

export interface ImportedStatement {
  /** Null after a dry run, which stores nothing. */
  import_id: string | null;
  /** The account's, in which the plan's amounts are. */
  denomination: Pick<Account, "currency" | "exponent">;
  /** Of the account's lines on the days that the file covers. Null after a dry run. */
  states: { matched: number; unmatched: number } | null;
  /** Lines of earlier files that this one replaced. */
  removed: number;
  warnings: StatementWarning[];
}

/** Stores a bank's file, which also matches what is certain, and counts the outcome. */
export async function importStatement(book: Book, bytes: Uint8Array | ArrayBuffer, options: StatementImportOptions) {
  const { dry_run = false } = options;
  const code = options.account ?? refuseFile("A statement is of one account. Set account to its code.");
  const [details, accounts] = await Promise.all([
    book.get(),
    book.accounts.list({ include_archived: true, limit: 1000 }).toArray(),
  ]);
  const { currency, exponent, type } =
    accounts.find((account) => account.code === code) ?? refuseFile(`The book has no account ${JSON.stringify(code)}.`);
  const { statement, plan, unread } = await readStatement(bytes, {
    ...options,
    denomination: { currency, exponent, locale: details.locale },
    timeZone: details.time_zone,
    isLiability: type === "liability",
  });
  const { lines } = statement;
  if (lines.length === 0 && !statement.to) refuseFile("The file has no transactions.");

  const {
    import: stored,
    added,
    removed,
    warnings,
  } = dry_run ? await rehearse(book, code, statement) : await book.bank.import(code, statement);
  const days = { from: statement.from ?? lines[0]?.date, to: statement.to ?? lines.at(-1)?.date };
  const states = { matched: 0, unmatched: 0 };
  if (!dry_run) {
    for await (const { state } of book.bank.lines(code, { ...days, limit: 1000 })) states[state] += 1;
  }
  return {
    counts: [{ what: "statement lines", added, existing: lines.length - added }],
    unread,
    plan,
    statement: {
      import_id: stored?.id ?? null,
      denomination: { currency, exponent },
      states: dry_run ? null : states,
      removed,
      warnings,
    },
  };
}

/** A dry run is one call, so a long statement is tried in parts, which end with a day where they can. */
async function rehearse(book: Book, account: string, statement: BankStatement) {
  const { lines, currency, account_number } = statement;
  if (lines.length <= PAGE_LINES) {
    return { ...(await book.bank.import(account, statement, { dry_run: true })), import: null };
  }
  const total = { import: null, added: 0, removed: 0, warnings: [] };
  for (let start = 0; start < lines.length; ) {
    const page = lines.slice(start, start + PAGE_LINES);
    const wholeDays = page.filter(({ date }) => date !== lines[start + PAGE_LINES]?.date);
    const part = { currency, account_number, lines: wholeDays.length > 0 ? wholeDays : page };
    const { added, removed } = await book.bank.import(account, part, { dry_run: true });
    total.added += added;
    total.removed += removed;
    start += part.lines.length;
  }
  return total;
}
