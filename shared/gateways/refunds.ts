import type { Fact, GatewayRefund, Refusal } from "./adapter.ts";
import { GatewayError } from "./error.ts";
import { unixNow } from "./fields.ts";

/** For `catch`. A key that is refused, a conflict, a rate limit and a server's error all decide nothing. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof GatewayError && [400, 402, 403, 404].includes(error.status ?? 0)) {
    return { refusal: error.message };
  }
  throw error;
}

/** The same facts that a webhook or a report gives of this refund. One that is pending has none yet. */
export function refundAnswer({ status, ...refund }: GatewayRefund, payment: string) {
  const made: Fact = { kind: "refund", payment, ...refund };
  const failure: Fact = { ...made, kind: "refund_failure", at: unixNow() };
  return { reference: refund.reference, facts: { pending: [], made: [made], failed: [made, failure] }[status] };
}
