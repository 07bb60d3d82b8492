// On a server of its own, since every commit there waits for the standby.
import { afterAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { balanceOf, fee, freshBook } from "../support/books.ts";
import { realPostgres, useDatabase } from "../support/database.ts";
import { administer, type Cluster, startCluster } from "../support/postgres/cluster.ts";
import type { Engine } from "../support/postgres/engine.ts";
import { install } from "../support/postgres/install.ts";
import { serverEngine } from "../support/postgres/server-engine.ts";

describe.skipIf(!realPostgres)("under synchronous commit", () => {
  let cluster: Cluster;
  let primary: Engine;

  afterAll(() => cluster.destroy());
  const db = useDatabase({
    async open() {
      cluster = await startCluster({ bin: inject("template").bin, settings: { autovacuum: "off" } });
      await administer(cluster.port, "create database ledger");
      primary = serverEngine(cluster.port, "ledger");
      await install(primary);
      return primary;
    },
  });

  test("a replay is not acknowledged until a synchronous standby has the first write", async () => {
    const book = await freshBook(db);
    const waitFor = async (standbys: string) => {
      await administer(cluster.port, `alter system set synchronous_standby_names = '${standbys}'`);
      await administer(cluster.port, "select pg_reload_conf()");
      const setting = () => administer(cluster.port, "select current_setting('synchronous_standby_names') as standbys");
      await vi.waitFor(async () => expect(await setting()).toEqual([{ standbys }]), 7000);
    };
    const post = async () => {
      const { query, close } = await primary.connect("postgres");
      await query("set synchronous_commit = on");
      const entry = JSON.stringify(fee("once"), (_, value) => (typeof value === "bigint" ? `${value}` : value));
      return query("select ledger.post_entry($1, $2) ->> 'status' as status", [book.id, entry]).finally(close);
    };
    const waiting = () => administer(cluster.port, "select pid from pg_stat_activity where wait_event = 'SyncRep'");
    const untilOneWaits = () => vi.waitFor(async () => expect(await waiting()).toHaveLength(1), 7000);
    onTestFinished(() => waitFor(""));
    await waitFor("absent");

    const first = post().catch(() => "unknown");
    await untilOneWaits();
    await administer(cluster.port, "select pg_terminate_backend($1, 7000)", [(await waiting())[0].pid]);
    expect([await first, await balanceOf(book, "bank")]).toEqual(["unknown", 50_000n]);

    const retry = post();
    await untilOneWaits();
    await waitFor("");
    expect(await retry).toEqual([{ status: "replayed" }]);
  });
});
