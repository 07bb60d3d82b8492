// Between two visits of autovacuum, a book can grow far past what the planner believes.
import { expect, test } from "vitest";
import { fee, freshBook } from "../support/books.ts";
import { realPostgres, useDatabase } from "../support/database.ts";

const db = useDatabase();

const PAGES_READ = `select sum(pg_stat_get_xact_blocks_fetched(indexrelid))::integer as pages from pg_index
  where indrelid in ('ledger_private.entries'::regclass, 'ledger_private.lines'::regclass)`;

const entry = (key: string) => ({
  key,
  lines: [
    { account: "bank", debit: "5" },
    { account: "tuition", credit: "5" },
  ],
});

test.skipIf(!realPostgres)(
  "a post, a replay and an amendment read no more of a book that has outgrown its statistics",
  async () => {
    const book = await freshBook(db);
    await book.entries.post(fee("only"));
    await db.query(`alter table ledger_private.entries set (autovacuum_enabled = false);
    alter table ledger_private.lines set (autovacuum_enabled = false); analyze`);
    // One connection, which keeps the plans that it made for a book of one entry.
    const session = await db.begin("operator");
    await session.query("set local plan_cache_mode = force_generic_plan");
    const write = (name: string, args: object) =>
      session.rpc<{ entry: { id: string } }>(name, { book_id: book.id, ...args });
    const pagesRead = async () => (await session.query<{ pages: number }>(PAGES_READ))[0].pages;
    async function pagesFor(key: string) {
      const before = await pagesRead();
      await write("post_entry", { entry: entry(key) });
      const replayed = await write("post_entry", { entry: entry(key) });
      await write("amend_entry", { entry_id: replayed.entry.id, entry: entry(`${key}, amended`), reason: "Wrong" });
      return (await pagesRead()) - before;
    }
    async function grow(prefix: string) {
      await write("post_entries", { entries: Array.from({ length: 1000 }, (_, n) => entry(`${prefix}${n}`)) });
    }

    await pagesFor("planned");
    await grow("a");
    const early = await pagesFor("z1");
    for (const prefix of "bcdef") await grow(prefix);

    expect(await pagesFor("z2")).toBeLessThan(early + 10);
  },
);
