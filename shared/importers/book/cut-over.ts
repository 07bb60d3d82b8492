import { BROUGHT_FORWARD } from "../../exporters/source.ts";
import type { Book } from "../../sdk/ledger.ts";
import type { Entry } from "../../sdk/types.generated.ts";
import type { Job } from "./sheet.ts";

/** The memo of an imported trial balance, by which later imports find it. */
export const OPENING_MEMO = "Opening balances";

interface NewRow {
  row: number;
  date: string;
  memo?: string;
  identity: unknown[];
}

/**
 * Opening balances hold all that happened through their day, so nothing else may be dated on or before it.
 * What this returns reports the rows that would count twice. Give it only rows that the book does not have yet.
 */
export function cutOverCheck(job: Job): (rows: NewRow[]) => Promise<void> {
  const { book } = job;
  let openings: Promise<Entry[]> | undefined;

  return async (rows) => {
    for (const { row, date, memo, identity } of rows) {
      openings ??= openingEntries(book);
      const isOpening = identity[0] === "balances" || memo?.startsWith(BROUGHT_FORWARD);
      const message = isOpening ? await whyNotOpen(book, date, memo, await openings) : whyNotPost(date, await openings);
      if (message) job.problems.push({ row, column: null, message });
    }
  };
}

function whyNotPost(date: string, openings: Entry[]): string | undefined {
  const opening = openings.find((entry) => date <= entry.date);
  if (!opening) return undefined;
  return (
    `It is dated ${date}, so the opening balances of ${opening.date} (entry ${opening.id}) hold it already. ` +
    "Remove the row, or void that entry and open the book on an earlier day."
  );
}

async function whyNotOpen(book: Book, date: string, memo: string | undefined, openings: Entry[]) {
  const isExported = memo?.startsWith(BROUGHT_FORWARD);
  // Each branch may bring its own balances for the same day, and an export brings them in two entries.
  const isBranch = ({ id }: Entry) =>
    openings.some((opening) => opening.id === id && (isExported ? opening.memo === memo : opening.date === date));
  const wayOn = isExported
    ? "Export the days without opening balances (--no-opening)"
    : "Give the balances of a day before that";
  for await (const entry of book.entries.list({ to: date, order: "oldest", limit: 500 })) {
    if (isOpeningDues(entry) || isBranch(entry)) continue;
    return (
      `The book has entries on or before ${date}, which these balances would count again. The first is entry ` +
      `${entry.id}, of ${entry.date}. ${wayOn}, or void those entries.`
    );
  }
  return whyNotPost(
    date,
    openings.filter((opening) => !isBranch(opening)),
  );
}

/** They break down the trial balance's receivables, which stand on the same equity account. */
function isOpeningDues({ source, lines }: Entry): boolean {
  return source === "billing" && lines.every(({ account, payer_id }) => payer_id || account === "opening_equity");
}

/** The imported opening balances that stand, as last amended. */
async function openingEntries({ entries }: Book): Promise<Entry[]> {
  const filter = { include_voided: true, order: "oldest", limit: 1000 } as const;
  const searches = [OPENING_MEMO, BROUGHT_FORWARD].map((search) => entries.list({ ...filter, search }).toArray());
  const named = (await Promise.all(searches)).flat();
  const versions = named.filter(
    ({ key, memo }) => key.startsWith("import:") && (memo === OPENING_MEMO || memo?.startsWith(BROUGHT_FORWARD)),
  );
  if (versions.every(({ voided_by }) => !voided_by)) return versions;

  // An amendment may have another memo, but it is still among the book's earliest entries.
  const known = [...named, ...(await entries.list({ ...filter, source: "manual" }).page()).items];
  for (const { id } of versions) {
    const amended = known.find(({ replaces }) => replaces === id);
    if (amended) versions.push(amended);
  }
  return versions.filter(({ voided_by }) => !voided_by);
}
