import { timingSafeEqual } from "hono/utils/buffer";
import { z } from "zod";
import { hmacHex } from "../../../shared/signatures.ts";
import type { Adapter, Fact } from "./adapter.ts";

const minorUnits = z.int().nonnegative().transform(BigInt);

const payment = z.object({
  id: z.string(),
  status: z.string(),
  amount: minorUnits,
  currency: z.string(),
  base_amount: minorUnits.nullish(),
  base_currency: z.string().nullish(),
  fee: minorUnits.nullish(),
  tax: minorUnits.nullish(),
  created_at: z.int(),
});

const envelope = z.object({ event: z.string(), payload: z.unknown() });
const paymentPayload = z.object({ payment: z.object({ entity: payment }) });

function paymentFacts(entity: z.infer<typeof payment>): Fact[] {
  // `captured: true` also appears on payments that are only authorised.
  if (entity.status !== "captured") return [];

  // A foreign payment is worth what it settles for, and its fee is in that currency too.
  const amount = entity.base_amount ?? entity.amount;
  const about = { reference: entity.id, currency: entity.base_currency ?? entity.currency, at: entity.created_at };
  const facts: Fact[] = [{ ...about, kind: "payment", amount }];
  // A null fee is not known yet; it is not zero.
  if (typeof entity.fee === "bigint")
    facts.push({ ...about, kind: "gateway_fee", amount: entity.fee, tax: entity.tax ?? 0n });
  return facts;
}

export const razorpay: Adapter = {
  async verify({ headers, body }, { secrets }) {
    const signature = headers.get("x-razorpay-signature");
    if (!signature || !secrets.webhook_secret) return false;
    return timingSafeEqual(signature, await hmacHex(secrets.webhook_secret, body));
  },

  read(body) {
    const { event, payload } = envelope.parse(JSON.parse(body));
    const isPayment = event === "payment.captured" || event === "order.paid";
    return { type: event, facts: isPayment ? paymentFacts(paymentPayload.parse(payload).payment.entity) : [] };
  },
};
