import { z } from "zod";
import { id, maybeText, type Paging, type Scope, text, type WriteOptions, written } from "./scope.ts";

const gatewayAccounts = z.object({ clearing: text, unapplied: text, gateway_fees: text, tax: text, bank: text });

const connection = z.object({
  id,
  gateway: z.enum(["razorpay"]),
  mode: z.enum(["live", "test"]),
  merchant_id: text,
  starts_on: text,
  accounts: gatewayAccounts,
  /** Relative to SUPABASE_URL. */
  webhook_path: text,
});
export type Connection = z.infer<typeof connection>;

export interface NewConnection extends Pick<Connection, "gateway" | "mode" | "merchant_id"> {
  starts_on?: string;
  accounts?: Partial<Connection["accounts"]>;
  secrets: { webhook_secret?: string; key_id?: string; key_secret?: string };
}

const event = z.object({
  id,
  connection_id: text,
  type: text,
  state: z.enum(["applied", "ignored", "failed"]),
  error: maybeText,
  received_at: text,
});
export type GatewayEvent = z.infer<typeof event>;

export function gateways(scope: Scope) {
  return {
    connect: (given: NewConnection, options?: WriteOptions) =>
      scope.write("connect_gateway", { connection: given }, written.extend({ connection }), options),
    list: (filter?: Paging) => scope.list("list_connections", filter, connection),
    events: (filter?: Paging & { state?: GatewayEvent["state"] }) => scope.list("list_gateway_events", filter, event),
  };
}
