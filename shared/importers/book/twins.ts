// A row whose key is new may still be one that the book has: labelled otherwise by another file, or edited since.

import { serial } from "../../compare.ts";
import { addToGroup } from "../../groups.ts";
import type { Entry, Line } from "../../sdk/types.generated.ts";
import type { Label } from "./draft.ts";
import { digestOf, familiesOn } from "./keys.ts";
import type { Job } from "./sheet.ts";
import { textOfLine, type Unmatched } from "./traces.ts";

interface Content {
  date: string;
  memo?: string | null;
  lines: Line[];
}

/** Each of these leaves out what one edit would change: the memo, the day, or the amounts or accounts. */
function likenessesOf({ date, memo, lines }: Content): [sameMoney: string, ...edited: string[]] {
  const texts = lines.map(textOfLine).sort();
  const accounts = lines.map(({ account }) => account).sort();
  return [serial(["memo", date, texts]), serial(["day", memo, texts]), serial(["lines", date, memo ?? accounts])];
}

/** Reports each new row that an entry of the book may stand for already. */
export async function reportTwins(job: Job, unmatched: Unmatched, stands: (entry: Entry) => Promise<boolean>) {
  const { drafts, entries, isRepeat } = unmatched;
  const alike = new Map<string, Entry[]>();
  for (const entry of drafts.length > 0 ? entries : []) {
    for (const likeness of likenessesOf(entry)) addToGroup(alike, likeness, entry);
  }
  const labels = new Map<Entry, Label>();

  async function find(likenesses: string[], fits: (entry: Entry, label: Label) => boolean) {
    for (const entry of likenesses.flatMap((likeness) => alike.get(likeness) ?? [])) {
      const label = labels.get(entry) ?? (await labelOf(job, entry));
      labels.set(entry, label);
      if (fits(entry, label) && (await stands(entry))) return entry;
    }
    return undefined;
  }

  for (const draft of drafts.filter(({ label }) => label)) {
    const [sameMoney, otherDay = "", otherLines = ""] = likenessesOf(draft.content);
    const aliases = alike.has(sameMoney) ? (draft.aliases ?? []) : [];
    const digests = await Promise.all(aliases.map((alias) => digestOf(job, alias)));
    const twin = await find([sameMoney], (entry, label) => {
      if (digests.some((digest) => entry.key.includes(digest))) return true;
      const isSaidAlike = (entry.memo ?? undefined) === draft.memo;
      if (label === "none") return draft.label !== "none" || isRepeat || !entry.memo || !draft.memo || isSaidAlike;
      return !job.options.series && (label !== draft.label || (isRepeat && isSaidAlike));
    });
    const edits = { none: [otherDay, otherLines], reference: job.options.series ? [] : [otherDay], number: [] };
    const edited =
      twin ?? (await find(isRepeat && draft.label ? edits[draft.label] : [], (_, of) => of === draft.label));
    if (!edited) continue;
    const doubt = twin
      ? `It seems to be entry ${twin.id}, which has the same day and lines, but was imported with another voucher ` +
        "number, type, reference or memo, or with none. Give the columns of that file, or remove the row."
      : `It seems to be an edit of entry ${edited.id} of ${edited.date}, which an earlier import posted and this ` +
        "file no longer has. Void that entry and import again, or undo the edit.";
    const message = `${doubt} If it is another entry, import it in a file of its own, with a series.`;
    job.problems.push({ row: draft.row, column: null, message });
  }
}

/** A key shows for certain only that its entry has no label in this series. Another series' passes for labelled. */
async function labelOf(job: Job, { key, date, memo, lines }: Entry): Promise<Label> {
  const [, identity, , family] = key.split(":");
  const posted = lines.map(({ account, debit, credit, segment, wallet }) => ({
    account,
    debit,
    credit,
    segment,
    wallet,
  }));
  const unlabelled = family ? familiesOn(date) : [["content", { date, memo: memo ?? undefined, lines: posted }]];
  const digests = await Promise.all(unlabelled.map((alias) => digestOf(job, alias)));
  if (digests.includes(family ?? identity ?? "")) return "none";
  return family ? "reference" : "number";
}
