import { expect, test } from "vitest";
import { setDay } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";
import { amounts, catchUpOn, dates, rentOf, scheduleOn } from "./rent.ts";

const db = useDatabase();
const onThe5th = { key: "5th", rrule: "FREQ=MONTHLY;BYMONTHDAY=5" };

test("paused from January 15 to March 15, February and March never post", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-15");
  expect((await book.schedules.pause(id)).schedule).toMatchObject({ state: "paused", next_on: null });
  expect((await book.schedules.pause(id)).status).toBe("replayed");
  await setDay(db, "2026-03-15");
  expect((await book.schedules.resume(id)).schedule).toMatchObject({ state: "active", next_on: "2026-04-01" });
  expect(await catchUpOn(db, book, "2026-04-01")).toEqual(["2026-01-01", "2026-04-01"]);
});

test("a pause and a change first post what is owed, on the old terms", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-01");
  await setDay(db, "2026-02-01");
  await book.schedules.change(id, { key: "rise", entry: rentOf(200n) });
  await setDay(db, "2026-03-01");
  await book.schedules.pause(id);
  expect(await amounts(book)).toEqual([100n, 100n, 200n]);
  expect((await book.verify()).problems).toEqual([]);
});

test("a new amount keeps the rhythm and the count, and replays", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-01", { rrule: "FREQ=MONTHLY;INTERVAL=2;COUNT=3" });
  await setDay(db, "2026-02-10");
  const rise = () => book.schedules.change(id, { key: "rise", entry: rentOf(200n) });
  await rise();
  expect(await catchUpOn(db, book, "2026-12-01")).toEqual(["2026-01-01", "2026-03-01", "2026-05-01"]);
  expect(await amounts(book)).toEqual([100n, 200n, 200n]);
  expect(await rise()).toMatchObject({ status: "replayed", effective_on: "2026-02-10", schedule: { state: "ended" } });
});

test("rent moved from the 1st to the 5th on the 3rd is not charged twice", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-03");
  await book.schedules.change(id, onThe5th);
  expect(await catchUpOn(db, book, "2026-02-28")).toEqual(["2026-01-01", "2026-02-05"]);
});

test("rent moved from the 5th to the 1st on the 3rd loses no month", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-03", { rrule: onThe5th.rrule });
  await book.schedules.change(id, { key: "1st", rrule: "FREQ=MONTHLY;BYMONTHDAY=1" });
  expect(await catchUpOn(db, book, "2026-02-28")).toEqual(["2026-01-05", "2026-02-01"]);
});

test("a month posted early is not charged again on a new day", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-28");
  await book.schedules.postEarly(id, "2026-02-01");
  await book.schedules.change(id, onThe5th);
  expect(await catchUpOn(db, book, "2026-03-05")).toEqual(["2026-01-01", "2026-01-28", "2026-03-05"]);
});

test("made daily from July 28, that day posts and the days before it do not", async () => {
  const { book, id } = await scheduleOn(db, "2026-07-01", { start: "2026-07-01" });
  await setDay(db, "2026-07-28");
  const daily = (effective_on: string) =>
    book.schedules.change(id, { key: "daily", rrule: "FREQ=DAILY", effective_on });
  await expect(daily("2026-07-27")).rejects.toMatchObject({ code: "behind_watermark", field: "effective_on" });
  await daily("2026-07-28");
  expect(await dates(book)).toEqual(["2026-07-01", "2026-07-28"]);
});

test("a rise agreed for March survives a change of day made in January", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-03");
  await book.schedules.change(id, { key: "rise", entry: rentOf(200n), effective_on: "2026-03-01" });
  await book.schedules.change(id, onThe5th);
  expect(await catchUpOn(db, book, "2026-03-05")).toEqual(["2026-01-01", "2026-02-05", "2026-03-05"]);
  expect(await amounts(book)).toEqual([100n, 100n, 200n]);
});

test("a new amount reaches the next occurrence, whatever is pending before it", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-03");
  await book.schedules.change(id, { ...onThe5th, entry: rentOf(2000n) });
  await book.schedules.change(id, { key: "typo", entry: rentOf(200n) });
  await catchUpOn(db, book, "2026-02-05");
  expect(await amounts(book)).toEqual([100n, 200n]);
});

test("a change during a pause overrides those that took effect earlier in it", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-15");
  await book.schedules.change(id, { key: "rise", entry: rentOf(200n), effective_on: "2026-03-01" });
  await book.schedules.pause(id);
  await setDay(db, "2026-03-15");
  await book.schedules.change(id, { key: "again", entry: rentOf(300n) });
  await book.schedules.resume(id);
  await catchUpOn(db, book, "2026-04-01");
  expect(await amounts(book)).toEqual([100n, 300n]);
});

test("the 28th, shifted back from a Saturday and then skipped, is next due in January", async () => {
  const { book, id, schedule } = await scheduleOn(db, "2024-12-20", { start: "2024-12-28", shift: "previous" });
  expect(schedule.next_post_on).toBe("2024-12-27");
  await expect(book.schedules.skip(id, "2024-12-27")).rejects.toMatchObject({ code: "not_an_occurrence" });
  expect((await book.schedules.skip(id, "2024-12-28")).schedule.next_on).toBe("2025-01-28");
  expect((await book.schedules.skip(id, "2024-12-28")).status).toBe("replayed");
  await expect(book.schedules.postEarly(id, "2024-12-28")).rejects.toMatchObject({ code: "already_skipped" });
  expect(await catchUpOn(db, book, "2025-01-28")).toEqual(["2025-01-28"]);
});

test("an occurrence posted early is one entry in all", async () => {
  const { book, id } = await scheduleOn(db, "2026-08-22", { start: "2026-08-25" });
  const { entry } = await book.schedules.postEarly(id, "2026-08-25");
  expect(await book.schedules.postEarly(id, "2026-08-25")).toMatchObject({ status: "replayed", entry });
  await setDay(db, "2026-08-25");
  await db.runJob("onceledger_sweep");
  expect(await dates(book)).toEqual(["2026-08-22"]);
});

test("ending posts what is owed and nothing after", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-01");
  await setDay(db, "2026-02-10");
  expect((await book.schedules.end(id)).schedule).toMatchObject({ state: "ended", ends_on: "2026-02-10" });
  expect((await book.schedules.end(id)).status).toBe("replayed");
  await expect(book.schedules.resume(id)).rejects.toMatchObject({ code: "schedule_ended" });
  expect(await catchUpOn(db, book, "2026-06-01")).toEqual(["2026-01-01", "2026-02-01"]);
});

test("an end that has passed cannot be moved to bring the schedule back", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-01");
  await book.schedules.end(id, "2026-02-15");
  await catchUpOn(db, book, "2026-02-01");
  await setDay(db, "2026-06-01");
  await expect(book.schedules.end(id, "2026-12-31")).rejects.toMatchObject({ code: "schedule_ended" });
  expect(await dates(book)).toEqual(["2026-01-01", "2026-02-01"]);
});

test("a correction effective today overrides a change made earlier today", async () => {
  const { book, id } = await scheduleOn(db, "2026-01-10");
  await book.schedules.change(id, { key: "typo", entry: rentOf(2000n) });
  await book.schedules.change(id, { key: "mended", effective_on: "2026-01-10", entry: rentOf(200n) });
  await catchUpOn(db, book, "2026-02-01");
  expect(await amounts(book)).toEqual([100n, 200n]);
});
