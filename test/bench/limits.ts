import { employer, monthlyRun } from "./pay-run.ts";
import { type Bench, report, seconds } from "./support.ts";

const many = <Item>(count: number, make: (n: number) => Item) => Array.from({ length: count }, (_, n) => make(n));
const lines = (count: number) =>
  many(count, (n) => (n % 2 ? { account: "bank", debit: "1" } : { account: "cash", credit: "1" }));

/** Each call at its stated limit. The API's own timeout is in force, so one that does not fit fails the run. */
export default async function limits(bench: Bench): Promise<void> {
  const book_id = await bench.createBook();
  await bench.query(
    "select ledger.create_payer($1, jsonb_build_object('code', 'P' || n, 'name', 'Payer')) from generate_series(0, 999) n",
    [book_id],
  );
  const payroll = await employer(bench, 5000);
  const invoice = (n: number) => ({
    key: `i${n}`,
    payer: `P${n}`,
    date: "2025-01-01",
    due_on: "2025-01-31",
    lines: many(20, () => ({ account: "tuition", amount: "100" })),
  });
  const daily = { start: "2000-01-01", rrule: "FREQ=DAILY" };

  const calls: [string, string, object][] = [
    ["an entry of 1,000 lines", "post_entry", { entry: { key: "long", lines: lines(1000) } }],
    ["1,000 entries of 20 lines", "post_entries", { entries: many(1000, (n) => ({ key: `k${n}`, lines: lines(20) })) }],
    ["a page of them", "list_entries", { filter: { limit: 1000 } }],
    ["1,000 invoices of 20 lines", "issue_invoices", { invoices: many(1000, invoice) }],
    [
      "a backfill of 10,000 lines",
      "create_schedule",
      { schedule: { key: "s", ...daily, backfill: true, entry: { lines: lines(2) } } },
    ],
    [
      "a preview of 1,000 dates",
      "preview_schedule",
      { schedule: { ...daily, from: "2000-01-01", to: "2002-09-26", shift: "next" } },
    ],
    ["a dry run of 5,000 paychecks", "post_pay_run", { book_id: payroll, run: monthlyRun(5000, 1), dry_run: true }],
  ];
  for (const [work, name, args] of calls) {
    const took = await seconds(() => bench.rpc(name, { book_id, ...args }));
    report(`at the limit: ${work}`, `${took.toFixed(2)} s`, "8 s", took < 8);
  }
}
