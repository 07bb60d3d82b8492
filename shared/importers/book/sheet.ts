import { daysBetween } from "../../calendar/days.ts";
import { plainText } from "../../money/notation.ts";
import type { Book } from "../../sdk/ledger.ts";
import type { Account, BookDetails } from "../../sdk/types.generated.ts";
import { isBlank, textOf } from "../../tables/cell.ts";
import { type Column, holdsMoney, refuseForeign, type TableOptions } from "../../tables/columns.ts";
import { possibleDays } from "../../tables/dates.ts";
import { type Problem, refuseFile } from "../../tables/error.ts";
import { findTable, type Table } from "../../tables/find.ts";
import type { Stake } from "../../tables/guard.ts";
import { A_TOTAL, type LeftOut } from "../../tables/plan.ts";
import { readCells, type TableRow } from "../../tables/read.ts";
import { placeSide } from "./sides.ts";

export interface ReadOptions extends Omit<TableOptions, "denomination"> {
  /** The cut-over, for opening figures whose file has no date column. It is Gregorian, whatever `calendar` is. */
  date?: string;
  /** Keeps this file's keys apart from those of files that number their vouchers alike. */
  series?: string;
  /** The calling code, such as "+91", of the phone numbers that have none. */
  phoneCountry?: string;
}

/** One import. Planners add to its problems, and go on with the rows that they can read. */
export interface Job {
  book: Book;
  details: BookDetails;
  bytes: Uint8Array | ArrayBuffer;
  options: ReadOptions;
  problems: Problem[];
  unread: string[];
  leftOut: LeftOut[];
  /** The table as it was found, with every row, and the columns that were sought. */
  found?: { table: Table; columns: readonly Column[] };
  /** What to guard, for a planner that guards the rest itself. */
  stakes?: Stake[];
  chart?: Account[];
}

const TOTAL = /^(grand|sub|g\.?)?[ -]?totals?[ :=-]*$/i;
const SUMMED = `dues?, outstanding, pending, arrears, amount, balances?, fees?, receivables?, payables?, assets?,
  liabilit(y|ies), equity, income, revenue, expenses?, expenditure`.replace(/,\s+/g, "|");
/** "Total dues" and "Class 4 total" are totals, but "Total Solutions" may be a customer. */
const NAMED_TOTAL = new RegExp(
  `^(grand |sub[ -]?)?total ((for|of|class|grade|section)\\b|[(:-]|(.* )?(${SUMMED})[ :-]*$)|\\s(sub-?)?total[ :-]*$`,
  "i",
);

/** The footer of a QuickBooks report. */
const PRINTED_AT = /^((accrual|cash) basis )?\w+day, \w+ \d\d?, \d{4} \d\d?:\d\d/i;

/** The book's accounts, read once for an import. */
export async function chartOf(job: Job): Promise<Account[]> {
  job.chart ??= await job.book.accounts.list({ include_archived: true, limit: 1000 }).toArray();
  return job.chart;
}

export function tableOptions({ options, details }: Job): TableOptions {
  return { ...options, denomination: details, timeZone: details.time_zone };
}

/** The file's table, less its totals. The first of `columns` is the one that says what a row is about. */
export async function findSheet(job: Job, columns: readonly Column[]): Promise<Table> {
  const table = await findTable(job.bytes, columns, tableOptions(job));
  checkCurrency(job, table, columns);
  placeSide(table, columns);
  const subject = table.places.get(columns[0]?.name ?? "")?.index ?? -1;
  // In a journal, a row with no date is a line of the entry above, and its memo may say anything.
  const isJournal = columns[0]?.kind === "date";
  const isLabel = (text: string) => TOTAL.test(text) || (!isJournal && NAMED_TOTAL.test(text));
  const naming = ["Name", "Account"].flatMap((name) => table.places.get(name)?.index ?? []);
  const isName = (text: string) => /\p{L}/u.test(text) && !isLabel(text);
  const rows = table.rows.filter(({ row, cells }) => {
    const words = cells.map(textOf).filter((text) => /\p{L}{4}/u.test(text));
    const isLabelled = words.length === 1 && isLabel(words[0] ?? "");
    // Beside a name, however short, "Total dues" is a remark.
    const isAboutNobody = isBlank(cells[subject]) && !naming.some((index) => isName(textOf(cells[index])));
    const isTotal = isLabelled && (isAboutNobody || isLabel(textOf(cells[subject])));
    if (isTotal) job.leftOut.push({ row, reason: A_TOTAL });
    const isFooter =
      !isJournal && PRINTED_AT.test(words[0] ?? "") && cells.filter((cell) => !isBlank(cell)).length === 1;
    if (isFooter) job.leftOut.push({ row, reason: "a caption" });
    return !isTotal && !isFooter;
  });
  // QuickBooks may put its total's label and its footer in a first column that has no heading.
  const leftOut = new Set<number | null>(job.leftOut.map(({ row }) => row));
  table.problems = table.problems.filter(({ row, column }) => !(leftOut.has(row) && column === "A"));
  job.found = { table, columns };
  job.unread = table.others.map(({ heading }) => heading);
  return { ...table, rows };
}

/** For a heading whose meaning is known only from the rest of its layout. */
export function leaveUnread(job: Job, table: Table, heading: string, reason: string): void {
  const place = table.others.find((other) => other.heading === heading);
  if (!place) return;
  table.others.splice(table.others.indexOf(place), 1);
  table.unread.push({ ...place, reason });
  job.unread = job.unread.filter((other) => other !== heading);
}

/** Looks at the headings of the amounts that are read or, where none is, at those that might have been. */
function checkCurrency({ details }: Job, table: Table, columns: readonly Column[]): void {
  const figures = columns.filter(holdsMoney);
  const read = figures.flatMap(({ name }) => table.places.get(name) ?? []);
  const headings = (figures.length > 0 && read.length === 0 ? table.others : read).map(({ heading }) => heading);
  refuseForeign(headings, table.headerRow, details);
}

/** A row that `isBad` has been reported, and lacks the cells that could not be read. */
export function readSheet<const C extends Column>(job: Job, table: Table, columns: readonly C[]) {
  const { rows, problems } = readCells(table, columns, tableOptions(job));
  job.problems = job.problems.concat(problems);
  const badRows = new Set(problems.map(({ row }) => row));
  return {
    rows: (rows as unknown as TableRow<C>[]).map((row) => ({ ...row, isBad: badRows.has(row.row) })),
    report(row: number, name: C["name"] | null, message: string): undefined {
      job.problems.push({ row, column: name && (table.places.get(name)?.heading ?? null), message });
    },
  };
}

export const CUT_OVER = { name: "Date", aliases: ["As of", "As on", "Opening date"], kind: "date" } as const;

const TITLE_DAY =
  /\b(?:as (?:on|at|of)|to|ended|ending):? (\d{4}[-/.]\d\d?[-/.]\d\d?|\d\w{0,3}[-/. ]+\w+[-/., ]+\d{2,4}|[a-z]+ \d\d?,? \d{4})\b/i;

/** The day that opening figures stand at. The file and the options must not disagree on it. */
export function cutOver({ options, found }: Job, inRow?: string): string {
  const date =
    inRow ?? options.date ?? refuseFile("Opening figures need the day they stand at. Set date, as YYYY-MM-DD.");
  if (date !== (options.date ?? date)) {
    const heading = JSON.stringify(found?.table.places.get(CUT_OVER.name)?.heading);
    refuseFile(
      `The column ${heading} says ${date}, but the date given is ${options.date}. ` +
        `Give no date to use the column, or list it in ignore: [${heading}].`,
    );
  }
  for (const [index, title] of (inRow ? [] : (found?.table.titles ?? [])).entries()) {
    const [words, written = ""] = TITLE_DAY.exec(plainText(title)) ?? [];
    const days = possibleDays(written, options.dateOrder);
    // One day's closing figures are the next day's opening ones.
    if (days.length === 0 || days.some((day) => [0, 1].includes(daysBetween(date, day)))) continue;
    refuseFile(
      `It says "${words}", but the date given is ${date}. Give the file's day, or remove this row.`,
      index + 1,
    );
  }
  return date;
}

/** A code as a spreadsheet may leave it: 007 becomes 7, or 7.0. */
export function looseCode(code: string): string {
  return code
    .normalize("NFKC")
    .replace(/\s+/g, " ")
    .toLowerCase()
    .replace(/^0*(\d+?)(\.0)?$/, "$1");
}

/** Says why a code must not be added: it is most likely a known one, respelled. */
function lookalikes(codes: Iterable<string>): (code: string) => string | undefined {
  const exact = new Set(codes);
  const known = new Map([...exact].map((code) => [looseCode(code), code]));
  return (code) => {
    const twin = exact.has(code) ? undefined : known.get(looseCode(code));
    return twin && `${JSON.stringify(code)} is not in the book, but ${JSON.stringify(twin)} is. Write it so, as text.`;
  };
}

/** The rows whose code is neither a repeat nor a lookalike. */
export function distinct<Row extends { row: number; code: string }>(job: Job, rows: Row[], known: Iterable<string>) {
  const lookalike = lookalikes(known);
  const firstRows = new Map<string, number>();
  return rows.filter(({ row, code }) => {
    const first = firstRows.get(code);
    const message = first ? `${JSON.stringify(code)} is also in row ${first}. Keep one row.` : lookalike(code);
    firstRows.set(code, first ?? row);
    if (message) job.problems.push({ row, column: null, message });
    return !message;
  });
}

/** Whether the book's record has every value that the file gives. */
export function agrees(given: object, stored: Record<string, unknown> | undefined): boolean {
  return !!stored && Object.entries(given).every(([field, value]) => value === undefined || value === stored[field]);
}
