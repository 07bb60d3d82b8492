import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startStack } from "../../supabase/local/stack.ts";
import { superuser } from "../support/postgres/cluster.ts";
import { type Bench, report } from "./support.ts";

const LINES = 100_000;

/** A day of Razorpay's report. Every line is the same, which costs the worker as much and SQL next to nothing. */
function fakeReport(at: number) {
  const line = {
    entity_id: "pay_1",
    type: "payment",
    debit: 0,
    credit: 98,
    amount: 100,
    currency: "INR",
    fee: 2,
    tax: 0,
  };
  const item = {
    ...line,
    settled: true,
    created_at: at,
    settled_at: at,
    settlement_id: "setl_1",
    description: "x".repeat(400),
  };
  return createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const count = Math.max(0, Math.min(Number(searchParams.get("count")), LINES - Number(searchParams.get("skip"))));
    const body = pathname.includes("recon")
      ? { entity: "collection", count, items: Array(count).fill(item) }
      : { id: "setl_1", amount: 98, status: "processed", created_at: at };
    response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
}

function denoMegabytes(): number {
  const children = execFileSync("ps", ["-o", "rss=,comm=", "--ppid", String(process.pid)], { encoding: "utf8" });
  return Number(/(\d+) deno/.exec(children)[1]) / 1024;
}

export default async function workerMemory(bench: Bench): Promise<void> {
  const at = Math.floor(Date.now() / 1000) - 2 * 86_400;
  const gateway = fakeReport(at);
  await once(gateway, "listening");
  const dataDir = await mkdtemp(join(tmpdir(), "onceledger-bench-"));
  const databaseUrl = Object.assign(new URL(bench.engine.url()), { username: superuser }).href;
  const stack = await startStack({ dataDir, port: 0, databaseUrl, manualJobs: true });
  try {
    const starts_on = new Date(at * 1000).toISOString().slice(0, 10);
    const api_url = `http://127.0.0.1:${gateway.address().port}`;
    const connection = {
      gateway: "razorpay",
      mode: "test",
      merchant_id: "m",
      starts_on,
      api_url,
      secrets: { key_id: "id", key_secret: "secret" },
    };
    await bench.rpc("connect_gateway", { book_id: await bench.createBook(), connection });
    await stack.runJobs();

    const peak = { early: 0, late: 0 };
    for (let pages = 0; pages < LINES / 500; await sleep(100)) {
      const [night] = await bench.query(
        "select pages, (select max(error) from ledger_private.tasks) as error from ledger_private.nights order by day",
      );
      if (night.error) throw new Error(night.error);
      pages = night.pages;
      const part = pages <= 20 ? "early" : "late";
      peak[part] = Math.max(peak[part], denoMegabytes());
    }
    // Stopping the stack under a worker that is still asking for tasks would have it complain.
    const unfinished = "select from ledger_private.tasks where state in ('pending', 'running') limit 1";
    do await sleep(2000);
    while ((await bench.query(unfinished)).length > 0);

    const measured = `${peak.early.toFixed(0)} MB by 10,000 lines, ${peak.late.toFixed(0)} MB by 100,000`;
    report("the worker's memory over a day's report", measured, "flat", peak.late < 1.25 * peak.early);
  } finally {
    await stack.stop();
    gateway.close();
    await rm(dataDir, { recursive: true });
  }
}
