// The other suites are only as true as this harness is like a hosted project.
import { beforeAll, describe, expect, test } from "vitest";
import { realPostgres, useDatabase } from "./database.ts";

const db = useDatabase();

beforeAll(() =>
  db.query(`
    create table ledger_private.probes (id bigint primary key);
    create function ledger.probe_caller() returns jsonb language sql stable as $$
      select jsonb_build_object('login', session_user, 'role', current_user, 'user', auth.uid(),
        'read_only', current_setting('transaction_read_only'), 'timeout', current_setting('statement_timeout'))
    $$;
    create function ledger.probe_insert(id bigint, fail_with text default null) returns jsonb
    language plpgsql security definer as $$
    begin
      insert into ledger_private.probes values (id);
      if fail_with is not null then
        raise 'Refused.' using errcode = fail_with, detail = '{"code": "probe"}';
      end if;
      return to_jsonb(id::text);
    end $$;
    revoke execute on function ledger.probe_insert from public;
    grant execute on function ledger.probe_caller, ledger.probe_insert to authenticated, service_role;
    grant usage on schema ledger to authenticated, service_role;
  `),
);

test.skipIf(!realPostgres)("the owner is no superuser, and owns the whole ledger", async () => {
  expect(await db.query("select current_user, current_setting('is_superuser') as superuser")).toEqual([
    { current_user: "postgres", superuser: "off" },
  ]);
  expect(await db.query("select distinct tableowner from pg_tables where schemaname = 'ledger_private'")).toEqual([
    { tableowner: "postgres" },
  ]);
});

test("the server is not in UTC, and dates and large numbers come back as text", async () => {
  expect(
    await db.query(`select '2026-03-01T00:00Z'::timestamptz::date as day, array['2026-01-31'::date] as days,
      1::bigint as small, 0.10 as exact`),
  ).toEqual([{ day: "2026-02-28", days: ["2026-01-31"], small: "1", exact: "0.10" }]);
});

describe("an rpc", () => {
  test("runs as its caller, read-only if the function is stable", async () => {
    const user = await db.createUser();
    const common = { login: "authenticator", read_only: "on", timeout: "8s" };

    expect(await db.rpc(user, "probe_caller")).toEqual({ ...common, role: "authenticated", user });
    expect(await db.rpc("operator", "probe_caller")).toEqual({ ...common, role: "service_role", user: null });
    await expect(db.rpc("anon", "probe_insert", { id: 1 })).rejects.toMatchObject({ status: 401, code: "42501" });
  });

  test.each([
    ["PT409", 409],
    ["23505", 409],
    ["42501", 403],
    ["P0001", 400],
    ["55P03", 500],
  ])("that raises %s answers %i and is rolled back", async (code, status) => {
    const before = await db.snapshot();

    await expect(db.rpc("operator", "probe_insert", { id: 2, fail_with: code })).rejects.toMatchObject({
      status,
      code,
      message: "Refused.",
      detail: { code: "probe" },
    });
    expect(await db.snapshot()).toEqual(before);
  });

  test("is not found with an unknown name, an unknown argument or a missing one", async () => {
    const notFound = { status: 404, code: "PGRST202" };

    await expect(db.rpc("operator", "probe_nothing")).rejects.toMatchObject(notFound);
    await expect(db.rpc("operator", "probe_insert", { id: 3, typo: 1 })).rejects.toMatchObject(notFound);
    await expect(db.rpc("operator", "probe_insert")).rejects.toMatchObject(notFound);
  });

  test("reaches exposed schemas through supabase-js", async () => {
    const supabase = db.supabase("operator");
    const insert = (schema: string) => supabase.schema(schema).rpc("probe_insert", { id: 9007199254740993n });

    expect(await insert("ledger")).toMatchObject({ status: 200, data: "9007199254740993" });
    expect(await insert("ledger")).toMatchObject({ status: 409, error: { code: "23505", hint: null } });
    expect(await insert("ledger_private")).toMatchObject({ status: 406, error: { code: "PGRST106" } });
    expect((await db.snapshot())["ledger_private.probes"]).toContainEqual({ id: "9007199254740993" });
  });
});

test.skipIf(!realPostgres)("twenty calls wait at once behind an open transaction", async () => {
  const first = await db.begin("operator");
  await first.rpc("probe_insert", { id: 4 });
  const rivals = Promise.allSettled(Array.from({ length: 20 }, () => db.rpc("operator", "probe_insert", { id: 4 })));

  await db.waitUntilBlocked(20);
  await first.rollback();

  expect((await rivals).filter(({ status }) => status === "fulfilled")).toHaveLength(1);
});

test.skipIf(!realPostgres)(
  "the API's connections go through pgbouncer when PGBOUNCER is set, and only then",
  async () => {
    const api = await db.begin("operator");
    expect(await api.query("select current_setting('test.pooled', true) as pooled")).toEqual([
      { pooled: process.env.PGBOUNCER ? "on" : null },
    ]);
  },
);

test("the clock stands where it is set", async () => {
  await db.setClock("2026-01-31T00:00:00+05:45");

  expect(await db.query("select ledger_private.now()")).toEqual([{ now: new Date("2026-01-30T18:15:00Z") }]);
});

test("a job may commit as it goes", async () => {
  const command = "do $$ begin insert into ledger_private.probes values (5); commit; raise 'Late.'; end $$";
  await db.query("select cron.schedule('probe', '* * * * *', $1)", [command]);

  await expect(db.runJob("probe")).rejects.toThrow("Late.");
  expect(await db.query("select id from ledger_private.probes where id = 5")).toHaveLength(1);
});
