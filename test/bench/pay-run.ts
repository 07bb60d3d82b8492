import { type Bench, median, report, seconds } from "./support.ts";

const COMPONENTS = Array.from({ length: 10 }, (_, i) => ({
  code: `c${i}`,
  kind: i < 6 ? "earning" : i < 9 ? "deduction" : "employer",
  expense_account: i < 6 || i === 9 ? "wages" : null,
  liability_account: i < 6 ? null : "tax_payable",
}));

export async function employer({ createBook, rpc, query }: Bench, size: number): Promise<string> {
  const book_id = await createBook("employer");
  for (const component of COMPONENTS) await rpc("create_pay_component", { book_id, component });
  await query(
    `select ledger.create_employee($1, jsonb_build_object('code', 'E' || n, 'name', 'Employee ' || n))
     from generate_series(1, $2::integer) n`,
    [book_id, size],
  );
  return book_id;
}

export function monthlyRun(size: number, month: number) {
  const day = (date: number) => `2025-${String(month).padStart(2, "0")}-${date}`;
  const paychecks = Array.from({ length: size }, (_, n) => ({
    employee: `E${n + 1}`,
    lines: COMPONENTS.map(({ code }, i) => ({ component: code, amount: String(100_000 + n * 10 + i) })),
  }));
  return { period_start: day(10), period_end: day(28), pay_date: day(28), net_account: "net_pay_payable", paychecks };
}

/** A tax year of monthly runs at each size, interleaved. December has the most figures to date to add up. */
export default async function payRun(bench: Bench): Promise<void> {
  const [small, large] = [await employer(bench, 500), await employer(bench, 5000)];
  const post = (book_id: string, run: object) => seconds(() => bench.rpc("post_pay_run", { book_id, run }));
  const times: [number, number][] = [];
  for (let month = 1; month <= 12; month++) {
    times.push([await post(small, monthlyRun(500, month)), await post(large, monthlyRun(5000, month))]);
  }

  const ratio = median(times.map(([few, many]) => many / few));
  const slowest = Math.max(...times.map(([, many]) => many));
  const typical = median(times.map(([, many]) => many));
  report(
    "a pay run of 5,000 × 10 lines",
    `${typical.toFixed(1)} s; at worst ${slowest.toFixed(1)} s`,
    "well inside 8 s",
    slowest < 5,
  );
  report("the same, against a run of 500", `${ratio.toFixed(1)}×`, "about 10×", ratio < 11);
}
