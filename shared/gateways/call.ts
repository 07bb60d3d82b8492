import type { z } from "zod";
import { causeOf } from "../cause.ts";
import { waitAskedBy } from "../retry-after.ts";
import type { Credentials } from "./adapter.ts";
import { complaintIn, GatewayError } from "./error.ts";
import { profiles } from "./generated/profiles.ts";

const TIMEOUT_SECONDS = 10;

export interface Call<Reply> {
  /** The gateway's own, which the connection's `api_url` overrides. */
  origin: string;
  path: string;
  headers?: Record<string, string>;
  /** Makes it a POST. */
  body?: string | URLSearchParams;
  reply: z.ZodType<Reply>;
  parse?(text: string): unknown;
  timeout_seconds?: number;
}

/** Returns a reply of the expected shape, or throws a GatewayError that holds no secret. */
export async function callGateway<Reply>(connection: Credentials, call: Call<Reply>) {
  const { origin, path, headers, body, reply, parse = JSON.parse, timeout_seconds = TIMEOUT_SECONDS } = call;
  const failure = (problem: string, wait_seconds?: number, status?: number) =>
    new GatewayError(causeOf(redact(`${connection.gateway} ${problem}`, connection)), wait_seconds, status);

  const signal = AbortSignal.timeout(timeout_seconds * 1000);
  let response: Response;
  let text: string;
  try {
    const method = body === undefined ? "GET" : "POST";
    const url = new URL(path, connection.api_url ?? origin);
    response = await fetch(url, { method, headers, body, signal, redirect: "manual" });
    text = await response.text();
  } catch {
    // The runtime's own message can quote a header, and so the key.
    throw failure(signal.aborted ? `did not answer in ${timeout_seconds} seconds.` : "could not be reached.");
  }

  // A complaint can quote the ends of the key.
  if (response.status === 401) throw failure("refused this connection's API key.");
  const json = parseOrNothing(parse, text);
  const complaint = complaintIn(json);
  if (!response.ok) throw failure(`answered ${response.status}${complaint}`, waitAskedBy(response), response.status);
  if (json === undefined) throw failure("gave an unexpected reply: it is cut short, or is not JSON.");
  const parsed = reply.safeParse(json);
  if (parsed.success) return { reply: parsed.data, text };
  throw failure(`gave an unexpected reply${complaint || `: ${causeOf(parsed.error)}`}`);
}

/** A key that names the other mode would book play money as real, or charge real cards from a test. */
export function apiKey(connection: Credentials, name: "key_id" | "key_secret"): string {
  const key = connection.secrets[name];
  if (!key) throw new GatewayError(`The ${connection.gateway} connection has no ${name}.`);
  const mode = connection.mode === "live" ? "test" : "live";
  const prefixes = profiles[connection.gateway].key_prefixes[name]?.[mode] ?? [];
  if (!prefixes.some((prefix) => key.startsWith(prefix))) return key;
  throw new GatewayError(`The ${connection.gateway} connection is ${connection.mode}, but its ${name} is ${mode}.`);
}

function parseOrNothing(parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function redact(text: string, { secrets, retired_secrets }: Credentials): string {
  const hidden = [secrets, ...retired_secrets].flatMap((set) => [set.key_secret, set.webhook_secret]);
  return hidden.reduce<string>((rest, secret) => (secret ? rest.replaceAll(secret, "[secret]") : rest), text);
}
