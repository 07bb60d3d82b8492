import fc from "fast-check";
import { expect, test } from "vitest";
import type { Book } from "../../shared/index.ts";
import type { LateFee } from "../../shared/sdk/invoices.ts";
import { billingBook, expectBillingToAgree, payment, sweep, tuition } from "../support/billing.ts";
import { balancesOf, setDay } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();

const account = "late_fees";
const LATE_FEES: (LateFee | undefined)[] = [
  undefined,
  { account, flat: 300n, grace_days: 3 },
  { account, flat: 50n, every: "week", cap: 320n },
  { account, basis_points: 1000, every: "month" },
  { account, basis_points: 250, every: "week", compound: true },
];
const KINDS = "invoice invoice invoice pay pay pay refund refund bounce void undo note writeOff waive close reopen";
const REFUSALS = ["period_closed", "amount_too_large", "nothing_to_waive", "not_voidable", "invalid", "missing"];

const anyOperation = fc.record({
  kind: fc.constantFrom(...KINDS.split(" ")),
  wait: fc.nat(12),
  shift: fc.integer({ min: -30, max: 12 }),
  amount: fc.bigInt(1n, 9_000n),
  pick: fc.nat(999),
});
type Operation = typeof anyOperation extends fc.Arbitrary<infer Value> ? Value : never;

const day = (n: number) => new Date(Date.UTC(2026, 3, 1 + n)).toISOString().slice(0, 10);

async function apply(book: Book, { kind, shift, amount, pick }: Operation, key: string, today: number) {
  const { invoices, payments, credits } = book.billing;
  const picked = (rows: { id: string }[]) => rows[pick % rows.length]?.id;
  const invoice_id = picked(await invoices.list().toArray());
  const payment_id = picked(await credits.list().toArray());
  const date = day(today + shift);
  const reason = "Asked";
  const credit = payment(key, amount, { date, invoices: invoice_id && pick % 2 ? [invoice_id] : [] });
  const lines = [
    { account: "tuition", amount },
    { account: "transport_fees", amount: 777n },
    { account: "concessions", amount: -BigInt(1 + (pick % 700)) },
  ];
  const terms = { date, due_on: day(today + shift + 5), lines, late_fee: LATE_FEES[pick % LATE_FEES.length] };
  const calls: Record<string, () => unknown> = {
    invoice: () => invoices.issue(tuition(key, amount, terms)),
    pay: () => payments.record(credit),
    refund: () => payment_id && payments.refund({ key, payment_id, amount: 1n + amount / 3n, date, reason }),
    bounce: () => payment_id && payments.bounce({ payment_id, date, reason }),
    void: () => invoice_id && invoices.void(invoice_id, reason),
    undo: () => payment_id && credits.void(payment_id, reason),
    note: () => credits.note({ ...credit, account: "concessions" }),
    writeOff: () => credits.writeOff({ ...credit, amount: 1n + amount / 4n, account: "bad_debts" }),
    waive: () => invoice_id && invoices.waiveLateFees({ key, invoice_id, reason, stop: pick % 4 === 0 }),
    close: () => book.periods.close(day(today - (pick % 25))),
    reopen: () => book.periods.reopen(day(today - 40), reason),
  };
  try {
    await calls[kind]();
  } catch (error) {
    if (![...REFUSALS, "key_conflict"].includes((error as { code: string }).code)) throw error;
  }
}

async function live(history: Operation[], sweeping: boolean) {
  let today = 0;
  await setDay(db, day(today));
  const book = await billingBook(db);
  for (const [n, operation] of history.entries()) {
    for (const days of [operation.wait >> 1, (operation.wait + 1) >> 1]) {
      today += days;
      await setDay(db, day(today));
      if (sweeping) await sweep(db);
    }
    await apply(book, operation, `k${n}`, today);
  }
  await setDay(db, day(today + 20));
  await sweep(db);
  await expectBillingToAgree(db, book);
  expect(await book.verify()).toEqual({ ok: true, problems: [] });
  const balances = await balancesOf(book);
  // Or the sweeps of later histories would serve this book too.
  await db.superuser("update ledger_private.invoices set next_fee_at = null where book_id = $1", [book.id]);
  return balances;
}

const seeds = Array.from({ length: Number(process.env.BILLING_HISTORIES ?? 8) }, (_, seed) => seed);

test.each(seeds)("random history %i agrees with the journal, however often the sweep runs", async (seed) => {
  const history = fc.sample(fc.noBias(anyOperation), { seed, numRuns: 30 });
  expect(await live(history, true)).toEqual(await live(history, false));
});
