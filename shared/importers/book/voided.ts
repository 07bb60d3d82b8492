import { serial } from "../../compare.ts";
import type { Entry } from "../../sdk/types.generated.ts";
import { firstDayOf, yearOf } from "./keys.ts";
import type { Job } from "./sheet.ts";
import { type Keyed, textOfLine } from "./traces.ts";

/** Tells whether an entry stands, as it is or as last amended. */
export function standingCheck({ book }: Job): (entry: Entry) => Promise<boolean> {
  async function readAmendments() {
    const amendments = new Map<string, Entry>();
    for await (const entry of book.entries.list({ source: "manual", include_voided: true, limit: 1000 })) {
      if (entry.replaces) amendments.set(entry.replaces, entry);
    }
    return amendments;
  }
  let reading: ReturnType<typeof readAmendments> | undefined;

  return async (entry) => {
    if (!entry.voided_by) return true;
    reading ??= readAmendments();
    const amendments = await reading;
    let latest = entry;
    for (let next = amendments.get(entry.id); next; next = amendments.get(next.id)) latest = next;
    return !latest.voided_by;
  };
}

const stemOf = (key: string) => key.slice(0, key.lastIndexOf(":") + 1);

/**
 * A voucher that was voided stays void, but makes way for other content, which takes the number's next ordinal.
 * Changes the keys of such drafts, and returns the entries that the vouchers' keys lead to.
 */
export async function makeWayForCorrections(job: Job, drafts: Keyed[]): Promise<Map<string, Entry>> {
  const numbers = new Map<string, { drafts: Keyed[]; entries: Entry[] }>();
  const days = new Set<string>();
  for (const draft of drafts.filter(({ identity, isThere }) => identity?.[0] === "voucher" && !isThere)) {
    const number = numbers.get(stemOf(draft.key)) ?? { drafts: [], entries: [] };
    number.drafts.push(draft);
    numbers.set(stemOf(draft.key), number);
    days.add(draft.date);
  }
  const byKey = new Map<string, Entry>();
  const [first, ...later] = [...days].sort();
  if (!first) return byKey;

  // The correction may be to the date, and a number holds for a fiscal year.
  const { fiscal_year_start: start, calendar } = job.details;
  const from = firstDayOf(yearOf(first, start, calendar), start, calendar);
  const to = firstDayOf(yearOf(later.at(-1) ?? first, start, calendar) + 1, start, calendar);
  for await (const entry of job.book.entries.list({ from, to, include_voided: true, limit: 1000 })) {
    const number = numbers.get(stemOf(entry.key));
    number?.entries.push(entry);
    if (number) byKey.set(entry.key, entry);
  }

  const stands = standingCheck(job);
  for (const [stem, { drafts, entries }] of numbers) {
    if (!entries.some(({ voided_by }) => voided_by)) continue;
    const unmatched = new Set(entries.toSorted((a, b) => Number(!!a.voided_by) - Number(!!b.voided_by)));
    const changed = drafts.filter((draft) => {
      const same = [...unmatched].find((entry) => isSame(entry, draft));
      if (same) draft.key = same.key;
      return !(same && unmatched.delete(same));
    });
    const standing: string[] = [];
    for (const entry of unmatched) if (await stands(entry)) standing.push(entry.key);
    let ordinal = Math.max(...entries.map(({ key }) => Number(key.slice(stem.length))));
    // Under the key of an entry that stands, it is refused as an edit.
    for (const draft of changed) draft.key = standing.shift() ?? `${stem}${++ordinal}`;
  }
  return byKey;
}

function isSame(entry: Entry, { date, memo, content }: Keyed): boolean {
  return (
    serial([entry.true_date, entry.memo, entry.lines.map(textOfLine).sort()]) ===
    serial([date, memo, content.lines.map(textOfLine).sort()])
  );
}
