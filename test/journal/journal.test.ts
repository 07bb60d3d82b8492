import { beforeEach, expect, test } from "vitest";
import type { Book, EntryFilter } from "../../shared/index.ts";
import { refusal } from "../base/refusal.ts";
import { addMember, balanceOf, fee, freshBook, ledgerFor, newBook, setDay } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
let book: Book;
beforeEach(async () => {
  await setDay(db, "2026-04-10");
  book = await freshBook(db);
});

const postOn = async (key: string, date: string) => (await book.entries.post(fee(key, 100n, { date }))).entry;
const keys = async (filter?: EntryFilter) => (await book.entries.list(filter).toArray()).map(({ key }) => key);

test("a transfer debits where the money goes, on the book's today", async () => {
  const { entry } = await book.transfer({ key: "rent", from: "bank", to: "rent", amount: 700n, memo: "₹ 'April'" });
  expect(entry).toMatchObject({ date: "2026-04-10", memo: "₹ 'April'", source: "manual", voided_by: null });
  expect([await balanceOf(book, "rent"), await balanceOf(book, "bank")]).toEqual([700n, -700n]);
});

test("a key replays the same content, and names the field that differs", async () => {
  const first = fee("fee", 100n, { date: "2026-04-01", memo: "April", metadata: { term: 1 } });
  const { entry } = await book.entries.post(first);
  expect(await book.entries.post(first)).toMatchObject({ status: "replayed", entry });
  for (const [field, change] of Object.entries({
    date: { date: "2026-04-02" },
    memo: { memo: undefined },
    "metadata.term": { metadata: { term: 2 } },
    "lines[0].debit": { lines: fee("fee", 101n).lines },
    "lines[2]": { lines: [...first.lines, ...first.lines] },
  })) {
    expect(await refusal(book.entries.post({ ...first, ...change }))).toBe(`PT409 key_conflict ${field}`);
  }
  expect(await balanceOf(book, "bank")).toBe(100n);
});

test("a defaulted date is not content", async () => {
  const { entry } = await book.entries.post(fee("fee"));
  await setDay(db, "2026-04-11");
  expect(await book.entries.post(fee("fee"))).toMatchObject({ status: "replayed", entry });
});

test("a retry replays after its period has closed", async () => {
  const entry = await postOn("fee", "2026-03-31");
  await book.periods.close("2026-03-31");
  expect(await postOn("fee", "2026-03-31")).toEqual(entry);
});

test("a batch posts all or nothing, and a refusal uses no key", async () => {
  await book.entries.post(fee("taken", 1n));
  const conflicting = book.entries.postBatch([fee("new", 5n), fee("taken", 2n)]);
  expect(await refusal(conflicting)).toBe("PT409 key_conflict entries[1].lines[0].debit");
  expect(await keys()).toEqual(["taken"]);

  const batch = [fee("new", 10n), fee("taken", 1n), fee("new", 10n)];
  const { results } = await book.entries.postBatch(batch);
  expect(results.map(({ status }) => status)).toEqual(["posted", "replayed", "replayed"]);
  expect((await book.entries.postBatch(batch)).status).toBe("replayed");
  expect(await balanceOf(book, "bank")).toBe(11n);
});

test("a void posts the mirror once, and the key stays used", async () => {
  const { id } = await postOn("fee", "2026-04-01");
  const { entry: reversal } = await book.entries.void(id, "Mistake");
  expect(reversal).toMatchObject({ date: "2026-04-01", reverses: id, memo: "Mistake" });
  expect(await book.entries.void(id, "Mistake")).toMatchObject({ status: "replayed", entry: reversal });
  expect(await refusal(book.entries.void(id, "Other"))).toBe("PT409 already_voided reason");
  expect(await refusal(book.entries.void(reversal.id, "Undo"))).toBe("PT422 not_voidable entry_id");
  expect(await postOn("fee", "2026-04-01")).toMatchObject({ id, voided_by: reversal.id });
  expect(await balanceOf(book, "bank")).toBe(0n);
});

test("an amendment voids and posts together, or does neither", async () => {
  const { id } = await postOn("fee", "2026-04-01");
  const tooLarge = fee("fixed", 2n ** 63n);
  const unbalanced = { key: "fixed", lines: [...fee("", 1n).lines, { account: "bank", debit: 1n }] };
  expect(await refusal(book.entries.amend(id, tooLarge, "Typo"))).toBe("PT413 over_limit lines[0].debit");
  expect(await refusal(book.entries.amend(id, unbalanced, "Typo"))).toBe("PT422 unbalanced lines");
  expect(await keys()).toEqual(["fee"]);

  const amend = () => book.entries.amend(id, fee("fixed", 70n), "Typo");
  expect(await amend()).toMatchObject({ entry: { date: "2026-04-01", replaces: id }, reversal: { reverses: id } });
  expect((await amend()).status).toBe("replayed");
  expect(await balanceOf(book, "bank")).toBe(70n);
});

test("corrections of a closed day land on the first open one, and keep the true date", async () => {
  const { id } = await postOn("fee", "2026-03-15");
  await book.periods.close("2026-03-31");
  const moved = { date: "2026-04-01", true_date: "2026-03-15" };
  const first = await book.entries.amend(id, fee("second", 70n), "Typo");
  expect(first).toMatchObject({ entry: moved, reversal: moved });
  const again = () => book.entries.amend(first.entry.id, fee("third", 60n), "Typo");
  expect(await again()).toMatchObject({ status: "posted", entry: moved });
  expect(await again()).toMatchObject({ status: "replayed", entry: moved });
  expect([await balanceOf(book, "bank", "2026-03-31"), await balanceOf(book, "bank")]).toEqual([100n, 60n]);
});

test("a closed period refuses entries until it is reopened, and both are logged", async () => {
  expect(await refusal(book.periods.close("2026-04-11"))).toBe("PT422 future_close through");
  await book.periods.close("2026-03-31");
  expect(await book.periods.close("2026-02-28")).toMatchObject({ status: "replayed", closed_through: "2026-03-31" });
  expect(await refusal(postOn("late", "2026-03-31"))).toBe("PT422 period_closed date");
  await book.periods.reopen("2026-03-31", "A late bill");
  expect(await refusal(postOn("late", "2026-03-30"))).toBe("PT422 period_closed date");
  expect(await refusal(postOn("late", "2026-03-31"))).toBe("accepted");
  expect(await book.periods.events({ limit: 1 }).toArray()).toMatchObject([
    { action: "reopen", closed_through: "2026-03-30", reason: "A late bill" },
    { action: "close", closed_through: "2026-03-31" },
  ]);
});

test("a balance is as of today unless asked, on the account's normal side", async () => {
  for (const date of ["2026-04-09", "2026-04-10", "2026-04-11"]) await postOn(date, date);
  const asOf = (date?: string) => balanceOf(book, "tuition", date);
  expect(await Promise.all(["2026-04-08", "2026-04-09", undefined, "2026-04-11"].map(asOf))).toEqual([
    0n,
    100n,
    200n,
    300n,
  ]);
  const all = await book.accounts.balances({ as_of: "2026-04-09", limit: 7 }).toArray();
  expect(all.filter(({ balance }) => balance !== 0n)).toMatchObject([
    { account: "bank", balance: 100n },
    { account: "tuition", balance: 100n },
  ]);
});

test.for([
  ["2026-04-10T18:14:59Z", "2026-04-10"],
  ["2026-04-10T18:15:00Z", "2026-04-11"],
])("an entry without a date takes the book's day, at %s", async ([instant, day]) => {
  const nepal = await freshBook(db, { time_zone: "Asia/Kathmandu" });
  await db.setClock(instant);
  expect((await nepal.entries.post(fee("fee", 100n))).entry.date).toBe(day);
  expect(await balanceOf(nepal, "bank")).toBe(100n);
});

test("a write shows its entries as a read does, in every field", async () => {
  const { entries } = (await addMember(db, book, "accountant")).book;
  const first = await entries.post(fee("first", 100n, { date: "2026-03-31", memo: "Term 1", metadata: { term: 1 } }));
  expect(await entries.get(first.entry.id)).toEqual(first.entry);
  await book.periods.close("2026-03-31");

  const { entry, reversal } = await entries.amend(first.entry.id, fee("second", 60n), "Overcharged");

  expect(await entries.get(entry.id)).toEqual(entry);
  expect(await entries.get(reversal.id)).toEqual(reversal);
});

test("a balance is exact past 2^63", async () => {
  const largest = 2n ** 63n - 1n;
  await book.entries.postBatch(["a", "b", "c"].map((key) => fee(key, largest)));
  expect(await balanceOf(book, "tuition")).toBe(3n * largest);
});

test("the list pages newest first, under every filter", async () => {
  await postOn("a", "2026-04-02");
  await postOn("b", "2026-04-01");
  await postOn("c", "2026-04-02");
  const lines = [
    { account: "rent", debit: 1n, segment: "north" },
    { account: "rent", debit: 1n },
    { account: "cash", credit: 2n },
  ];
  await book.entries.post({ key: "d", date: "2026-04-03", memo: "100% Rent", lines });
  const filters: [EntryFilter, string][] = [
    [{}, "dcab"],
    [{ from: "2026-04-02", to: "2026-04-02" }, "ca"],
    [{ account: "bank" }, "cab"],
    [{ account: "rent" }, "d"],
    [{ segment: "north" }, "d"],
    [{ search: "% rent" }, "d"],
    [{ search: "_" }, ""],
    [{ key: "b" }, "b"],
    [{ source: "schedule" }, ""],
  ];
  for (const [filter, expected] of filters) {
    expect((await keys({ ...filter, limit: 1 })).join(""), JSON.stringify(filter)).toBe(expected);
  }
});

test("the list hides voided pairs unless asked", async () => {
  await postOn("kept", "2026-04-01");
  const { id } = await postOn("voided", "2026-04-02");
  await book.entries.void(id, "Mistake");
  expect(await keys({ limit: 1 })).toEqual(["kept"]);
  expect(await keys({ include_voided: true })).toEqual([id, "voided", "kept"]);
  expect(await keys({ source: "void" })).toEqual([id]);
});

test("a dry run leaves every table as it was", async () => {
  const { id } = await postOn("fee", "2026-04-01");
  await book.periods.close("2026-02-28");
  const user = await db.createUser();
  const before = await db.snapshot();
  const dry = { dry_run: true };
  const results = [
    await book.entries.post(fee("new"), dry),
    await book.entries.postBatch([fee("a"), fee("b")], dry),
    await book.entries.void(id, "Mistake", dry),
    await book.entries.amend(id, fee("fixed"), "Typo", dry),
    await book.periods.close("2026-03-31", dry),
    await book.periods.reopen("2026-02-01", "Audit", dry),
    await book.accounts.create({ code: "till", type: "asset" }, dry),
    await book.accounts.archive("cash", dry),
    await book.members.set(user, "owner", dry),
    await ledgerFor(db).books.create(newBook(), dry),
  ];
  expect(await db.snapshot()).toEqual(before);
  for (const result of results) expect(result).toMatchObject({ ...dry, status: expect.not.stringMatching("replayed") });
});

test("a dry run shows the real result without ids, and meets the real refusals", async () => {
  const wanted = fee("fee", 100n, { metadata: { id: "mine" } });
  const preview = await book.entries.post(wanted, { dry_run: true });
  expect(preview.entry).toEqual({ ...(await book.entries.post(wanted)).entry, id: "" });
  expect(await refusal(book.entries.post(fee("fee", 100n), { dry_run: true }))).toBe("PT409 key_conflict metadata");
});
