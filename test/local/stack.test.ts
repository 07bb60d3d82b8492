import { appendFile, cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startTimer } from "../../supabase/local/jobs.ts";
import { type Stack, type StackOptions, startStack } from "../../supabase/local/stack.ts";
import { realPostgres } from "../support/database.ts";
import { type Cluster, connectionUrl, startCluster, superuser } from "../support/postgres/cluster.ts";
import { connect, signUp } from "../support/stack.ts";

const probe = join(import.meta.dirname, "probe");

for (const engine of ["PGlite", "Postgres"]) {
  describe.skipIf(engine === "Postgres" && !realPostgres)(`the stack on ${engine}`, () => {
    let folder: string;
    let cluster: Cluster | undefined;
    let options: StackOptions;
    let stack: Stack;

    const rpc = (name: string, args?: object) => connect(stack.url, stack.secretKey).schema("ledger").rpc(name, args);
    const echo = (path: string, init?: RequestInit) => fetch(`${stack.url}/functions/v1/echo/${path}`, init);

    beforeAll(async () => {
      folder = await mkdtemp(join(tmpdir(), "onceledger-probe-"));
      await cp(join(probe, "migrations"), join(folder, "migrations"), { recursive: true });
      if (engine === "Postgres") cluster = await startCluster();
      options = {
        dataDir: join(folder, "data"),
        port: 0,
        databaseUrl: cluster && connectionUrl(cluster.port, superuser),
        migrationsDir: join(folder, "migrations"),
        functionsDir: join(probe, "functions"),
      };
      stack = await startStack(options);
    });
    afterAll(async () => {
      await stack?.stop();
      await cluster?.destroy();
      await rm(folder, { recursive: true });
    });

    test("a job runs at start only where there is no pg_cron, and commits as it goes", async () => {
      const transactions = () => stack.query("select distinct transaction_id from ledger.ticks");
      const atStart = engine === "PGlite" ? 2 : 0;

      expect(await transactions()).toHaveLength(atStart);
      await stack.runJobs();
      expect(await transactions()).toHaveLength(atStart + 2);
    });

    test("each caller has its own role and claims", async () => {
      const user = await signUp(stack);

      for (const { client, role, id } of [
        { client: user.client, role: "authenticated", id: user.id },
        { client: connect(stack.url, stack.publishableKey), role: "anon", id: null },
        { client: connect(stack.url, stack.secretKey), role: "service_role", id: null },
      ]) {
        expect((await client.schema("ledger").rpc("caller")).data).toEqual({ role, claimed: role, id });
      }
    });

    test.each([
      [{}, { doc: "unset", label: "unset", dry_run: false }],
      [{ doc: { lines: [{ debit: "1" }] } }, { doc: { lines: [{ debit: "1" }] }, type: "object" }],
      [{ doc: [1, { a: null }] }, { doc: [1, { a: null }], type: "array" }],
      [{ doc: '{"a": 1}' }, { doc: '{"a": 1}', type: "string" }],
      [{ doc: null }, { type: null }],
      [{ label: '"007"' }, { label: '"007"' }],
      [{ label: { a: 1 } }, { label: '{"a":1}' }],
      [{ dry_run: true }, { dry_run: true }],
      [{ dry_run: "true" }, { dry_run: true }],
      [{ dry_run: "false" }, { dry_run: false }],
    ])("the arguments %j arrive as under PostgREST", async (args, expected) => {
      expect((await rpc("echo", args)).data).toMatchObject(expected);
    });

    test("an empty string is no boolean", async () => {
      expect(await rpc("echo", { dry_run: "" })).toMatchObject({ status: 400, error: { code: "22P02" } });
    });

    test.each([
      ["PT409", 409],
      ["PT413", 413],
      ["23514", 400],
      ["42501", 403],
    ])("error %s answers %i", async (code, status) => {
      const error = { code, message: "No.", details: '{"field": "key"}' };
      expect(await rpc("refuse", { code })).toMatchObject({ status, error });
    });

    test("a stable function runs read-only", async () => {
      expect((await rpc("is_read_only")).data).toBe(true);
    });

    test("serving grants nothing, and exposes no other schema", async () => {
      const operator = connect(stack.url, stack.secretKey);

      expect(await stack.query("select relacl from pg_class where relname = 'ticks'")).toEqual([{ relacl: null }]);
      expect(await stack.query("select from pg_default_acl")).toEqual([]);
      expect((await operator.schema("vault").rpc("create_secret", { new_secret: "x" })).status).toBe(406);
    });

    test.each(["rest/v1/rpc/caller", "auth/v1/signup"])("a browser may call %s", async (path) => {
      const { headers } = await fetch(`${stack.url}/${path}`, {
        method: "OPTIONS",
        headers: { origin: "http://localhost:5173", "access-control-request-headers": "apikey" },
      });

      expect(headers.get("access-control-allow-origin")).toBe("*");
      expect(headers.get("access-control-allow-headers")).toBe("apikey");
    });

    if (engine === "PGlite") {
      test("a function runs on the platform's Deno, with its variables and none of ours", async () => {
        expect(await (await echo("runtime")).json()).toEqual({
          version: "2.1.4",
          env: expect.objectContaining({
            SUPABASE_URL: stack.url,
            SUPABASE_PUBLISHABLE_KEYS: JSON.stringify({ default: stack.publishableKey }),
            SUPABASE_SECRET_KEYS: JSON.stringify({ default: stack.secretKey }),
          }),
        });
        expect(await (await echo("runtime")).json()).not.toHaveProperty("env.PATH");
      });

      test("a function gets the body byte for byte, and may refuse it unread", async () => {
        const body = Uint8Array.from({ length: 256 }, (_, byte) => byte);

        expect(new Uint8Array(await (await echo("bytes", { method: "POST", body })).arrayBuffer())).toEqual(body);
        expect((await echo("unread", { method: "POST", body: new Uint8Array(8_000_000) })).status).toBe(413);
      });

      test("the functions come back after a crash", async () => {
        expect((await echo("crash")).status).toBe(502);
        await vi.waitFor(async () => expect((await echo("runtime")).status).toBe(200), 10_000);
      });
    }

    test("a migration that fails leaves nothing, and one that has changed stops the start", async () => {
      const second = join(folder, "migrations/002_more.sql");
      await stack.stop();

      await writeFile(second, "create table ledger.more (); select 1 / 0;");
      await expect(startStack(options)).rejects.toThrow("002_more.sql failed and was rolled back: division by zero");
      await writeFile(second, "create table ledger.more ();");
      await (await startStack(options)).stop();
      await appendFile(second, "-- edited");
      await expect(startStack(options)).rejects.toThrow("002_more.sql has changed");
    });
  });
}

test("the timer runs a job at once, then on its schedule in UTC, even after a failure", async () => {
  vi.useFakeTimers({ now: new Date("2026-01-31T00:14:00Z") });
  const exec = vi.fn().mockRejectedValueOnce(new Error("Busy.")).mockResolvedValue(undefined);
  const query = vi.fn().mockResolvedValue([{ name: "sweep", schedule: "*/15 0 * * *", command: "do ''" }]);
  try {
    const stop = await startTimer({ query, exec });
    expect(exec).toHaveBeenCalledTimes(1);
    await vi.advanceTimersByTimeAsync(17 * 60_000);
    expect(exec).toHaveBeenCalledTimes(3);
    stop();
    expect(vi.getTimerCount()).toBe(0);
  } finally {
    vi.useRealTimers();
  }
});
