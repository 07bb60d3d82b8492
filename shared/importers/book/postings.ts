import { compare } from "../../compare.ts";
import { addToGroup } from "../../groups.ts";
import { accountDenominations } from "../../money/denomination.ts";
import { type Denomination, toDecimal } from "../../money.ts";
import type { Account, Entry, Line } from "../../sdk/types.generated.ts";
import { cutOverCheck } from "./cut-over.ts";
import type { Draft, Posting } from "./draft.ts";
import { withKeys } from "./keys.ts";
import { chartOf, type Job, looseCode } from "./sheet.ts";
import { type Stage, stage } from "./stage.ts";
import { alreadyImported } from "./traces.ts";
import { reportTwins } from "./twins.ts";
import { makeWayForCorrections, standingCheck } from "./voided.ts";

const ROOT_TYPE = /^(asset|liabilit|equity|income|expense)/;

/**
 * Finds an account by its code, or else by a respelled code or a name that only one account has, or by the end of a
 * path such as "Expenses:Rent". A row may name it in several ways, which must not disagree.
 */
export async function accountFinder(job: Job) {
  const all = await chartOf(job);
  const byCode = new Map(all.map((account) => [account.code, account]));
  const alike = new Map<string, Account[]>();
  for (const account of all) {
    for (const spelling of new Set([account.code, account.name].map(looseCode))) {
      addToGroup(alike, spelling, account);
    }
  }

  const paths = new Map<Account, string>();

  function named(text: string): Account | undefined {
    const [match, another] = alike.get(looseCode(text)) ?? [];
    return byCode.get(text) ?? (another ? undefined : (match ?? withCode(text)));
  }

  /** Xero writes "Sales (200)", and QuickBooks Online "200 Sales". Both parts must be the account's. */
  function withCode(text: string): Account | undefined {
    const { code = "", name = "" } =
      (/^(?<name>.+) \((?<code>\S+)\)$/.exec(text) ?? /^(?<code>\S+) (?:- )?(?<name>.+)$/.exec(text))?.groups ?? {};
    return alike.get(looseCode(name))?.find((account) => looseCode(account.code) === looseCode(code));
  }

  function atEndOf(text: string): Account | undefined {
    const path = looseCode(text);
    // QuickBooks puts an account's number before its name.
    const end = path.split(":").at(-1)?.trim() ?? "";
    const [, code = end, name = end] = /^(\S+) · (.+)$/.exec(end) ?? [];
    const [type = ""] = path.includes(":") ? (ROOT_TYPE.exec(path) ?? []) : [];
    const [account, another] = (alike.get(code) ?? alike.get(name) ?? []).filter((account) =>
      account.type.startsWith(type),
    );
    // "Staff:Travel" and "Pupils:Travel" are two accounts.
    if (!account || another || (paths.get(account) ?? path) !== path) return undefined;
    paths.set(account, path);
    return account;
  }

  return (row: number, ...given: (string | undefined)[]): Account | undefined => {
    const texts = given.flatMap((text) => text || []);
    const [account, rival] = new Set(texts.flatMap((text) => named(text) ?? atEndOf(text) ?? []));
    // A short name must not settle what its own path contradicts.
    const path = texts.find((text) => text.includes(":") && !named(text) && !atEndOf(text));
    if (account && !rival && !path) return account;
    const text = path ?? texts.join(", ");
    const match = rival || alike.has(looseCode(text));
    const fault = match ? "may mean several accounts. Give the code." : "is no account of this book. Import it first.";
    job.problems.push({
      row,
      column: null,
      message: text ? `${JSON.stringify(text)} ${fault}` : "An account is missing.",
    });
    return undefined;
  };
}

export async function postingStage(job: Job, what: string, drafts: Draft[], whenUnbalanced: string): Promise<Stage> {
  const checkCutOver = cutOverCheck(job);
  const entries = drafts.map((draft) => {
    const postings = draft.postings.filter(({ amount }) => amount !== 0n).sort(byContent);
    const content = contentOf(draft);
    return { ...draft, postings, content, identity: identityOf(draft) };
  });

  const accounts = await chartOf(job);
  const keyed = await withKeys(job, entries);
  const held = await makeWayForCorrections(job, keyed);
  const { found: imported, unmatched } = await alreadyImported(job, keyed);
  await reportTwins(job, unmatched, standingCheck(job));

  return stage(what, keyed, {
    isThere: (draft) => draft.isThere || imported.has(draft),
    share: ({ postings }) => Math.max(postings.length, 2) / 1000,
    async send(batch, options) {
      const entries = batch.map(({ key, content, metadata }) => ({ key, ...content, metadata }));
      const { results } = await job.book.entries.importBatch(entries, options);
      if (options.dry_run) await checkCutOver(batch.filter((_, index) => results[index]?.status !== "replayed"));
      return results;
    },
    explain({ code }, { row, key, postings }) {
      const entry = code === "key_conflict" && held.get(key);
      if (entry) return [{ row, column: null, message: whyEdited(job, entry, accounts) }];
      const problems = postings.flatMap(({ row, account }) => {
        const fault = account.managed_as ? "is posted to only by the ledger" : account.archived && "is archived";
        return fault ? [{ row, column: null, message: `The account ${JSON.stringify(account.code)} ${fault}.` }] : [];
      });
      if (code.startsWith("account_") && problems.length > 0) return problems;
      if (code !== "unbalanced" && postings.length > 1) return undefined;
      const message = postings.length > 0 ? `${unequalSides(job, postings)} ${whenUnbalanced}` : "It has no amount.";
      return [{ row, column: null, message }];
    },
  });
}

/** The debits and credits of the first currency in which they differ. */
function unequalSides({ details }: Job, postings: Posting[]): string {
  const sum = (of: Denomination, sign: bigint) =>
    postings
      .filter(({ account, amount }) => account.currency === of.currency && amount * sign > 0n)
      .reduce((all, { amount }) => all + amount * sign, 0n);
  const uneven = postings.map(({ account }) => account).find((of) => sum(of, 1n) !== sum(of, -1n)) ?? details;
  const [debits, credits] = [1n, -1n].map((sign) => written(details, sum(uneven, sign), uneven));
  return `Debits are ${debits} and credits are ${credits}.`;
}

function written(book: Denomination, amount: bigint, { currency, exponent }: Denomination): string {
  return toDecimal(amount, exponent) + (currency === book.currency ? "" : ` ${currency}`);
}

function whyEdited({ details }: Job, { id, true_date, memo, lines, voided_by }: Entry, accounts: Account[]): string {
  const denominationOf = accountDenominations(details, accounts);
  const first = denominationOf(lines[0]?.account);
  const inFirst = lines.filter(({ account }) => denominationOf(account).currency === first.currency);
  const total = written(
    details,
    inFirst.reduce((sum, { debit = 0n }) => sum + debit, 0n),
    first,
  );
  return (
    `The book already has this, with other content: entry ${id} of ${true_date}, for ${total}` +
    `${memo ? `, with the memo ${JSON.stringify(memo)}` : ""}. ` +
    `Undo the edit, or void ${voided_by ? "the amendment that replaced it" : "that entry"} and import again.`
  );
}

export function identityOf(draft: Omit<Draft, "row">): unknown[] {
  return draft.identity ?? ["content", contentOf(draft), ...(draft.family ?? [])];
}

export function contentOf({ date, memo, postings }: Pick<Draft, "date" | "memo" | "postings">) {
  // A retry must repeat the lines in order, however the file's rows were sorted since.
  return {
    date,
    memo,
    lines: postings
      .filter(({ amount }) => amount !== 0n)
      .sort(byContent)
      .map(toLine),
  };
}

function byContent(a: Posting, b: Posting): number {
  return (
    Number(a.amount < 0n) - Number(b.amount < 0n) ||
    compare(a.account.code, b.account.code) ||
    compare(a.segment ?? "", b.segment ?? "") ||
    compare(a.wallet ?? "", b.wallet ?? "") ||
    Number(a.amount - b.amount)
  );
}

function toLine({ account: { code: account }, amount, segment, wallet }: Posting): Line {
  return amount > 0n ? { account, debit: amount, segment, wallet } : { account, credit: -amount, segment, wallet };
}
