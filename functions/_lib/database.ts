import process from "node:process";
import { createClient } from "@supabase/supabase-js";
import { z } from "zod";
import { LedgerError } from "../../shared/sdk/errors.ts";
import { createRpc, type Rpc } from "../../shared/sdk/rpc.ts";

const defaultKey = z
  .string()
  .transform((json): unknown => JSON.parse(json))
  .pipe(z.object({ default: z.string() }))
  .transform((keys) => keys.default);

const environment = z.object({
  SUPABASE_URL: z.string(),
  SUPABASE_PUBLISHABLE_KEYS: defaultKey,
  SUPABASE_SECRET_KEYS: defaultKey,
});

export const env = environment.parse({
  SUPABASE_URL: process.env.SUPABASE_URL,
  SUPABASE_PUBLISHABLE_KEYS: process.env.SUPABASE_PUBLISHABLE_KEYS,
  SUPABASE_SECRET_KEYS: process.env.SUPABASE_SECRET_KEYS,
});

function connect(apikey: string, headers: Record<string, string>): Rpc {
  const supabase = createClient(env.SUPABASE_URL, apikey, {
    global: { headers },
    auth: { persistSession: false, autoRefreshToken: false },
  });
  // One attempt: whoever called the function does the retrying, and a gateway waits only five seconds.
  return createRpc(supabase, { retries: 0 });
}

const operator = connect(env.SUPABASE_SECRET_KEYS, {});

/** An error that is not the ledger's own refusal is our fault, not the caller's: it must answer 5xx and be retried. */
export const asOperator: Rpc = (name, args, result) =>
  operator(name, args, result).catch((error: unknown) => {
    const isOurs = error instanceof LedgerError && (error.code === "invalid_request" || error.code === "forbidden");
    throw isOurs ? new Error(`${name} failed: ${error.message}`) : error;
  });

/** Calls Postgres with the request's own credentials, so the database decides what they are worth. */
export function asCaller(request: Request): Rpc {
  const authorization = request.headers.get("authorization");
  const apikey = request.headers.get("apikey");
  if (!authorization && !apikey) {
    throw new LedgerError("Sign in, or use the secret key.", 401, { code: "forbidden", field: null });
  }
  return connect(apikey ?? env.SUPABASE_PUBLISHABLE_KEYS, authorization ? { Authorization: authorization } : {});
}
