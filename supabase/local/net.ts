import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "./database.ts";
import { messageOf } from "./start-error.ts";

const POLL_MS = 500;

type Owner = Pick<Database, "query">;

interface QueuedRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** Stands in for pg_net's worker: sends what has been queued, once, and waits for the answers. */
export async function sendQueued(database: Owner): Promise<void> {
  const queued = await database.query<QueuedRequest>(
    `with sent as (delete from net.http_request_queue where true returning *)
     select distinct method, url, headers, convert_from(body, 'UTF8') as body from sent`,
  );
  await Promise.all(queued.map(async ({ url, ...request }) => (await fetch(url, request)).arrayBuffer()));
}

/** Keeps sending, and returns the function that stops it. */
export function startSending(database: Owner): () => void {
  let stopped = false;
  const report = (error: unknown) => stopped || console.error(`pg_net: ${messageOf(error)}`);
  void (async () => {
    for (await sleep(POLL_MS); !stopped; await sleep(POLL_MS)) sendQueued(database).catch(report);
  })();
  return () => {
    stopped = true;
  };
}
