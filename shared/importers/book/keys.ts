import { CalendarError } from "../../calendar/bikram-sambat.ts";
import { calendarDate, monthStart } from "../../calendar/book-months.ts";
import { addDays } from "../../calendar/days.ts";
import { compare, serial } from "../../compare.ts";
import type { Calendar } from "../../sdk/types.generated.ts";
import { digestHex } from "../../signatures.ts";
import { refuseFile } from "../../tables/error.ts";
import { type Job, looseCode } from "./sheet.ts";

/**
 * Keys each item by what identifies it, and by its ordinal among those that share that. Neither its place in the file
 * nor the file's form counts. Books hold these keys for ever: to change their recipe would double every import.
 */
export async function withKeys<Item extends { identity: unknown[]; content: unknown; family?: unknown[] }>(
  job: Job,
  items: Item[],
): Promise<(Item & { key: string })[]> {
  const sorted = items.map((item, index) => ({ item, index, content: serial(item.content) }));
  sorted.sort((a, b) => compare(a.content, b.content));

  const counts = new Map<string, number>();
  const keyed = new Array<Item & { key: string }>(items.length);
  for (const { item, index } of sorted) {
    const identity = await digestOf(job, item.identity);
    const ordinal = (counts.get(identity) ?? 0) + 1;
    counts.set(identity, ordinal);
    const family = item.family ? `:${await digestOf(job, item.family)}` : "";
    keyed[index] = { ...item, key: `import:${identity}:${ordinal}${family}` };
  }
  return keyed;
}

export async function digestOf({ options }: Job, identity: unknown[]): Promise<string> {
  return (await digestHex("SHA-256", serial([options.series ?? "", ...identity]))).slice(0, 32);
}

export const USUAL_TYPES = [
  "payment",
  "receipt",
  "journal",
  "contra",
  "sales",
  "purchase",
  "credit note",
  "debit note",
];

export function familyAs(origin: string, date: string, type = "", reference = ""): unknown[] {
  return ["day", origin, date, looseCode(type), looseCode(reference)];
}

/** The families of a day's entries that have neither number nor reference. */
export const familiesOn = (date: string) => ["", ...USUAL_TYPES].map((type) => familyAs("", date, type, ""));

/** The year of the book's calendar in which the fiscal or tax year that holds a date began. */
export function yearOf(date: string, yearStart: string, calendar: Calendar | undefined): number {
  const written = date && inCalendar(date, calendar);
  return Number(written.slice(0, 4)) - Number(written.slice(5) < yearStart);
}

/** The Gregorian day on which such a year begins. */
export function firstDayOf(year: number, yearStart: string, calendar: Calendar | undefined): string {
  const [month = 1, day = 1] = yearStart.split("-").map(Number);
  return addDays(monthStart(calendar, 12 * year + month - 1), day - 1);
}

function inCalendar(date: string, calendar: Calendar | undefined): string {
  try {
    return calendarDate(calendar, date);
  } catch (error) {
    if (!(error instanceof CalendarError)) throw error;
    refuseFile(error.message);
  }
}
