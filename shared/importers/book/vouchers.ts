import { addDays } from "../../calendar/days.ts";
import { serial } from "../../compare.ts";
import { sumOf } from "../../money/arithmetic.ts";
import type { JournalRow } from "./journal-rows.ts";
import { familyAs, USUAL_TYPES, yearOf } from "./keys.ts";
import { REVISION_DAYS } from "./provisional-days.ts";
import { type Job, looseCode } from "./sheet.ts";

/** The rows of one entry. */
export interface Voucher {
  rows: [JournalRow, ...JournalRow[]];
  date: string;
  identity?: unknown[];
  /** What it shares with the entries whose rows, sorted otherwise, might have been grouped with its own. */
  family?: unknown[];
  isBad: boolean;
}

export const originOf = ({ values }: Pick<JournalRow, "values">): string => (values["Book id"] ?? "").toLowerCase();

export function numberedAs(job: Job, origin: string, date: string, type = "", number = ""): unknown[] {
  const year = yearOf(date, job.details.fiscal_year_start, job.details.calendar);
  return ["voucher", origin, year, looseCode(type), looseCode(number)];
}

/** A key does not show its type, so these are a voucher's number and reference without one or with each usual one. */
export function aliasesOf(job: Job, { rows: [first], date }: Voucher): unknown[][] {
  const { number, reference, values } = first;
  const types = values["Voucher type"] ? ["", values["Voucher type"]] : ["", ...USUAL_TYPES];
  return types.flatMap((type) => [
    ...(number ? [numberedAs(job, originOf(first), date, type, number)] : []),
    ...(reference ? [familyAs(originOf(first), date, type, reference)] : []),
  ]);
}

/** What a voucher was known by if a correction of the calendar has since moved its day into another fiscal year. */
export function earlierNumbering(job: Job, { rows: [first], date, identity }: Voucher): unknown[] | undefined {
  if (!identity || job.details.calendar !== "bikram-sambat") return undefined;
  return [-REVISION_DAYS, REVISION_DAYS]
    .map((days) => numberedAs(job, originOf(first), addDays(date, days), first.values["Voucher type"], first.number))
    .find((other) => serial(other) !== serial(identity));
}

/** The rows' differing memos, less what saving a file may change unseen, which would make a new entry of it. */
export function joinMemos(memos: (string | undefined)[]): string | undefined {
  const plain = memos.flatMap(
    (memo) =>
      memo
        ?.normalize("NFC")
        .replace(/\r\n?/g, "\n")
        .replace(/\p{Zs}/gu, " ") || [],
  );
  return [...new Set(plain)].sort().join("; ") || undefined;
}

/** Rows that share a voucher number are one entry. Without one, rows of a day are an entry as soon as they balance. */
export function groupVouchers(job: Job, rows: JournalRow[], isRowPerEntry: boolean, dateHeading: string): Voucher[] {
  const vouchers: Voucher[] = [];
  const numbered = new Map<string, Voucher>();
  const report = (row: number, message: string) => job.problems.push({ row, column: dateHeading, message });
  let above: Voucher | undefined;

  for (const read of rows) {
    const { row, values, number, reference, continues } = read;
    const { Date: date = (isRowPerEntry ? undefined : above?.date) ?? "", "Voucher type": type = "" } = values;
    const identity = number ? numberedAs(job, originOf(read), date, type, number) : undefined;
    const label = isRowPerEntry ? undefined : JSON.stringify(identity ?? values["Entry index"]);
    const isAnother = !!reference && reference !== above?.rows[0].reference;
    const earlier = continues && !isAnother ? above : label ? numbered.get(label) : undefined;

    if (earlier) {
      if (values.Date && earlier.date !== date) {
        report(row, `Row ${earlier.rows[0].row} dates this voucher ${earlier.date}. A voucher has one date.`);
        earlier.isBad = true;
      }
      earlier.rows.push(read);
      earlier.isBad ||= read.isBad;
      above = earlier;
      continue;
    }
    if (!values.Date && !read.isBad) report(row, "The cell is empty, and an entry's first row needs a date.");
    const family = !number && reference ? familyOf(read, date) : undefined;
    above = { rows: [read], date, identity, family, isBad: read.isBad || !values.Date };
    if (label) numbered.set(label, above);
    vouchers.push(above);
  }

  const isPiece = (voucher: Voucher) =>
    !isRowPerEntry &&
    !voucher.identity &&
    !voucher.rows[0].values["Entry index"] &&
    (voucher.isBad || imbalanceOf(voucher));
  const pieces = vouchers.filter(isPiece).map((piece) => ({ ...piece, family: familyOf(piece.rows[0], piece.date) }));
  const byMemo = joinPieces(pieces, ({ family, rows }) => [family, joinMemos(rows.map(({ memo }) => memo))]);
  const whole = [...vouchers, ...byMemo].filter((voucher) => !isPiece(voucher));
  const byDay = joinPieces(byMemo.filter(isPiece), ({ family }) => family);
  return [...whole, ...byDay].sort(byRow);
}

function familyOf(read: JournalRow, date: string): unknown[] {
  return familyAs(originOf(read), date, read.values["Voucher type"], read.reference);
}

/** Adds each piece to the last that is like it, until they balance. */
function joinPieces(pieces: Voucher[], likeness: (piece: Voucher) => unknown): Voucher[] {
  const joined: Voucher[] = [];
  const open = new Map<string, { voucher: Voucher; total: bigint }>();
  for (const piece of pieces) {
    const label = JSON.stringify(likeness(piece));
    const earlier = open.get(label);
    const voucher: Voucher = earlier?.voucher ?? { ...piece, rows: [...piece.rows] };
    const newTotal = (earlier?.total ?? 0n) + imbalanceOf(piece);
    if (earlier) for (const row of piece.rows) voucher.rows.push(row);
    else joined.push(voucher);
    voucher.isBad ||= piece.isBad;
    if (newTotal === 0n && !voucher.isBad) open.delete(label);
    else open.set(label, { voucher, total: newTotal });
  }
  return joined;
}

function imbalanceOf({ rows }: Voucher): bigint {
  return sumOf(rows.flatMap(({ postings }) => postings));
}

function byRow(a: Voucher, b: Voucher): number {
  return a.rows[0].row - b.rows[0].row;
}
