import { z } from "zod";
import type { GatewayRefund, Refunds } from "../adapter.ts";
import { gatewayId, minorUnits, unixSeconds } from "../fields.ts";
import { asRefusal } from "../refunds.ts";
import { api } from "./api.ts";
import { hasFailed } from "./facts.ts";

const PAGE_SIZE = 100;

const refund = z.object({
  id: gatewayId,
  amount: minorUnits,
  status: z.string(),
  receipt: z.string().nullish(),
  created_at: unixSeconds,
});
const page = z.object({ items: z.array(refund) });

function read({ id, amount, status, created_at }: z.infer<typeof refund>): GatewayRefund {
  const outcome = status === "processed" ? "made" : hasFailed({ status }) ? "failed" : "pending";
  return { reference: id, amount, at: created_at, status: outcome };
}

export const refunds: Refunds = {
  async find({ payment, token }, connection) {
    for (let skip = 0; ; skip += PAGE_SIZE) {
      const path = `/v1/payments/${encodeURIComponent(payment)}/refunds?count=${PAGE_SIZE}&skip=${skip}`;
      const { items } = (await api(connection, path, page)).reply;
      const found = items.find(({ receipt }) => receipt === token);
      if (found || items.length < PAGE_SIZE) return found && read(found);
    }
  },

  send({ payment, token, amount }, connection) {
    const path = `/v1/payments/${encodeURIComponent(payment)}/refund`;
    const body = { amount: Number(amount), receipt: token };
    const sending = api(connection, path, refund, body, { headers: { "x-refund-idempotency": token } });
    return sending.then(({ reply }) => read(reply), asRefusal);
  },
};
