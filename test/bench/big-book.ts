import { busyRace } from "./busy-race.ts";
import { race, rate } from "./pgbench.ts";
import { bookOfFifty, singlePosts } from "./posting.ts";
import { type Bench, freshLedger, percent, report, times } from "./support.ts";

const ENTRIES = 2_500_000;

/** 2,500 entries a day from 2020 on, loaded around the writer: only what follows is measured. */
export async function fill({ engine }: Bench, book_id: string, entries: number): Promise<void> {
  const loader = await engine.connect("superuser");
  await loader.query(`set session_replication_role = replica; set statement_timeout = 0; set synchronous_commit = off;
    alter table ledger_private.entries disable trigger balanced; alter table ledger_private.lines disable trigger sound`);
  await loader.query(
    `with loaded as (
       insert into ledger_private.entries (book_id, id, recorded_at, date, line_count, source, key)
       select $1, nextval('ledger_private.ids'), now(), date '2020-01-01' + n / 2500, 2, 'manual', gen_random_uuid()
       from generate_series(0, $2::integer - 1) n returning book_id, id, date)
     insert into ledger_private.lines (book_id, entry_id, date, number, account, amount)
     select book_id, id, date, number, 'a' || 1 + (id + number * 7) % 50, 300 - number * 200
     from loaded, (values (1), (2)) line (number)`,
    [book_id, entries],
  );
  await loader.query(`alter table ledger_private.entries enable always trigger balanced;
    alter table ledger_private.lines enable always trigger sound`);
  await loader.query("vacuum analyze");
  await loader.query("checkpoint");
  await loader.close();
}

export default async function bigBook(bench: Bench): Promise<void> {
  const small = await freshLedger(bench.cluster);
  const empty = await bookOfFifty(small);
  const { book_id, user_id } = await bookOfFifty(bench);
  await fill(bench, book_id, ENTRIES);

  const read =
    (script: string, caller?: string, url = bench.engine.url()) =>
    () =>
      rate({ url, script, caller }, ["--client=1", "--time=1"]);
  const lines = `from ledger_private.lines where book_id = '${book_id}'`;
  const [{ cursor }] = await bench.query(
    "select date || '/' || id as cursor from ledger_private.entries order by date desc, id desc offset 999899 limit 1",
  );
  const reads = await race({
    sum: read(`select sum(amount) ${lines} and account = 'a1' and date <= current_date`),
    balance: read(`select ledger.balance('${book_id}', 'a1')`, user_id),
    sums: read(`select account, sum(amount) ${lines} and date <= current_date group by account`),
    trial: read(`select ledger.list_balances('${book_id}')`, user_id),
    first: read(`select ledger.list_entries('${book_id}')`, user_id),
    deep: read(`select ledger.list_entries('${book_id}', '{"cursor": "${cursor}"}')`, user_id),
  });
  for (const [work, name, to] of [
    ["a member's balance over 100,000 lines, against a bare indexed sum", "balance", "sum"],
    ["a member's trial balance over 5 million lines, against a bare sum", "trial", "sums"],
    ["the ten-thousandth page of entries, against the first", "deep", "first"],
  ] as const) {
    const cost = reads.ratio(to, name);
    report(
      work,
      `${times(cost)}; ${(1000 / reads.of(name)).toFixed(1)} ms`,
      name === "deep" ? "the same" : "1.5×",
      cost <= (name === "deep" ? 1.2 : 1.5),
    );
  }

  await fill(small, empty.book_id, 0);
  for (const [ledger, id] of [
    [bench, book_id],
    [small, empty.book_id],
  ] as const) {
    await ledger.rpc("close_period", { book_id: id, through: "2023-12-31" });
    while ((await ledger.query("select ledger_private.sweep_step() as worked"))[0].worked);
  }
  const closed = await race({
    big: read(`select ledger.list_balances('${book_id}')`, user_id),
    empty: read(`select ledger.list_balances('${empty.book_id}')`, empty.user_id, small.engine.url()),
  });
  const cost = closed.ratio("empty", "big");
  report(
    "that trial balance once closed, against an empty book's",
    `${times(cost)}; ${(1000 / closed.of("big")).toFixed(1)} ms`,
    "independent of history",
    cost <= 1.5,
  );

  const posts = await busyRace({
    big: singlePosts(bench, book_id),
    empty: singlePosts(small, empty.book_id),
  });
  const share = posts.ratio("big", "empty");
  report(
    "posting into a book of 5 million lines",
    `${percent(share)} of the rate on an empty book`,
    "80%",
    share >= 0.8,
  );
  await small.close();
}
