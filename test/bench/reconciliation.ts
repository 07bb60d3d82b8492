import { type Bench, report, seconds } from "./support.ts";

const DAY = "2025-04-04";
const PAGE_SIZE = 500;

/** A connection whose webhooks have brought every payment, and nine in ten of the gateway fees. */
async function merchant({ createBook, rpc, query }: Bench, size: number): Promise<string> {
  const book_id = await createBook();
  const terms = { gateway: "razorpay", mode: "live", merchant_id: book_id, starts_on: "2025-04-02", secrets: {} };
  const { connection } = await rpc("connect_gateway", { book_id, connection: terms });
  await query(
    `insert into ledger_private.facts
       (book_id, connection_id, kind, reference, payment, state, amount, currency, tax, happened_on)
     select $1, $2, kind, 'pay_' || n, 'pay_' || n, 'posted', amount, 'INR', tax, '2025-04-02'
     from generate_series(0, $3::integer - 1) n,
       (values ('payment', 10000, 0), ('gateway_fee', 236, 36)) f (kind, amount, tax)
     where kind = 'payment' or n % 10 <> 0`,
    [book_id, connection.id, size],
  );
  await query("update ledger_private.connections set reconciled_through = $2::date - 1 where id = $1", [
    connection.id,
    DAY,
  ]);
  await query("insert into ledger_private.nights values ($1, $2, $3)", [book_id, connection.id, DAY]);
  return connection.id;
}

function reportPage(number: number, size: number) {
  const figures = { type: "payment", amount: "10000", fee: "236", tax: "36", net: "9764" };
  const lines = Array.from({ length: PAGE_SIZE }, (_, n) => ({
    ...figures,
    reference: `pay_${(number - 1) * PAGE_SIZE + n}`,
    settlement: "setl_1",
    settled_on: DAY,
  }));
  return { day: DAY, number, lines, next: number * PAGE_SIZE < size ? { number } : undefined };
}

async function night(bench: Bench, size: number) {
  const connection_id = await merchant(bench, size);
  const times: number[] = [];
  for (let number = 1; number * PAGE_SIZE <= size; number++) {
    times.push(await seconds(() => bench.rpc("record_report_page", { connection_id, page: reportPage(number, size) })));
  }
  const matched = await bench.query(
    "select from ledger_private.nights where connection_id = $1 and line_count = $2 and gateway_total = ledger_total",
    [connection_id, size],
  );
  if (matched.length !== 1) throw new Error(`The day of ${size} lines did not reconcile.`);
  return { total: times.reduce((sum, time) => sum + time), slowest: Math.max(...times) };
}

export default async function reconciliation(bench: Bench): Promise<void> {
  const [small, large] = [await night(bench, 10_000), await night(bench, 100_000)];
  const ratio = large.total / small.total;
  report(
    "reconciling a day of 100,000 lines, in pages of 500",
    `${large.total.toFixed(1)} s; slowest page ${large.slowest.toFixed(2)} s`,
    "each page well inside 8 s",
    large.slowest < 5,
  );
  report("the same, against a day of 10,000", `${ratio.toFixed(1)}×`, "about 10×", ratio < 11);
}
