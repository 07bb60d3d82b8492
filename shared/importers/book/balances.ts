import { sumOf } from "../../money/arithmetic.ts";
import type { Entry } from "../../sdk/types.generated.ts";
import { refuseFile } from "../../tables/error.ts";
import { balanceColumns } from "./balance-columns.ts";
import { isInCurrency, readInOwnCurrencies, suitsAccount } from "./currencies.ts";
import { OPENING_MEMO } from "./cut-over.ts";
import type { Posting } from "./draft.ts";
import { withKeys } from "./keys.ts";
import { accountFinder, postingStage } from "./postings.ts";
import { cutOver, findSheet, type Job, readSheet } from "./sheet.ts";
import { sideReader } from "./sides.ts";
import type { Stage } from "./stage.ts";
import { standingCheck } from "./voided.ts";

/** The ledger refuses an entry with more. */
const MAX_LINES = 1000;
const RECEIVABLE = /^((accounts?|trade|fees?|sundry) )?(receivables?|debtors)( \(a\/r\))?$/i;

/** A trial balance, as one entry that a book takes once. */
export async function planBalances(job: Job): Promise<Stage[]> {
  const { names, figures, labels } = await balanceColumns(job);
  const table = await findSheet(job, [...labels, ...figures]);
  const has = (name: string) => table.places.has(name);
  const hasSides = has(names.debit) || has(names.credit);
  if (!(hasSides || has(names.balance)) || !(has("Account") || has("Account code"))) {
    refuseFile('Give an "Account" column, and either "Debit" and "Credit" or "Balance".', table.headerRow);
  }
  await readInOwnCurrencies(job, table);
  const { rows, report } = readSheet(job, table, [...labels, ...figures]);
  const findAccount = await accountFinder(job);
  const findQuietly = await accountFinder({ ...job, problems: [] });
  const readSide = sideReader(job.problems, table, names.balance);
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  const figure = (value: unknown) => (typeof value === "bigint" ? value : 0n);
  const date = cutOver(job, text(rows.find(({ values }) => values.Date)?.values.Date));

  const lines = rows.flatMap(({ row, values, isBad }): Line[] => {
    if (isBad) return [];
    const sides = figure(values[names.debit]) - figure(values[names.credit]);
    const balance = figure(values[names.balance]);
    if (hasSides && has(names.balance) && balance !== sides && balance !== -sides) {
      report(row, names.balance, "It is not the debit less the credit. Of the two, list what is not meant in ignore.");
    }
    if ((hasSides ? sides : balance) === 0n || !isInCurrency(job, row, text(values.Currency), job.chart)) return [];
    if ((values.Date ?? date) !== date) {
      report(row, "Date", `Opening balances have one date, and the first is ${date}.`);
    }
    const given = [text(values["Account code"]), text(values.Account)];
    const isOwed = given.some((name) => RECEIVABLE.test(name ?? ""));
    const account = (isOwed ? findQuietly : findAccount)(row, ...given);
    if (account ? account.managed_as && RECEIVABLE.test(account.code) : isOwed) {
      report(
        row,
        null,
        "What payers owe comes in payer by payer. Put this amount on opening_equity, and import the payers.",
      );
      return [];
    }
    if (account && !suitsAccount(job, row, text(values.Currency), account)) return [];
    const sided = hasSides ? sides : readSide(row, balance, text(values["Dr/Cr"]));
    const segment = text(values.Segment);
    return account ? [{ row, account, amount: sided ?? balance, hasSide: sided !== undefined, segment }] : [];
  });
  const postings = withSides(lines);
  for (const { row } of job.problems.length > 0 ? [] : groupRows(postings)) {
    const message =
      "It seems to be a group, as it is the sum of the rows under it, which would count twice. " +
      "Remove the group rows. If it is an account of its own, move it below those rows or to the end.";
    report(row, null, message);
  }
  const [first] = postings;
  if (!first || job.problems.length > 0) return [];

  const identity = await identityOf(job, date, postings);
  const draft = { row: first.row, identity, date, memo: OPENING_MEMO, postings };
  return [
    await postingStage(job, "opening entries", [draft], "Add a row that takes the difference to an equity account."),
  ];
}

type Line = Posting & { hasSide: boolean };

/** A bare balance is positive on its account's normal side or, where the file adds up that way, for a debit. */
function withSides(signed: Line[]): Posting[] {
  const normal = signed.map((line) =>
    line.hasSide || ["asset", "expense"].includes(line.account.type) ? line : { ...line, amount: -line.amount },
  );
  const gap = (lines: Line[]) => sumOf(lines) ** 2n;
  return gap(signed) < gap(normal) ? signed : normal;
}

/** The rows that each sum the next few of their type. One such may be chance, but not if the rest balance without them. */
function groupRows(postings: Posting[]): Posting[] {
  if (postings.length > MAX_LINES) return [];
  const groups: Posting[] = [];
  const ledgers: Posting[] = [];
  for (const posting of postings.toReversed()) {
    let sum = 0n;
    const end = ledgers.find(({ account, amount }) => {
      sum += amount;
      return account.type !== posting.account.type || sum === posting.amount;
    });
    const isGroup = end?.account.type === posting.account.type && end.account !== posting.account;
    (isGroup ? groups : ledgers).unshift(posting);
  }
  return sumOf(ledgers) === 0n ? groups : [];
}

/** Opening balances that were voided stay void, but make way for other figures. */
async function identityOf(job: Job, date: string, postings: Posting[]): Promise<unknown[]> {
  let identity: unknown[] = ["balances"];
  const stands = standingCheck(job);
  for (;;) {
    const [keyed] = await withKeys(job, [{ identity, content: null }]);
    const [entry] = await job.book.entries.list({ key: keyed?.key, include_voided: true }).toArray();
    if (!entry?.voided_by || says(entry, date, postings) || (await stands(entry))) return identity;
    identity = ["balances", "after", entry.id];
  }
}

function says(entry: Entry, date: string, postings: Posting[]): boolean {
  const stored = entry.lines.map(({ account, debit = 0n, credit = 0n, segment }) => [account, debit - credit, segment]);
  const given = postings.map(({ account, amount, segment }) => [account.code, amount, segment]);
  return entry.true_date === date && stored.map(String).sort().join() === given.map(String).sort().join();
}
