import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { openServerDatabase } from "../../supabase/local/server-database.ts";
import { realPostgres, useDatabase } from "../support/database.ts";
import { connectionUrl, startCluster, superuser } from "../support/postgres/cluster.ts";
import { connect, signUp } from "../support/stack.ts";
import { expectGone, npmStart } from "./npm-start.ts";

const SLOW = { timeout: 180_000 };
const scratch = mkdtempSync(join(tmpdir(), "onceledger-start-"));
const newFolder = () => join(scratch, randomUUID());
afterAll(() => rmSync(scratch, { recursive: true }));

async function createBook({ url, secretKey }: { url: string; secretKey: string }): Promise<unknown> {
  const book = { key: "kept", name: "Kept", currency: "INR", time_zone: "Asia/Kolkata" };
  const { data } = await connect(url, secretKey).schema("ledger").rpc("create_book", { book }).throwOnError();
  return data.status;
}

async function expectRefusal(env: Parameters<typeof npmStart>[0], reason: string): Promise<void> {
  const { code, output } = await npmStart(env).exited();
  expect(output.trim().split("\n")).toEqual([expect.stringContaining(reason)]);
  expect(code).toBe(1);
}

test("the embedded ledger keeps its data and keys however it is stopped, and leaves no process", SLOW, async () => {
  const DATA_DIR = newFolder();
  const first = npmStart({ DATA_DIR });
  const api = await first.serving();
  expect(await createBook(api)).toBe("created");
  for (const file of ["env", "keys.json"]) expect(statSync(join(DATA_DIR, file)).mode & 0o777).toBe(0o600);

  await expectRefusal({ DATA_DIR }, "is in use by another");
  await expectRefusal({ DATA_DIR: newFolder(), PORT: new URL(api.url).port }, "is in use. Set PORT");
  expect(existsSync(join(DATA_DIR, "env"))).toBe(true);

  let running = first;
  const stops = [
    () => running.signalGroup("SIGKILL"),
    () => running.signalGroup("SIGINT"),
    () => running.signalNpm("SIGKILL"),
    () => running.signalNpm("SIGTERM"),
  ];
  for (const [round, stop] of stops.entries()) {
    if (round > 0) running = npmStart({ DATA_DIR });
    const again = await running.serving();
    expect(again).toEqual({ ...api, url: again.url });
    expect(await createBook(again)).toBe("replayed");

    const processes = running.processes();
    expect(processes.length).toBeGreaterThanOrEqual(3);
    stop();
    await expectGone(processes);
  }
  expect(existsSync(join(DATA_DIR, "env"))).toBe(false);
});

test("a DATABASE_URL that nothing answers is refused in one line", SLOW, async () => {
  const DATABASE_URL = `postgres://nobody@localhost/none?host=${newFolder()}`;
  await expectRefusal({ DATA_DIR: newFolder(), DATABASE_URL }, "Cannot use DATABASE_URL");
});

describe.skipIf(!realPostgres)("with DATABASE_URL", () => {
  const installed = useDatabase({ cron: true });
  const withoutCron = useDatabase();
  const asSuperuser = (url: string) => Object.assign(new URL(url), { username: superuser }).href;

  test("it stops even while a request holds a connection", { timeout: 10_000 }, async () => {
    const database = await openServerDatabase(asSuperuser(withoutCron.url));
    await database.connection.driver.reserve();
    await expect(database.close()).resolves.toBeUndefined();
  });

  test("a ledger installed by hand is served with its privileges untouched", SLOW, async () => {
    const privileges = () =>
      installed.query(`
        select nspname as name, nspacl::text as acl from pg_namespace where nspname like 'ledger%'
        union all select oid::regclass::text, relacl::text from pg_class
          where relnamespace::regnamespace::text like 'ledger%'
        union all select oid::regprocedure::text, proacl::text from pg_proc
          where pronamespace::regnamespace::text like 'ledger%'
        union all select defaclnamespace::regnamespace::text, defaclacl::text from pg_default_acl
        order by 1, 2`);
    const before = await privileges();

    const api = await npmStart({ DATA_DIR: newFolder(), DATABASE_URL: asSuperuser(installed.url) }).serving();
    await signUp(api);

    expect(await createBook(api)).toBe("created");
    expect(await privileges()).toEqual(before);
  });

  test("an empty database gets the ledger, and each data folder its own keys", SLOW, async () => {
    const cluster = await startCluster();
    onTestFinished(cluster.destroy);
    const DATABASE_URL = connectionUrl(cluster.port, superuser);

    const one = await npmStart({ DATA_DIR: newFolder(), DATABASE_URL }).serving();
    const other = await npmStart({ DATA_DIR: newFolder(), DATABASE_URL }).serving();

    expect([await createBook(one), await createBook(other)]).toEqual(["created", "replayed"]);
    expect(other.publishableKey).not.toBe(one.publishableKey);
    await expect(createBook({ ...other, secretKey: one.secretKey })).rejects.toThrow("Invalid API key");
    const { token } = await signUp(one);
    expect((await connect(other.url, other.publishableKey).auth.getUser(token)).error?.code).toBe("bad_jwt");
  });

  test("a database that pg_cron does not serve is refused", SLOW, async () => {
    await expectRefusal({ DATA_DIR: newFolder(), DATABASE_URL: asSuperuser(withoutCron.url) }, "pg_cron cannot run");
  });
});
