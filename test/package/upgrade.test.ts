import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freezeMigrations, planMigrations, staleMigrations, writeMigrations } from "../../scripts/sql/migrations.ts";
import { readSchemaFiles, type SqlFile } from "../../scripts/sql/sources.ts";
import { fee } from "../support/books.ts";
import { type TestDatabase, useDatabase } from "../support/database.ts";
import { fullBook } from "../support/full-book.ts";
import { tempFolder } from "./app.ts";

const upgraded = useDatabase();
const fresh = useDatabase();

/** A copy of the SQL, with today's migrations released. */
function released(): string {
  const root = tempFolder();
  cpSync("supabase", join(root, "supabase"), { recursive: true });
  freezeMigrations(root);
  return root;
}

async function reinstall(db: TestDatabase, files: SqlFile[]): Promise<void> {
  await db.query("call ledger_private.uninstall(); drop schema ledger");
  for (const { sql } of files) await db.query(sql);
}

/** Every definition and grant, whatever order they were made in. */
async function catalogue(db: TestDatabase): Promise<string[]> {
  const rows = await db.query<{ line: string }>(`
    with ours as (select oid from pg_namespace where nspname in ('ledger', 'ledger_private')),
      relations as (select * from pg_class where relnamespace in (table ours))
    select concat_ws(' ', pg_get_functiondef(oid), proacl, obj_description(oid, 'pg_proc')) as line
    from pg_proc where pronamespace in (table ours)
    union all select concat_ws(' ', relname, relacl, relrowsecurity, pg_get_indexdef(oid)) from relations
    union all select concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attnotnull, attcollation,
      pg_get_expr(adbin, adrelid), row_number() over (partition by attrelid order by attnum))
    from relations r join pg_attribute on attrelid = r.oid left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
    where attnum > 0 and not attisdropped
    union all select conname || pg_get_constraintdef(oid) from pg_constraint where connamespace in (table ours)
    union all select pg_get_triggerdef(oid) from pg_trigger where tgrelid in (select oid from relations) and not tgisinternal
    union all select p::text from pg_policies p where schemaname = 'ledger_private'
    union all select concat_ws(' ', jobname, schedule, command) from cron.job`);
  return rows.map(({ line }) => line).sort();
}

test("a release with no change after it needs no migration, and may not be edited", () => {
  const root = released();
  expect(staleMigrations(root)).toEqual([]);
  const [{ path }] = planMigrations(root);
  appendFileSync(join(root, path), "\n");
  expect(() => staleMigrations(root)).toThrow(`${path} was released`);
  expect(() => writeMigrations(root)).toThrow(`${path} was released`);
});

test("an upgrade over a full book keeps its rows, verifies, and equals a fresh install", {
  timeout: 90_000,
}, async () => {
  const root = released();
  const release = planMigrations(root);
  await reinstall(upgraded, release);
  const [{ clock }] = await upgraded.query<{ clock: string }>(
    "select pg_get_functiondef('ledger_private.now'::regproc) as clock",
  );
  const { book } = await fullBook(upgraded);
  const rows = await upgraded.snapshot();

  // A new column, a new API function that reads it, a changed signature and a changed body.
  const edit = (path: string, from: string | RegExp, to: string) => {
    const file = join(root, "supabase/schemas", path);
    expect(readFileSync(file, "utf8")).toMatch(from);
    writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
  };
  const column = "alter table ledger_private.books add column motto text not null default 'once';";
  const mottos = `create function ledger_private.mottos() returns jsonb language sql stable set search_path = ''
    return (select jsonb_agg(b.motto) from ledger_private.books b);
    call ledger_private.publish('mottos', 'Lists mottos.');`;
  writeFileSync(join(root, "supabase/schemas/10_reports/99_mottos.sql"), `${column}\n${mottos}`);
  edit("11_maintenance/07_health.sql", /return '[\d.]+'/, "return '99.0.0'");
  edit("11_maintenance/07_health.sql", "ledger_private.health()", "ledger_private.health(deep boolean default false)");
  writeFileSync(
    join(root, "supabase/table-changes.sql"),
    `${column}\ndrop function ledger.health, ledger_private.health;`,
  );
  writeMigrations(root);

  const [upgrade, ...others] = planMigrations(root).slice(release.length);
  expect([others, staleMigrations(root)]).toEqual([[], []]);
  expect(upgrade.sql.match(/^create or replace function/gm)).toHaveLength(3);
  await upgraded.query(upgrade.sql);

  const books = rows["ledger_private.books"].map((row) => ({ ...row, motto: "once" }));
  expect(await upgraded.snapshot()).toEqual({ ...rows, "ledger_private.books": books });
  expect(await book.verify()).toEqual({ ok: true, problems: [] });
  expect(await book.entries.post(fee("march", 700n, { date: "2026-03-05" }))).toMatchObject({ status: "replayed" });
  expect(await upgraded.rpc("operator", "mottos")).toEqual(["once"]);

  await upgraded.query(clock);
  await reinstall(fresh, readSchemaFiles(root));
  expect(await catalogue(upgraded)).toEqual(await catalogue(fresh));
});
