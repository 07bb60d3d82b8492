import { compare, serial } from "../../compare.ts";
import { addToGroup } from "../../groups.ts";
import { abs } from "../../money/arithmetic.ts";
import { toDecimal } from "../../money.ts";
import type { OpeningDues } from "../../sdk/types.generated.ts";
import { type Held, type ImportedDues, importedDues, type Owed } from "./imported-dues.ts";
import { digestOf } from "./keys.ts";
import { type Job, looseCode } from "./sheet.ts";
import { oneOfBatch, type Stage, stage, standIns } from "./stage.ts";

/** A row with its key, and with what the book has under that key. */
type Placed = Owed & { key: string; held?: Held };

/** Sorts after all dues, so that a settled row takes no ordinal from them. */
const SETTLED = { settled: true };

export async function duesStage(job: Job, rows: Owed[], known: Map<string, unknown>): Promise<Stage> {
  const { billing } = job.book;
  const imported = await importedDues(job, rows, known);
  const groups = new Map<string, Owed[]>();
  for (const row of rows) addToGroup(groups, await stemOf(job, row), row);
  const placed: Placed[] = [];
  for (const [stem, group] of groups) placed.push(...(await place(stem, group, imported)));
  const claimed = new Set(placed.map(({ held }) => held));

  /** The same dues, as a file gave them that differs from this one in having a subject. */
  async function twinOf(row: Owed): Promise<Held | undefined> {
    const unclaimed = imported.of(row.payer).filter((held) => !held.isVoid && !claimed.has(held));
    if (unclaimed.length === 0) return undefined;
    if (!row.subject) return job.options.series ? undefined : unclaimed[0];
    const bare = { ...row, subject: undefined };
    const { standing } = await imported.historyOf(`${await stemOf(job, bare)}:1`, bare);
    return unclaimed.find((held) => held === standing);
  }

  const dues: { row: number; opening: OpeningDues }[] = [];
  for (const owed of placed.sort((a, b) => a.row - b.row)) {
    const { row, key, held, content } = owed;
    const twin = !held && content && (await twinOf(owed));
    if (twin) job.problems.push({ row, column: null, message: twinMessage(job, twin) });
    else if (held && !isSame(held, owed))
      job.problems.push({ row, column: null, message: editMessage(job, held, owed) });
    else if (content) dues.push({ row, opening: { key, ...content } });
  }

  return stage("dues", dues, {
    share: oneOfBatch,
    async send(batch, options) {
      const openings = batch.map(({ opening }) => opening);
      const codes = openings.map(({ payer }) => payer);
      return (await billing.importOpeningDues({ openings, payers: standIns(codes, known, options) }, options)).results;
    },
    explain({ code }, { row, opening }) {
      if (code !== "key_conflict") return undefined;
      const message =
        `The book already has this, with other content: payer ${opening.payer} has dues or an advance with another ` +
        "due date, or another spelling of the subject. Give those as they were imported.";
      return [{ row, column: null, message }];
    },
  });
}

/** A key less its ordinal. Books hold these for ever: to change the recipe would double every import. */
async function stemOf(job: Job, { payer, subject = "" }: Owed): Promise<string> {
  return `import:${await digestOf(job, ["dues", payer, looseCode(subject)])}`;
}

/** Gives ordinals to the rows of one payer and subject. A row that is in the book keeps its own, whatever was added. */
async function place(stem: string, rows: Owed[], imported: ImportedDues): Promise<Placed[]> {
  const waiting = rows.toSorted((a, b) => compare(serial(a.content ?? SETTLED), serial(b.content ?? SETTLED)));
  const free: Awaited<ReturnType<ImportedDues["historyOf"]>>[] = [];
  for (let ordinal = 1; ; ordinal++) {
    const slot = await imported.historyOf(`${stem}:${ordinal}`, (waiting[ordinal - 1] ?? waiting[0]) as Owed);
    if (ordinal > rows.length && slot.history.length === 0) break;
    free.push(slot);
  }

  const placed: Placed[] = [];
  for (const isVoid of [false, true]) {
    for (const slot of [...free]) {
      for (const { key, held } of slot.history) {
        const index = held.isVoid === isVoid ? waiting.findIndex((row) => isSame(held, row)) : -1;
        if (index < 0) continue;
        placed.push(...waiting.splice(index, 1).map((row) => ({ ...row, key, held })));
        free.splice(free.indexOf(slot), 1);
        break;
      }
    }
  }
  // A row that matches nothing is an edit of what still stands, before it is anything new.
  free.sort((a, b) => Number(!a.standing) - Number(!b.standing));
  const rest = free.flatMap(({ nextKey, standing }, index) => {
    const row = waiting[index];
    return row ? [{ ...row, key: nextKey, held: standing }] : [];
  });
  return [...placed, ...rest];
}

function isSame(held: Held, { content }: Owed): boolean {
  if (held.amount !== content?.amount || held.date !== content.date) return false;
  return held.amount < 0n || held.due_on === (content.due_on ?? content.date);
}

function inWords({ details }: Job, { amount, date, due_on }: { amount: bigint; date?: string; due_on?: string }) {
  const figure = toDecimal(abs(amount), details.exponent);
  const days = `${date ? ` at ${date}` : ""}${due_on && due_on !== date ? `, due on ${due_on}` : ""}`;
  return `${amount < 0n ? "an advance" : "dues"} of ${figure}${days}`;
}

function nameOf({ id, amount, standsAs }: Held): string {
  return `the ${amount < 0n ? "credit" : "invoice"} with the id ${standsAs ?? id}`;
}

function editMessage(job: Job, held: Held, { content }: Owed): string {
  return (
    `The book already has this, with other content: it was imported as ${inWords(job, held)}, and now reads as ` +
    `${inWords(job, content ?? { amount: 0n })}. If the file is right, void ${nameOf(held)}, and import it again.`
  );
}

function twinMessage(job: Job, twin: Held): string {
  return (
    `The book may already have this, under another subject or none: ${nameOf(twin)} was imported as ` +
    `${inWords(job, twin)}. If they are the same, remove the row or void that. If not, import the row in a new series.`
  );
}
