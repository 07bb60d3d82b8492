import { expect, test } from "vitest";
import type { Book } from "../../shared/index.ts";
import { balancesOf, setDay } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";
import { fact } from "../support/facts.ts";
import { line, reconciledSchool } from "./school.ts";

const db = useDatabase();
const tasks = (book: Book) => book.tasks.list({ kind: "reconcile" }).toArray();

test("a night is due at 02:30 in the book's zone, once", async () => {
  const { book, wake, progress } = await reconciledSchool(db, "2026-11-01", "America/New_York");
  await wake("2026-11-02T02:29:59-05:00");
  expect(await tasks(book)).toHaveLength(0);
  await wake("2026-11-02T02:30:01-05:00");
  expect(await tasks(book)).toHaveLength(1);
  await wake("2026-11-03T02:31:00-05:00");
  expect(await tasks(book)).toHaveLength(1);
  expect(await progress("2026-11-01")).toMatchObject({
    from: Date.parse("2026-11-01T00:00:00-04:00") / 1000,
    until: Date.parse("2026-11-02T00:00:00-05:00") / 1000,
  });
});

test("missed nights are caught up in order, from the watermark to yesterday", async () => {
  const { book, wake, record } = await reconciledSchool(db);
  await wake("2026-04-04T03:00:00+05:30");
  const statuses = [];
  for (const day of [2, 1, 1, 2, 3, 4]) statuses.push(await record(`2026-04-0${day}`, 1, { lines: [] }));
  expect(statuses).toEqual(["replayed", "posted", "replayed", "posted", "posted", "replayed"]);
  expect(await tasks(book)).toHaveLength(3);
});

test("a page sent twice or out of turn changes nothing, and only the last page ends the night", async () => {
  const { book, wake, record, progress, nights } = await reconciledSchool(db, "2026-04-14");
  await wake("2026-04-15T03:00:00+05:30");
  await record("2026-04-14", 1, { lines: [line("payment", "pay_1", 100n)] }, { skip: 1 });
  for (const number of [1, 3]) await record("2026-04-14", number, { lines: [line("payment", "pay_9", 900n)] });
  expect(await progress("2026-04-14")).toMatchObject({ done: false, pages: 1, cursor: { skip: 1 } });
  expect(await nights()).toMatchObject([{ state: "fetching", difference: null }]);

  await record("2026-04-14", 2, { lines: [line("payment", "pay_2", 200n)] });
  expect(await progress("2026-04-14")).toMatchObject({ done: true });
  expect(await balancesOf(book)).toEqual({ bank: 300n, unapplied: 300n });
});

test("a settlement that a report dates the day before still reaches the bank", async () => {
  const { book, wake, record } = await reconciledSchool(db, "2026-04-14");
  await wake("2026-04-16T03:00:00+05:30");
  await record("2026-04-14", 1, { lines: [] });
  await record("2026-04-15", 1, { lines: [line("payment", "pay_1", 100n)] });
  expect(await balancesOf(book)).toEqual({ bank: 100n, unapplied: 100n });
});

test("money in transit is overdue only after five working days", async () => {
  await setDay(db, "2026-04-10");
  const { hear, wake, record, found } = await reconciledSchool(db, "2026-04-10");
  await hear(fact("payment", "pay_1", 100));
  await wake("2026-04-18T03:00:00+05:30");
  for (let day = 10; day <= 16; day++) await record(`2026-04-${day}`, 1, { lines: [] });
  expect(await found()).toEqual([]);
  await record("2026-04-17", 1, { lines: [] });
  expect(await found()).toEqual(["missing_at_gateway pay_1 0 100 open"]);
});
