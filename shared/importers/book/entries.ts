import { serial } from "../../compare.ts";
import { bookMark } from "../../exporters/journal-csv.ts";
import { refuseFile } from "../../tables/error.ts";
import type { Draft, Trace } from "./draft.ts";
import { firstTracer } from "./first-keys.ts";
import { readJournal } from "./journal-rows.ts";
import { contentOf, postingStage } from "./postings.ts";
import { keepFirstDays, provisionalMark } from "./provisional-days.ts";
import type { Job } from "./sheet.ts";
import type { Stage } from "./stage.ts";
import { checkStruck } from "./struck.ts";
import { aliasesOf, earlierNumbering, groupVouchers, joinMemos, originOf, type Voucher } from "./vouchers.ts";

export async function planEntries(job: Job): Promise<Stage[]> {
  const { table, rows, isRowPerEntry, isDayBook, hasUnposted, struck } = await readJournal(job);
  const marks = await keepFirstDays(job, [...rows, ...struck]);
  const vouchers = groupVouchers(job, rows, isRowPerEntry, table.places.get("Date")?.heading ?? "Date");
  if (isDayBook && isCondensed(vouchers)) {
    refuseFile(
      "Each voucher shows one side only, as in Tally's condensed day book, so the other accounts are unknown. " +
        "Export the day book in its detailed format (Alt+F1 in Tally.ERP 9, Alt+F5 in TallyPrime).",
    );
  }
  await checkStruck(job, struck, vouchers, isRowPerEntry);
  const firstTrace = firstTracer(job, table);

  const drafts = vouchers
    .filter(({ isBad }) => !isBad)
    .map((voucher): Draft => {
      const { rows, date, identity, family } = voucher;
      const memo = joinMemos(rows.map((row) => row.memo));
      const draft = { row: rows[0].row, date, memo, identity, family, postings: rows.flatMap((row) => row.postings) };

      const first = firstTrace(voucher);
      const [head] = first.values();
      const then = [head?.identity, head?.date, joinMemos([...first.values()].map(({ memo }) => memo))];
      const now = [identity ?? ["content", contentOf(draft)], date, memo];
      // 0.1.0 posted the rows that are now left out, and counted them in its ordinals.
      const traces: Trace[] = family || hasUnposted || serial(then) !== serial(now) ? [first] : [];
      const known = family ?? earlierNumbering(job, voucher);
      if (known) {
        traces.push(new Map(rows.map(({ row, memo }) => [row, { identity: known, date, memo: joinMemos([memo]) }])));
      }
      return {
        ...draft,
        traces,
        metadata: marks.get(date) ?? provisionalMark(job, date),
        label: rows[0].number ? "number" : rows[0].reference ? "reference" : "none",
        aliases: aliasesOf(job, voucher),
        isThere: originOf(rows[0]) === bookMark(job.details.id),
      };
    });

  const whenUnbalanced = "They must be equal, over the rows that share a voucher number.";
  const hint = table.places.has("Particulars") ? " From Tally, export the day book in its detailed format." : "";
  return [await postingStage(job, "entries", drafts, whenUnbalanced + hint)];
}

function isCondensed(vouchers: Voucher[]): boolean {
  const sideCounts = vouchers
    .filter(({ identity }) => identity)
    .map(({ rows }) => (["Debit", "Credit"] as const).filter((side) => rows.some(({ values }) => values[side])).length);
  return sideCounts.includes(1) && !sideCounts.includes(2);
}
