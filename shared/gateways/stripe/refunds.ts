import { z } from "zod";
import type { GatewayRefund, Refunds } from "../adapter.ts";
import { currencyCode, gatewayId, minorUnits, unixSeconds } from "../fields.ts";
import { asRefusal } from "../refunds.ts";
import { fromStripe, toStripe } from "./amounts.ts";
import { api } from "./api.ts";
import { hasFailed } from "./objects.ts";

/** The key in `metadata` under which a refund's token travels. */
const TOKEN_KEY = "onceledger_refund";

const refund = z.object({
  id: gatewayId,
  amount: minorUnits,
  currency: currencyCode,
  status: z.string(),
  created: unixSeconds,
  metadata: z.record(z.string(), z.string()).nullish(),
});
const page = z.object({ data: z.array(refund), has_more: z.boolean() });

function read({ id, amount, currency, status, created }: z.infer<typeof refund>): GatewayRefund {
  const outcome = status === "succeeded" ? "made" : hasFailed({ status }) ? "failed" : "pending";
  return { reference: id, amount: fromStripe(amount, currency), currency, at: created, status: outcome };
}

function named(payment: string): Record<string, string> {
  return { [payment.startsWith("pi_") ? "payment_intent" : "charge"]: payment };
}

export const refunds: Refunds = {
  async find({ payment, token }, connection) {
    const query = new URLSearchParams({ ...named(payment), limit: "100" });
    for (;;) {
      const { data, has_more } = (await api(connection, `refunds?${query}`, page)).reply;
      const found = data.find(({ metadata }) => metadata?.[TOKEN_KEY] === token);
      if (found || !has_more) return found && read(found);
      query.set("starting_after", gatewayId.parse(data.at(-1)?.id));
    }
  },

  send({ payment, token, amount }, connection) {
    const form = {
      ...named(payment),
      amount: String(toStripe(amount, connection.currency)),
      [`metadata[${TOKEN_KEY}]`]: token,
    };
    const sending = api(connection, "refunds", refund, form, { "idempotency-key": token });
    return sending.then(({ reply }) => read(reply), asRefusal);
  },
};
