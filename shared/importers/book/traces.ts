import { serial } from "../../compare.ts";
import { addToGroup } from "../../groups.ts";
import type { Entry, Line } from "../../sdk/types.generated.ts";
import type { Draft, Trace } from "./draft.ts";
import { digestOf } from "./keys.ts";
import type { Job } from "./sheet.ts";

export type Keyed = Draft & { key: string; content: { date: string; memo?: string; lines: Line[] } };

/** What a file and the book have not in common, among the imported entries of the file's days. */
export interface Unmatched {
  drafts: Keyed[];
  entries: Entry[];
  /** The file has other rows that the book holds, so it is likely a later version of an earlier file. */
  isRepeat: boolean;
}

/** One line of an imported entry. It can stand for only one row of the file. */
interface Held {
  entry: Entry;
  line: string;
  isClaimed: boolean;
}

/** A posting, and the lines among which it may be. */
interface Candidates {
  line: string;
  memo?: string;
  held: Held[];
}

const lineText = (account: string, amount: bigint, segment?: string) => serial([account, amount, segment ?? ""]);
export const textOfLine = ({ account, debit = 0n, credit = 0n, segment }: Line) =>
  lineText(account, debit - credit, segment);

/** The drafts that the book holds under a key that one of their traces leads to. An edited one is reported too. */
export async function alreadyImported(job: Job, drafts: Keyed[]): Promise<{ found: Set<Draft>; unmatched: Unmatched }> {
  const found = new Set<Draft>();
  const days = drafts.flatMap(({ date, traces = [] }) => [
    date,
    ...traces.flatMap((trace) => [...trace.values()].map(({ date }) => date)),
  ]);
  const [from, ...later] = [...new Set(days)].sort();
  if (!from) return { found, unmatched: { drafts: [], entries: [], isRepeat: false } };

  const byKey = new Map<string, Held[]>();
  const byDigest = new Map<string, Held[]>();
  for await (const entry of job.book.entries.list({
    from,
    to: later.at(-1) ?? from,
    include_voided: true,
    limit: 500,
  })) {
    if (!entry.key.startsWith("import:")) continue;
    const lines = entry.lines.map((line) => ({ entry, line: textOfLine(line), isClaimed: false }));
    byKey.set(entry.key, lines);
    for (const digest of entry.key.match(/[0-9a-f]{32}/g) ?? []) {
      for (const line of lines) addToGroup(byDigest, digest + entry.date, line);
    }
  }

  async function candidatesOf({ postings }: Draft, trace: Trace): Promise<Candidates[]> {
    const digests = new Map<unknown[], string>();
    const all: Candidates[] = [];
    for (const { row, account, amount, segment } of postings) {
      const { identity = [], date, memo } = trace.get(row) ?? {};
      const digest = digests.get(identity) ?? (await digestOf(job, identity));
      digests.set(identity, digest);
      all.push({ line: lineText(account.code, amount, segment), memo, held: byDigest.get(digest + date) ?? [] });
    }
    return all;
  }

  const others = drafts.filter((draft) => !claimOwn(draft, byKey.get(draft.key) ?? []));
  const missed: [Draft, Candidates[]][] = [];
  for (const draft of byKey.size > 0 ? others : []) {
    for (const trace of draft.traces ?? []) {
      if (found.has(draft)) break;
      const candidates = await candidatesOf(draft, trace);
      if (claim(candidates)) found.add(draft);
      else if (draft.label !== "none") missed.push([draft, candidates]);
    }
  }

  for (const [draft, candidates] of missed) {
    if (found.has(draft) || !candidates.some(seemsEdited)) continue;
    const message =
      "The book already has this day, reference and memo, with other lines. " +
      "Undo the edit, or make it in the book. If it is another entry, give it another memo.";
    job.problems.push({ row: draft.row, column: null, message });
    found.add(draft);
  }

  const isClaimed = (lines: Held[]) => lines.some((line) => line.isClaimed);
  const unmatched = {
    drafts: others.filter((draft) => !found.has(draft) && !draft.isThere && !byKey.has(draft.key)),
    entries: [...byKey.values()].flatMap((lines) => (isClaimed(lines) ? [] : (lines[0]?.entry ?? []))),
    isRepeat: [...byKey.values()].some(isClaimed),
  };
  return { found, unmatched };
}

function seemsEdited({ memo, held }: Candidates): boolean {
  return held.some(({ entry, isClaimed }) => !isClaimed && (memo ? says(entry, memo) : !entry.memo));
}

function says(entry: Entry, memo: string): boolean {
  return `; ${entry.memo}; `.includes(`; ${memo}; `);
}

/** An entry that a draft will replay stands for no other. */
function claimOwn(draft: Keyed, own: Held[]): boolean {
  const { date, memo, content } = draft;
  const stored = [own[0]?.entry.date, own[0]?.entry.memo, own.map(({ line }) => line).sort()];
  if (serial(stored) !== serial([date, memo, content.lines.map(textOfLine).sort()])) return false;
  for (const line of own) line.isClaimed = true;
  // No file gives it, so it must not make the replay a conflict.
  draft.metadata = own[0]?.entry.metadata ?? undefined;
  return true;
}

/** Claims a line for every posting, or for none. */
function claim(candidates: Candidates[]): boolean {
  const claimed: Held[] = [];
  for (const { line: text, memo, held } of candidates) {
    const match = held.find(
      ({ entry, line, isClaimed }) => !isClaimed && line === text && (!memo || says(entry, memo)),
    );
    if (!match) {
      for (const line of claimed) line.isClaimed = false;
      return false;
    }
    match.isClaimed = true;
    claimed.push(match);
  }
  return claimed.length > 0;
}
