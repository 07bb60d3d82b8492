import type { Book, NewBook } from "../../shared/index.ts";
import type { NewSchedule } from "../../shared/sdk/schedules.ts";
import { freshBook, setDay } from "../support/books.ts";
import type { TestDatabase } from "../support/database.ts";

export function rentOf(amount: bigint, account = "rent") {
  return {
    lines: [
      { account, debit: amount },
      { account: "bank", credit: amount },
    ],
  };
}

/** 100 on the 1st of each month from January 2026. */
export function rent(terms: Partial<NewSchedule> = {}): NewSchedule {
  return { key: "rent", start: "2026-01-01", rrule: "FREQ=MONTHLY", entry: rentOf(100n), ...terms };
}

/** A new book with one schedule, made on a given day. */
export async function scheduleOn(
  db: TestDatabase,
  day: string,
  terms: Partial<NewSchedule> = {},
  settings: Partial<NewBook> = {},
) {
  await setDay(db, day);
  const book = await freshBook(db, { weekend_days: ["SA", "SU"], ...settings });
  const { schedule } = await book.schedules.create(rent(terms));
  return { book, id: schedule.id, schedule };
}

export async function posted(book: Book) {
  const entries = await book.entries.list({ source: "schedule", limit: 1000 }).toArray();
  return entries.sort((a, b) => a.true_date.localeCompare(b.true_date));
}

export async function dates(book: Book): Promise<string[]> {
  return (await posted(book)).map((entry) => entry.date);
}

export async function amounts(book: Book) {
  return (await posted(book)).map((entry) => entry.lines[0]?.debit);
}

export async function catchUpOn(db: TestDatabase, book: Book, day: string): Promise<string[]> {
  await setDay(db, day);
  await book.catchUp();
  return dates(book);
}
