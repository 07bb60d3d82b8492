// A read asks the primary for its position, and the replica answers only if it has come that far. Whatever else
// happens, the primary answers. A write's own reply could not carry the position, since it is made before the commit.
import { LedgerError, toLedgerError } from "./errors.ts";
import { onPrimary } from "./replies.generated.ts";
import { createSend, type RetryOptions, type Send, type Supabase, TIMEOUT_MS, wireCopy } from "./rpc.ts";
import { currentToken, readdress, sendAs } from "./token.ts";
import type { Api, Position } from "./types.generated.ts";

/** Proxies commonly refuse a URL of over 8 KB. */
const LONGEST_QUERY = 6000;
/** How long a replica that failed is left alone, so that not every read waits for it. */
const REST_MS = 30_000;

export interface ReplicaOptions extends RetryOptions {
  /** A client for a read replica, or for the load balancer before several. The first client sends reads to its URL. */
  replica?: Supabase;
  /** How old a read may be, apart from this ledger's own writes, which it always shows. Default 0. */
  max_lag_ms?: number;
  /** Told when the replica fails; the primary answers instead. Default: `console.warn`. */
  onReplicaError?: (error: unknown) => void;
}

export interface Routes {
  /** Wraps each way to the primary, so that later reads are no older than what was done or seen there. */
  toPrimary(send: Send): Send;
  /** Where reads go, if not with the writes. */
  read?: Send;
}

export function createRoutes(primary: Supabase, options: ReplicaOptions): Routes {
  const { replica, max_lag_ms = 0, timeout_ms = TIMEOUT_MS } = options;
  const { onReplicaError = (error) => console.warn("onceledger: the replica failed.", error) } = options;
  if (!replica) return { toPrimary: (send) => send };

  const askOnce = createSend(primary, { ...options, at_most_once: true });
  const askPosition = shareNext(() => askOnce("primary_position", {}));
  let known: { at: number; position: Promise<unknown> } | undefined;
  /** The furthest that a replica's answer has come. A load balancer may send the next read to a slower one. */
  let seen: Position | undefined;
  let restsUntil = 0;

  async function position(): Promise<Position> {
    const at = Date.now();
    if (!known || at < known.at || at >= known.at + max_lag_ms) known = { at, position: askPosition() };
    return later((await known.position) as Position, seen);
  }

  // Even a call that failed may have committed.
  const toPrimary: Routes["toPrimary"] = (send) => (name, args, token) =>
    send(name, args, token).finally(() => {
      known = undefined;
    });
  const readPrimary = toPrimary(createSend(primary, options));

  /** Undefined if the replica is behind. */
  const readReplica = async (name: string, args: string, token: string | undefined) => {
    const after = await position();
    // Supabase's replicas take only GET.
    const query = { after: JSON.stringify(after), name, args };
    const requestOf = (client: Supabase) => client.schema("ledger").rpc("replica_read", query, { get: true });
    // The first client sends it, since its headers or its `fetch` may pick the user.
    const request = requestOf(primary);
    readdress(request, requestOf(replica));
    if (token) sendAs(request, token);
    // Left on, supabase-js would try a GET again for 7 seconds.
    request.retry?.(false);
    const { data, error, status } = await request.abortSignal(AbortSignal.timeout(timeout_ms));
    if (error) throw error.code?.startsWith("PT") ? toLedgerError(error, status) : new Error(error.message);
    if (!data) throw new Error("It gave an empty answer.");
    const answer = data as Api["replica_read"]["reply"];
    if (answer.state === "unrelated") throw new Error("It does not follow this project's primary.");
    if (answer.state !== "current") return undefined;
    seen = later({ ...after, lsn: answer.lsn }, seen);
    return answer.reply;
  };

  const read: Send = async (name, given) => {
    const args = wireCopy(given);
    const text = JSON.stringify(args);
    const fits = String(new URLSearchParams({ args: text })).length <= LONGEST_QUERY;
    if (!fits || onPrimary.includes(name) || Date.now() < restsUntil) return readPrimary(name, args);

    const token = await currentToken(primary);
    const reply = await readReplica(name, text, token).catch(async (error) => {
      // The primary may know a book that the replica does not. If it refuses too, the replica was not at fault.
      const reply = await readPrimary(name, args, token);
      if (!(error instanceof LedgerError) && Date.now() >= restsUntil) {
        restsUntil = Date.now() + REST_MS;
        onReplicaError(error);
      }
      return reply;
    });
    return reply ?? readPrimary(name, args, token);
  };
  return { toPrimary, read };
}

/** Callers who come while a request is in flight share the next one, because that one may be too early for them. */
function shareNext(ask: () => Promise<unknown>): () => Promise<unknown> {
  let inFlight: Promise<unknown> = Promise.resolve();
  let next: Promise<unknown> | undefined;
  return () => {
    next ??= inFlight.then(() => {
      next = undefined;
      const asked = ask();
      inFlight = asked.catch(() => {});
      return asked;
    });
    return next;
  };
}

/** Positions of different histories do not compare, and then the first counts. */
function later(first: Position, other: Position | undefined): Position {
  return other?.history === first.history && BigInt(other.lsn) > BigInt(first.lsn)
    ? { ...first, lsn: other.lsn }
    : first;
}
