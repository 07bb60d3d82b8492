import { z } from "zod";
import type { Fact, Reading } from "../adapter.ts";
import { currencyCode, gatewayId, minorUnits, unixSeconds } from "../fields.ts";

const entity = z.object({ id: gatewayId, status: z.string(), amount: minorUnits, created_at: unixSeconds });

export const payment = entity.extend({
  currency: currencyCode,
  captured: z.boolean().nullish(),
  order_id: gatewayId.nullish(),
  base_amount: minorUnits.nullish(),
  base_currency: currencyCode.nullish(),
  fee: minorUnits.nullish(),
  tax: minorUnits.nullish(),
});
const refund = entity.extend({ currency: currencyCode, payment_id: gatewayId });
const dispute = refund.extend({ amount_deducted: minorUnits });

const holding = <Entity>(shape: z.ZodType<Entity>) => z.object({ entity: shape });
const paymentPayload = z.object({ payment: holding(payment) });
const refundPayload = z.object({
  refund: holding(refund),
  payment: holding(payment.pick({ captured: true })).optional(),
});
const disputePayload = z.object({ dispute: holding(dispute) });
const settlementPayload = z.object({ settlement: holding(entity) });
const envelope = z.object({ event: z.string(), payload: z.unknown().optional(), created_at: unixSeconds.optional() });

export function readEvent(json: unknown): Reading {
  const { event, payload, created_at } = envelope.parse(json);
  return { type: event, facts: eventFacts(event, payload, created_at) };
}

function eventFacts(event: string, payload: unknown, sentAt: number | undefined): Fact[] {
  switch (event) {
    case "payment.captured":
    case "order.paid":
      return paymentFacts(paymentPayload.parse(payload).payment.entity);
    case "refund.created":
    case "refund.processed":
    case "refund.failed": {
      const { refund, payment } = refundPayload.parse(payload);
      // An authorisation that lapses is "refunded" too, but it never was money.
      return payment?.entity.captured === false ? [] : refundFacts(refund.entity, sentAt);
    }
    case "payment.dispute.lost": {
      const lost = disputePayload.parse(payload).dispute.entity;
      const { id, amount_deducted: amount, currency, payment_id: payment } = lost;
      const at = sentAt ?? lost.created_at;
      return amount > 0n ? [{ kind: "dispute", reference: id, amount, currency, payment, at }] : [];
    }
    case "settlement.processed": {
      const { id, status, amount, created_at } = settlementPayload.parse(payload).settlement.entity;
      return status === "processed" ? [{ kind: "settlement", reference: id, amount, at: created_at }] : [];
    }
    default:
      return [];
  }
}

export function paymentFacts(paid: z.infer<typeof payment>): Fact[] {
  // `captured: true` also appears on payments that are only authorised, and `refunded` on ones that never were captured.
  if (paid.status !== "captured" && !(paid.status === "refunded" && paid.captured)) return [];

  // A foreign payment is worth what it settles for, and its fee is in that currency too.
  const charged = { amount: paid.amount, currency: paid.currency };
  const { base_amount, base_currency } = paid;
  const isForeign = base_amount && base_currency && base_currency !== paid.currency;
  const worth = isForeign ? { amount: base_amount, currency: base_currency, charged } : charged;

  const about = { reference: paid.id, currency: worth.currency, at: paid.created_at };
  const facts: Fact[] = [{ ...about, ...worth, kind: "payment", order: paid.order_id ?? undefined }];
  // A null fee is not known yet; it is not zero.
  if (typeof paid.fee === "bigint") {
    facts.push({ ...about, kind: "gateway_fee", amount: paid.fee, tax: paid.tax ?? 0n, payment: paid.id });
  }
  return facts;
}

export function hasFailed({ status }: { status: string }): boolean {
  return status === "failed" || status === "reversed";
}

function refundFacts(given: z.infer<typeof refund>, sentAt: number | undefined): Fact[] {
  const { id, amount, currency, payment_id, created_at } = given;
  const fact: Fact = { kind: "refund", reference: id, amount, currency, payment: payment_id, at: created_at };
  return hasFailed(given) ? [fact, { ...fact, kind: "refund_failure", at: sentAt ?? created_at }] : [fact];
}
