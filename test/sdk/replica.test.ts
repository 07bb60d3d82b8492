// Against a real streaming standby, whose endpoint takes only GET, as Supabase's does.
import { createClient } from "@supabase/supabase-js";
import { afterAll, afterEach, beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { withDatabase } from "../../apps/cli/database.ts";
import { createLedger, type LedgerOptions } from "../../shared/index.ts";
import { functions } from "../../supabase/contract/index.ts";
import { refusal } from "../base/refusal.ts";
import { furnishedBook } from "../isolation/furnished-book.ts";
import { validCalls } from "../isolation/valid-calls.ts";
import { addMember, balanceOf, fee, freshBook, newBook, setDay } from "../support/books.ts";
import { realPostgres, useDatabase } from "../support/database.ts";
import { administer, type Cluster, startCluster, superuser } from "../support/postgres/cluster.ts";
import type { Engine } from "../support/postgres/engine.ts";
import { install } from "../support/postgres/install.ts";
import { serverEngine } from "../support/postgres/server-engine.ts";
import { type Standby, startStandby } from "../support/postgres/standby.ts";
import { ledgerCall } from "../support/postgrest/call.ts";
import { serveCall, serveFetch } from "../support/postgrest/serve.ts";

const HOUR = 3_600_000;
const [PRIMARY_URL, REPLICA_URL] = ["http://127.0.0.1:1", "http://127.0.0.1:2"];

describe.skipIf(!realPostgres)("with a standby", () => {
  let cluster: Cluster;
  let standby: Standby;
  let primary: Engine;
  let replica: Engine;
  /** Whether the standby gets all the time it needs to reach a position, however busy the machine is. */
  let keepsUp = true;

  const db = useDatabase({
    async open() {
      const settings = { autovacuum: "off", max_standby_streaming_delay: "0" };
      cluster = await startCluster({ bin: inject("template").bin, settings });
      await administer(cluster.port, "create database ledger");
      primary = serverEngine(cluster.port, "ledger");
      await install(primary);
      return primary;
    },
  });
  const otherProject = useDatabase();

  beforeAll(async () => {
    standby = await startStandby(cluster);
    replica = serverEngine(standby.port, "ledger");
  });
  afterEach(async () => {
    vi.useRealTimers();
    if (!keepsUp) await standby.resumeReplay();
    keepsUp = true;
  });
  afterAll(async () => {
    await replica.close();
    await Promise.all([standby.destroy(), cluster.destroy()]);
  });

  async function lag() {
    await standby.catchUp();
    await standby.pauseReplay();
    keepsUp = false;
  }

  const onStandby = (sql: string, params?: unknown[]) => replica.borrow("superuser", (query) => query(sql, params));
  const untilStandbyWaits = () =>
    vi.waitFor(async () => expect(await onStandby("select from pg_locks where not granted")).toHaveLength(1), 7000);

  /** A token is the name of its caller. */
  const serve = (engine: Engine, request: Request) =>
    serveFetch(engine, request.headers.get("authorization").replace("Bearer ", ""), request);

  function client(url: string, key: string, fetch, options = {}) {
    return createClient(url, key, {
      ...options,
      global: { ...options.global, fetch },
      auth: { persistSession: false, autoRefreshToken: false },
      realtime: { transport: WebSocket },
    });
  }

  /** A ledger with two clients, and what each server was asked. The replica's client has the secret key. */
  function connect(
    options: LedgerOptions = {},
    { user = undefined, toPrimary = serve, toReplica = serve, isFollowing = true } = {},
  ) {
    const seen = { primary: [], replica: [], errors: [] };
    const first = async (request: Request) => {
      const name = request.url.split("/").at(-1);
      seen.primary.push(name);
      const response = await toPrimary(primary, request);
      if (name === "primary_position" && keepsUp && isFollowing) await standby.catchUp();
      return response;
    };
    const second = async (request: Request) => {
      seen.replica.push(new URL(request.url).searchParams.get("name"));
      return request.method === "GET" ? toReplica(replica, request) : new Response(null, { status: 405 });
    };
    const fetch = (url, init) => (url.startsWith(REPLICA_URL) ? second : first)(new Request(url, init));
    const ownFetch = user?.wrapFetch?.(fetch) ?? fetch;
    const ledger = createLedger(client(PRIMARY_URL, user ? "anon" : "operator", ownFetch, user), {
      replica: client(REPLICA_URL, "operator", fetch),
      onReplicaError: (error) => seen.errors.push(error.message),
      catch_up: false,
      retries: 0,
      ...options,
    });
    return { ledger, seen };
  }

  test("every read and every view gives on the standby what it gives on the primary", async () => {
    const { book, names } = await furnishedBook(db, "_ours");
    const { user: owner } = await addMember(db, book, "owner");
    const reads = functions.filter(({ name, writes, onPrimary }) => !writes && !onPrimary && name !== "replica_read");
    const calls = await validCalls(db, names);
    const after = await db.rpc("operator", "primary_position");
    await standby.catchUp();
    const ask = async (caller, name, args) => JSON.parse(await serveCall(replica, caller, ledgerCall(name, args)));

    expect(reads.length).toBeGreaterThan(100);
    for (const { name, duty } of reads) {
      const { args } = calls.find((call) => call.name === name);
      const caller = duty.startsWith("operat") ? "operator" : owner;
      const reply = await db.rpc(caller, name, args);
      expect
        .soft(await ask(caller, "replica_read", { after, name, args }), name)
        .toEqual({ state: "current", reply, lsn: expect.any(String) });
    }

    const views = await db.query("select v::text as name from ledger_private.own_views() v");
    expect(views.length).toBeGreaterThan(5);
    for (const { name } of views) {
      const sql = `set local role authenticated; set local request.jwt.claims = '{"sub": "${owner}"}';
        select v::text from ${name} v order by 1`;
      const rows = await db.superuser(sql);
      expect.soft(rows, name).not.toEqual([]);
      expect.soft(await onStandby(sql), name).toEqual(rows);
    }

    expect(await refusal(ask("operator", "primary_position", {}))).toMatch(/^PT400 invalid/);
    const write = { after, name: "post_entry", args: { book_id: book.id, entry: fee("through a read") } };
    expect(await refusal(db.rpc("operator", "replica_read", write))).toBe("PT400 invalid name");
    const misspelt = { after, name: "balance", args: { book_id: book.id, account: "bank", asOf: "2026-01-01" } };
    expect(await refusal(db.rpc("operator", "replica_read", misspelt))).toBe("PT400 invalid args");
  }, 60_000);

  test("reads go to the replica, and writes, catch-up, health and long arguments to the primary", async () => {
    const { ledger, seen } = connect({ catch_up: true });
    const book = ledger.book((await ledger.books.create(newBook())).book.id);
    const memo = 'R&D + "fees" = ₹5, 100% #1';
    await book.entries.post(fee("a", 5n, { memo, metadata: { memo } }));

    expect(await Promise.all([1, 2, 3].map(() => balanceOf(book, "bank")))).toEqual([5n, 5n, 5n]);
    expect(await book.entries.list({ metadata: { memo } }).toArray()).toMatchObject([{ memo }]);
    expect(await book.entries.list({ metadata: { memo: "₹".repeat(700) } }).toArray()).toEqual([]);
    await ledger.health();

    expect(seen).toEqual({
      primary: [
        ...["create_book", "post_entry", "catch_up"],
        ...["primary_position", "primary_position", "list_entries", "health"],
      ],
      replica: ["balance", "balance", "balance", "list_entries"],
      errors: [],
    });
  });

  test("by default a lagging replica hides nothing that was committed, by anyone", async () => {
    const direct = await freshBook(db);
    const { user } = await addMember(db, direct, "auditor");
    const { ledger, seen } = connect({}, { user: { accessToken: async () => user } });
    const book = ledger.book(direct.id);
    expect(await balanceOf(book, "bank")).toBe(0n);
    await lag();

    await direct.entries.post(fee("elsewhere", 7n));
    expect(await balanceOf(book, "bank")).toBe(7n);
    await direct.members.remove(user);
    await expect(book.get()).rejects.toMatchObject({ code: "not_found" });
    expect(seen.errors).toEqual([]);
  });

  test("a read does not share a position that was asked for before it began", async () => {
    const direct = await freshBook(db);
    let second: Promise<bigint>;
    const toPrimary = async (engine, request) => {
      const response = await serve(engine, request);
      if (second) return response;
      await lag();
      await direct.entries.post(fee("between", 7n));
      second = balanceOf(book, "bank");
      await new Promise(setImmediate);
      return response;
    };
    const book = connect({}, { toPrimary, user: { accessToken: async () => "operator" } }).ledger.book(direct.id);
    await balanceOf(book, "bank");
    expect(await second).toBe(7n);
  });

  test("a read sees what the standby replayed after its request began", async () => {
    const book = await freshBook(db);
    await lag();
    await book.entries.post(fee("late", 7n));
    const after = await db.rpc("operator", "primary_position");
    const holder = await replica.connect("superuser");
    await holder.query("select pg_advisory_lock(1)");

    const read = onStandby("select ledger.replica_read($1, 'balance', $2) as answer from pg_advisory_xact_lock(1)", [
      after,
      { book_id: book.id, account: "bank" },
    ]);
    await untilStandbyWaits();
    await standby.resumeReplay();
    await standby.catchUp();
    await holder.close();
    expect(await read).toMatchObject([{ answer: { state: "current", reply: { balance: "7" } } }]);
  });

  test.for([
    ["session", (user) => ({ accessToken: async () => user })],
    ["header", (user) => ({ global: { headers: { Authorization: `Bearer ${user}` } } })],
    [
      "fetch",
      (user) => ({
        wrapFetch: (fetch) => (url, init) => {
          init.headers.set("Authorization", `Bearer ${user}`);
          return fetch(url, init);
        },
      }),
    ],
  ])("the replica is read with the first client's key and %s", async ([, signedIn]) => {
    const [ours, theirs] = [await freshBook(db), await freshBook(db)];
    const { user } = await addMember(db, ours, "auditor");
    const keys = new Set();
    const toReplica = async (engine, request) => {
      keys.add(request.headers.get("apikey"));
      return serve(engine, request);
    };
    const { ledger, seen } = connect({}, { user: signedIn(user), toReplica });
    expect(await ledger.books.list().toArray()).toMatchObject([{ id: ours.id }]);
    expect(seen.primary).toEqual(["primary_position"]);
    await expect(ledger.book(theirs.id).get()).rejects.toMatchObject({ code: "not_found" });
    expect([[...keys], seen.errors]).toEqual([["anon"], []]);
  });

  describe("and max_lag_ms", () => {
    /** The ledger knows a position, and the standby stops there. */
    async function behind(options = {}, routes = {}) {
      const direct = await freshBook(db);
      const { ledger, seen } = connect({ max_lag_ms: HOUR, ...options }, routes);
      const book = ledger.book(direct.id);
      await book.get();
      await lag();
      return { direct, ledger, book, seen };
    }

    test("others' writes show within that time, and the primary is not asked meanwhile", async () => {
      const { direct, book, seen } = await behind();
      await direct.entries.post(fee("elsewhere", 7n));
      expect(await balanceOf(book, "bank")).toBe(0n);
      expect(seen.primary).toEqual(["primary_position"]);

      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + HOUR });
      expect(await balanceOf(book, "bank")).toBe(7n);
    });

    test.for(
      Object.entries({
        "a post": ({ book }) => book.entries.post(fee("a", 6n)),
        "a post through another handle": ({ ledger, book }) => ledger.book(book.id).entries.post(fee("a", 6n)),
        "joined posts": ({ book }) => Promise.all(["a", "b", "c"].map((key) => book.entries.post(fee(key, 2n)))),
        "a replay": async ({ direct, book }) => {
          await direct.entries.post(fee("a", 6n));
          await book.entries.post(fee("a", 6n));
        },
      }),
    )("the caller reads %s", async ([, write]) => {
      const lagging = await behind();
      await write(lagging);
      expect(await balanceOf(lagging.book, "bank")).toBe(6n);
    });

    test("the caller reads a write whose answer was lost", async () => {
      const toPrimary = async (engine, request) => {
        const response = await serve(engine, request);
        return request.url.endsWith("post_entry") ? new Response("", { status: 502 }) : response;
      };
      const { book } = await behind({}, { toPrimary });
      await expect(book.entries.post(fee("a", 6n))).rejects.toThrow("got no answer");
      expect(await balanceOf(book, "bank")).toBe(6n);
    });

    test("the caller reads what a catch-up found already posted", async () => {
      await setDay(db, "2026-04-30");
      const { direct, book } = await behind({ catch_up: true });
      const entry = { lines: fee("", 6n).lines };
      await direct.schedules.create({ key: "fee", start: "2026-04-30", rrule: "FREQ=DAILY", entry });
      await direct.catchUp();
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
      expect(await balanceOf(book, "bank")).toBe(6n);
    });

    test("a book that the replica lacks is found, and does not vanish again", async () => {
      const { ledger, seen } = await behind();
      const { id } = await freshBook(db);
      expect(await ledger.book(id).get()).toMatchObject({ id });
      expect((await ledger.books.list().toArray()).map((book) => book.id)).toContain(id);
      expect(seen.errors).toEqual([]);
    });

    test("a list's next page is no older than the one before, whichever server gave that", async () => {
      const direct = await freshBook(db);
      const balancer = [replica, primary, replica];
      const toReplica = (_, request) => serve(balancer.shift(), request);
      const { ledger, seen } = connect({ max_lag_ms: HOUR }, { toReplica });
      const book = ledger.book(direct.id);
      await book.get();
      await lag();
      await direct.entries.post(fee("a"));
      await direct.entries.post(fee("b"));
      expect(await book.entries.list({ limit: 1 }).toArray()).toHaveLength(2);
      expect(seen.primary).toEqual(["primary_position", "list_entries"]);
    });
  });

  test("the primary answers a read that the standby cancels for a conflict with recovery", async () => {
    const direct = await freshBook(db);
    await direct.entries.post(fee("a", 6n));
    const locking = await db.begin();
    await locking.query("lock ledger_private.lines");
    const { ledger, seen } = connect();
    const read = balanceOf(ledger.book(direct.id), "bank");
    await untilStandbyWaits();
    await locking.query("lock ledger_private.books");
    await standby.catchUp();
    await locking.commit();
    expect(await read).toBe(6n);
    expect(seen.errors).toEqual([expect.stringContaining("conflict with recovery")]);
  });

  test("a replica of another project is reported, and not read", async () => {
    await freshBook(db);
    const { ledger, seen } = connect({}, { toPrimary: (_, request) => otherProject.fetch("operator")(request) });
    expect(await ledger.books.list().toArray()).toEqual([]);
    expect(seen.errors).toEqual(["It does not follow this project's primary."]);
  });

  test("a replica that is down is reported once, left alone, and then tried again", async () => {
    const { id } = await freshBook(db);
    const { ledger, seen } = connect({}, { isFollowing: false });
    await standby.stop();
    for (const _ of [1, 2]) expect(await ledger.book(id).get()).toMatchObject({ id });
    expect([seen.replica.length, seen.errors.length]).toEqual([1, 1]);

    await standby.start();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 30_000 });
    await ledger.book(id).get();
    expect([seen.replica.length, seen.errors.length]).toEqual([2, 1]);
  });

  test("a backup, a restore, a freeze and a release refuse to connect to it", async () => {
    const connectTo = ({ port }: Cluster) =>
      withDatabase(`postgres://${superuser}@127.0.0.1:${port}/ledger`, async () => "connected");
    expect(await connectTo(cluster)).toBe("connected");
    await expect(connectTo(standby)).rejects.toThrow(/names a read replica/);
  });

  test("after a promotion, no server that took another way is read", async () => {
    const direct = await freshBook(db);
    const promoted = await startStandby(cluster);
    const newPrimary = serverEngine(promoted.port, "ledger");
    onTestFinished(() => newPrimary.close().then(promoted.destroy));
    await promoted.catchUp();
    await promoted.promote();
    const read = async (first: Engine, second: Engine) => {
      const to = (engine: Engine) => (_, request) => serve(engine, request);
      const { ledger, seen } = connect({}, { toPrimary: to(first), toReplica: to(second), isFollowing: false });
      return [await balanceOf(ledger.book(direct.id), "bank"), seen.errors.length];
    };

    await direct.entries.post(fee("old primary", 6n));
    expect(await read(primary, newPrimary)).toEqual([6n, 1]);

    // The old primary's standby is now further along than the new primary.
    await administer(cluster.port, "select pg_switch_wal()");
    await standby.catchUp();
    expect(await read(newPrimary, replica)).toEqual([0n, 1]);
    expect(await read(newPrimary, newPrimary)).toEqual([0n, 0]);

    // Promoted too, it takes the same number for its timeline.
    await standby.promote();
    expect(await read(newPrimary, replica)).toEqual([0n, 1]);
  });
});
