import { fill } from "./big-book.ts";
import { race, rate } from "./pgbench.ts";
import { bookOfFifty, singlePosts } from "./posting.ts";
import { type Bench, freshLedger, report, seconds, times, whole } from "./support.ts";

/** Makes one book with two schedules due today, and copies its rows. */
async function project(bench: Bench, books: number) {
  const model = await bench.createBook(null);
  await bench.query("select ledger.create_account($1, a) from unnest($2::jsonb[]) a", [
    model,
    [
      { code: "rent", type: "expense" },
      { code: "bank", type: "asset" },
    ],
  ]);
  const lines = [
    { account: "rent", debit: "100" },
    { account: "bank", credit: "100" },
  ];
  for (const key of ["a", "b"]) {
    await bench.rpc("create_schedule", {
      book_id: model,
      schedule: { key, start: "2100-01-01", rrule: "FREQ=MONTHLY", entry: { lines } },
    });
  }
  const copy = (table: string, changes: string) =>
    `insert into ledger_private.${table} select (copied).* from (
       select jsonb_populate_record(r, jsonb_build_object(${changes})) as copied from copies c, ledger_private.${table} r
       where r.${table === "books" ? "id" : "book_id"} = '${model}' offset 0) rows;`;
  await bench.query(`
    create table copies as select (random() * 1e18)::bigint as id, n * 1000000000 as shift from generate_series(1::bigint, ${books - 1}) n;
    ${copy("books", "'id', c.id, 'key', c.id::text")}
    ${copy("accounts", "'book_id', c.id")}
    ${copy("schedules", "'book_id', c.id, 'id', r.id + c.shift")}
    ${copy("schedule_versions", "'book_id', c.id, 'schedule_id', r.schedule_id + c.shift")}`);
  const busy = await bookOfFifty(bench);
  await fill(bench, busy.book_id, 1000);
  return { bench, ...busy };
}

/** Runs pg_cron's own command, once, with a post every 20 ms beside it. */
async function sweepOnce({ bench, book_id }: Awaited<ReturnType<typeof project>>) {
  await bench.query(`create or replace function ledger_private.now() returns timestamptz language plpgsql stable
    set search_path = '' as $$ begin return '2100-01-01 00:15+05:30'; end $$`);
  const [{ command }] = await bench.query("select command from cron.job where jobname = 'onceledger_sweep'");
  let sweeping = true;
  const posts = (async () => {
    const rates = [];
    while (sweeping) rates.push(await rate(singlePosts(bench, book_id), ["--rate=50", "--time=2"]));
    return rates.reduce((sum, value) => sum + value) / rates.length;
  })();
  const took = await seconds(() => bench.query(command));
  sweeping = false;
  const [{ posted }] = await bench.query(
    "select count(*) as posted from ledger_private.entries where source = 'schedule'",
  );
  return { took, posted: Number(posted), posts: await posts };
}

export default async function sweep(bench: Bench): Promise<void> {
  const small = await project(await freshLedger(bench.cluster), 5000);
  const large = await project(bench, 50_000);

  const once =
    ({ bench }, script: string, caller?: string) =>
    () =>
      rate({ url: bench.engine.url(), script, caller }, ["--client=1", "--time=1"]);
  const page = (of) => once(of, `select ledger.list_entries('${of.book_id}')`, of.user_id);
  const idle = "select ledger_private.sweep_step()";
  const { ratio, of } = await race({
    small: once(small, idle),
    large: once(large, idle),
    smallPage: page(small),
    largePage: page(large),
  });
  const [idleCost, pageCost] = [ratio("small", "large"), ratio("smallPage", "largePage")];
  report(
    "a sweep with nothing due: 100,000 schedules against 10,000",
    `${times(idleCost)}; ${(1000 / of("large")).toFixed(1)} ms`,
    "independent",
    idleCost <= 1.3,
  );
  report("a page of entries: 50,000 books against 5,000", times(pageCost), "the same", pageCost <= 1.2);

  const [few, many] = [await sweepOnce(small), await sweepOnce(large)];
  report(
    "one sweep of 100,000 due schedules in 50,000 books",
    `${whole(many.posted)} posted in ${many.took.toFixed(0)} s, beside ${whole(many.posts)} of 50 posts/s`,
    "one cron run",
    many.posted === 100_000,
  );
  report(
    "the same, against 10,000",
    times(many.took / few.took),
    "12×",
    many.posted === 100_000 && many.took / few.took <= 12,
  );
  await small.bench.close();
}
