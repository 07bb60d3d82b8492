import { describe, expect, test } from "vitest";
import { type Book, createLedger, OutcomeUnknownError } from "../../shared/index.ts";
import { functions } from "../../supabase/contract/index.ts";
import { refusal } from "../base/refusal.ts";
import { PHONE, tasksOf } from "../effects/school.ts";
import { furnishedBook } from "../isolation/furnished-book.ts";
import { validCalls } from "../isolation/valid-calls.ts";
import { tuition } from "../support/billing.ts";
import { balanceOf, fee, freshBook, ledgerFor, setDay } from "../support/books.ts";
import { realPostgres, useDatabase } from "../support/database.ts";
import { connectedSchool, fact, noon } from "../support/facts.ts";
import { supabaseOver } from "../support/postgrest/client.ts";
import { ACCOUNT_SID } from "../support/twilio.ts";

const db = useDatabase();
const sms = { sms: "{amount}" };
const templates = { invoice_issued: sms, invoice_overdue: sms, payment_received: sms };
const MESSAGING = { enabled: true, account_sid: ACCOUNT_SID, auth_token: "token", sms_from: "SCHOOL", templates };

async function claimRequest() {
  const [{ token }] = await db.query("select ledger_private.worker_token() as token");
  return { request: { token, limit: 12, lease_seconds: 120 } };
}

async function claim(book: Book) {
  const { tasks } = await db.rpc("operator", "claim_tasks", await claimRequest());
  return tasks.filter(({ book_id }) => book_id === book.id);
}

async function runJobs() {
  for (const job of ["sweep", "nightly", "worker"]) await db.runJob(`onceledger_${job}`);
}

/** A school whose payer is waiting for one message. */
async function schoolWithMessage() {
  await setDay(db, "2026-04-10");
  const book = await freshBook(db);
  await book.billing.payers.create({ code: "P1", name: "Payer One", phone: PHONE });
  await book.messaging.set(MESSAGING);
  await book.billing.invoices.issue(tuition("fees", 100n));
  return book;
}

const states = async (book: Book) => (await tasksOf(book, "message")).map(({ state }) => state).reverse();
const restore = (book: Book) => db.query("select ledger_private.mark_restored($1)", [book.id]);
const failingChecks = async () => (await ledgerFor(db).health()).checks.filter(({ ok }) => !ok).map(({ name }) => name);

test("a frozen book refuses every write, answers every read, and no job changes a row until its release", async () => {
  const { book, names } = await furnishedBook(db, "");
  await book.billing.reminders.set({ enabled: true });
  await book.periods.close("2026-04-01");
  const calls = await validCalls(db, names);
  const [leased] = await claim(book);
  await db.rpc("operator", "finish_task", {
    book_id: book.id,
    task_id: leased.id,
    outcome: { attempt: 1, state: "done" },
  });
  await ledgerFor(db).book(names.sisterBook).move.freeze();
  expect(await book.move.freeze()).toMatchObject({ status: "updated", book: { frozen_at: expect.any(String) } });
  const [before, banked] = [await db.snapshot(), await balanceOf(book, "bank", "2026-12-31")];

  const notRefused = ["catch_up", "claim_tasks", "freeze_book"];
  const notTried = ["configure", "create_book", "erase_book", "release_book"];
  expect(calls.map(({ name }) => name).sort()).toEqual(functions.map(({ name }) => name).sort());
  for (const { name, args, writes } of calls.filter(({ name }) => !notTried.includes(name))) {
    const expected = writes && !notRefused.includes(name) ? "PT423 book_frozen book_id" : "accepted";
    expect.soft(await refusal(db.rpc("operator", name, args)), name).toBe(expected);
  }
  const ownSql = db.query("select ledger_operator.close_period($1, '2026-04-02')", [book.id]);
  await expect(ownSql).rejects.toThrow(/frozen for a move.*release_book/);

  // By then schedules, late fees, reports, checks and both kinds of pruning are all due.
  await setDay(db, "2026-08-15");
  await runJobs();
  expect(await claim(book)).toEqual([]);
  const onCatchUpError = (error: unknown) => expect.soft(error).toBeUndefined();
  const reader = createLedger(db.supabase(names.member), { onCatchUpError }).book(book.id);
  expect(await balanceOf(reader, "bank", "2026-12-31")).toBe(banked);
  expect(await db.snapshot()).toEqual(before);
  expect((await failingChecks()).filter((name) => !/worker|^onceledger_/.test(name))).toEqual([]);

  expect((await book.move.release()).status).toBe("updated");
  expect((await book.move.release()).status).toBe("replayed");
  await runJobs();
  // The daily fee from 1 May through 15 August, and the monthly one four times.
  expect(await balanceOf(book, "bank", "2026-12-31")).toBe(banked + 50_000n * (107n + 4n));
  expect(await claim(book)).not.toEqual([]);

  await book.move.freeze();
  await book.erase.book("Test book");
  await ledgerFor(db).book(names.sisterBook).erase.book("Test book");
  expect(await db.query("select from ledger_private.books union all select from ledger_private.tasks")).toEqual([]);
});

test("a turn that the sweep had taken before the freeze does nothing", async () => {
  await setDay(db, "2026-04-10");
  const book = await freshBook(db);
  const entry = { lines: fee("").lines };
  await book.schedules.create({ key: "fee", start: "2026-04-11", rrule: "FREQ=DAILY", entry });
  await setDay(db, "2026-04-12");
  await book.move.freeze();
  await db.query("select ledger_private.serve_turn(array[jsonb_populate_record(null::ledger_private.turns, $1)])", [
    { book_id: book.id, work: "schedules", failures: 0 },
  ]);
  expect(await balanceOf(book, "bank")).toBe(0n);
});

test("a write whose answer was lost before the freeze is not reported as refused", async () => {
  const book = await freshBook(db);
  let isFirst = true;
  const losing = supabaseOver(async (input, init) => {
    const response = await db.fetch("operator")(input, init);
    if (!isFirst) return response;
    isFirst = false;
    await book.move.freeze();
    throw new Error("The connection dropped.");
  });
  const caller = createLedger(losing, { retry_delay_ms: 1 }).book(book.id);
  await expect(caller.entries.post(fee("lost"))).rejects.toThrow(OutcomeUnknownError);
});

test("a message whose worker never reports is in doubt, and no copy sends it again", async () => {
  const book = await schoolWithMessage();
  await claim(book);
  await db.setClock("2026-04-10T12:03:00+05:30");
  expect((await book.move.freeze()).delivery_unknown).toBe(1);
  await restore(book);
  await book.move.release();
  expect(await claim(book)).toEqual([]);
  expect(await tasksOf(book)).toMatchObject([{ state: "delivery_unknown", error: expect.stringContaining("frozen") }]);
});

describe.skipIf(!realPostgres)("races", () => {
  test("a freeze waits for a writer, and the writer behind it is refused", async () => {
    const book = await freshBook(db);
    const [early, freezer] = [await db.begin("operator"), await db.begin("operator")];
    const entry = {
      key: "early",
      lines: [
        { account: "bank", debit: 5 },
        { account: "tuition", credit: 5 },
      ],
    };
    await early.rpc("post_entry", { book_id: book.id, entry });
    const freezing = freezer.rpc("freeze_book", { book_id: book.id });
    await db.waitUntilBlocked();
    const late = refusal(book.entries.post(fee("late")));
    await db.waitUntilBlocked(2);
    await early.commit();
    await freezing;
    await freezer.commit();
    expect([await late, await balanceOf(book, "bank")]).toEqual(["PT423 book_frozen book_id", 5n]);
  });

  test("a freeze waits for a claim and then for its message's outcome, and nothing more is claimed", async () => {
    const book = await schoolWithMessage();
    const worker = await db.begin("operator");
    const { tasks } = await worker.rpc("claim_tasks", await claimRequest());
    const task = tasks.find(({ book_id }) => book_id === book.id);
    await book.billing.invoices.issue(tuition("second", 100n));
    const freezing = book.move.freeze();
    await db.waitUntilBlocked();
    await worker.commit();

    expect(await claim(book)).toEqual([]);
    await db.rpc("operator", "finish_task", {
      book_id: book.id,
      task_id: task.id,
      outcome: { attempt: 1, state: "done" },
    });
    expect((await freezing).delivery_unknown).toBe(0);
    expect(await states(book)).toEqual(["done", "pending"]);
  });
});

test("a restored book posts, and keeps what it has to send until its release", async () => {
  const book = await schoolWithMessage();
  await book.move.freeze();
  await restore(book);
  expect(await book.get()).toMatchObject({ restored_at: expect.any(String) });
  await book.billing.invoices.issue(tuition("second", 100n));
  await setDay(db, "2026-06-10");
  await runJobs();
  expect(await claim(book)).toEqual([]);
  expect(await failingChecks()).toContain("restored_books");

  expect(await book.move.release()).toMatchObject({ delivery_unknown: 0 });
  expect(await claim(book)).toHaveLength(2);
  expect(await failingChecks()).not.toContain("restored_books");
});

test("a copy that waits for its release cannot be frozen, since undoing that would release it", async () => {
  const book = await schoolWithMessage();
  await restore(book);
  await expect(book.move.freeze()).rejects.toMatchObject({ code: "book_not_released" });
  expect(await book.get()).not.toHaveProperty("frozen_at");

  await book.move.release();
  expect((await book.move.freeze()).status).toBe("updated");
});

test.each([
  ["release", "freeze", true],
  ["freeze", "release", false],
])("a late retry of a %s does not undo the %s that followed it", async (first, second, isFrozen) => {
  const book = await freshBook(db);
  await book.move[second]();
  let attempts = 0;
  const losesFirstAnswer = async (input, init) => {
    const response = await db.fetch("operator")(input, init);
    if (++attempts > 1) return response;
    await book.move[second]();
    throw new TypeError("fetch failed");
  };
  const late = createLedger(supabaseOver(losesFirstAnswer)).book(book.id).move[first]();
  await expect(late).rejects.toMatchObject({ code: "superseded" });
  expect(Boolean((await book.get()).frozen_at)).toBe(isFrozen);
});

test("the copy of a book that was not frozen sends no message that its original may have sent", async () => {
  await setDay(db, "2026-04-10");
  const { book, hear, order } = await connectedSchool(db);
  await order("order_1", 1000n, { due_on: "2026-04-10" });
  await book.messaging.set(MESSAGING);
  await book.billing.reminders.set({ enabled: true });
  const invoice = { payer: "P1", due_days: 90, lines: [{ account: "tuition", amount: 5n }] };
  await book.schedules.create({ key: "fee", start: "2026-04-11", rrule: "FREQ=DAILY", invoice });
  const byHand = (key: string) => book.billing.invoices.issue(tuition(key, 100n, { due_on: "2026-12-31" }));
  await byHand("in the file");
  await restore(book);

  await setDay(db, "2026-04-11");
  await byHand("new to the copy");
  expect((await book.move.release()).delivery_unknown).toBe(1);
  await runJobs();
  await hear(fact("payment", "pay_1", 1000, { order: "order_1", at: noon("2026-04-11") }));
  // The day's scheduled invoice, its reminder, and the gateway's payment.
  const doubted = ["delivery_unknown", "pending", "delivery_unknown", "delivery_unknown", "delivery_unknown"];
  expect(await states(book)).toEqual(doubted);

  await setDay(db, "2026-04-12");
  await runJobs();
  expect(await states(book)).toEqual([...doubted, "pending"]);
});

test("a book lacks a user until they are given their place again, or are removed", async () => {
  const book = await freshBook(db);
  await book.accounts.create({ code: "wallets", type: "liability" });
  await book.wallets.create({ code: "W1", account: "wallets" });
  await book.payroll.employees.create({ code: "E1", name: "Employee" });
  const [gone, back] = [crypto.randomUUID(), await db.createUser()];
  await db.query(
    `insert into ledger_private.missing_users values ($1, $2, 'holder', 'W1'), ($1, $2, 'employee', 'E1'),
       ($1, $2, 'member', 'auditor'), ($1, $3, 'member', 'owner')`,
    [book.id, gone, back],
  );
  const { users } = await book.move.lacks();
  expect(users.map(({ name, mend_with }) => `${name} ${mend_with}`)).toEqual([
    "auditor set_member",
    "owner set_member",
    "E1 update_employee",
    "W1 update_wallet",
  ]);

  await book.members.set(back, "owner");
  await book.members.remove(gone);
  await book.payroll.employees.update("E1", { user_id: back });
  await book.wallets.update("W1", { user_id: back });
  expect(await book.move.lacks()).toEqual({ secrets: [], users: [], user_count: 0 });

  // The former user has no claim to a place that falls empty again.
  await book.payroll.employees.update("E1", { user_id: null });
  await book.wallets.update("W1", { user_id: null });
  expect((await book.move.lacks()).users).toEqual([]);
});
