import { z } from "zod";
import { abs } from "../../money/arithmetic.ts";
import type { Answer, Credentials, Fact, Reading } from "../adapter.ts";
import { gatewayId, unixNow, unixSeconds } from "../fields.ts";
import { fromStripe } from "./amounts.ts";
import * as objects from "./objects.ts";

export const question = z.object({ about: z.enum(["payment_intents", "charges", "refunds"]), id: gatewayId });
type Finding = { facts: Fact[]; question?: z.infer<typeof question> };

const envelope = z.object({
  type: z.string(),
  created: unixSeconds,
  livemode: z.boolean(),
  api_version: z.string().nullish(),
  account: z.string().nullish(),
  data: z.object({ object: z.unknown() }).optional(),
});

const NOTHING: Finding = { facts: [] };

/** Before this version, capturing a part of a charge made a refund of the rest. Only its transaction tells. */
const NO_REFUND_ON_CAPTURE = "2025-03-31";

export function readEvent(json: unknown, { currency, merchant_id, secrets }: Credentials): Reading {
  const { type, created, livemode, api_version, account, data } = envelope.parse(json);
  // A Connect platform also hears about its connected accounts, whose money is not this book's.
  const found = account && account !== merchant_id ? NOTHING : readObject(type, data?.object, created, currency);
  const mode = livemode ? "live" : "test";
  const isOld = api_version && api_version < NO_REFUND_ON_CAPTURE;
  return { type, mode, ...(isOld ? doubtRefunds(found, data?.object, Boolean(secrets.key_secret)) : found) };
}

/** With a key Stripe is asked. Without one, the ledger compares the refund with what its payment left uncaptured. */
function doubtRefunds(found: Finding, object: unknown, canAsk: boolean): Finding {
  const [fact, failure] = found.facts;
  if (fact?.kind === "payment") {
    const { amount, currency } = objects.authorisation.parse(object);
    const authorised = amount === undefined ? fact.amount : fromStripe(amount, currency);
    return { facts: [{ ...fact, uncaptured: authorised > fact.amount ? authorised - fact.amount : 0n }] };
  }
  if (fact?.kind !== "refund" || failure) return found;
  return canAsk
    ? { facts: [], question: { about: "refunds", id: fact.reference } }
    : { facts: [{ ...fact, maybe_uncaptured: true }] };
}

function readObject(type: string, object: unknown, at: number, bookCurrency: string): Finding {
  // What a foreign payment settles for is on its balance transaction, which no event holds.
  const paid = (about: "payment_intents" | "charges", fact: Omit<Fact, "kind" | "at">): Finding =>
    fact.currency === bookCurrency
      ? { facts: [{ ...fact, kind: "payment", at }] }
      : { facts: [], question: { about, id: about === "charges" && fact.alias ? fact.alias : fact.reference } };

  switch (type) {
    case "payment_intent.succeeded": {
      const intent = objects.intent.parse(object);
      if (intent.status !== "succeeded") return NOTHING;
      const alias = intent.latest_charge ?? intent.charges?.data[0]?.id;
      const received = money(intent.amount_received, intent.currency);
      return paid("payment_intents", { reference: intent.id, alias, order: intent.metadata, ...received });
    }
    case "charge.succeeded":
    case "charge.captured": {
      const charge = objects.charge.parse(object);
      // An intent can be captured in parts, and says itself when the last one is in.
      if (!isCaptured(charge) || (type === "charge.captured" && charge.payment_intent)) return NOTHING;
      return paid("charges", chargeAsPayment(charge));
    }
    case "checkout.session.completed":
    case "checkout.session.async_payment_succeeded": {
      const { payment_status, payment_intent, amount_total, currency, metadata } = objects.session.parse(object);
      if (payment_status !== "paid" || !payment_intent || !amount_total || !currency) return NOTHING;
      return paid("payment_intents", { reference: payment_intent, order: metadata, ...money(amount_total, currency) });
    }
    case "refund.created":
    case "refund.updated":
    case "refund.failed":
    case "charge.refund.updated": {
      const refund = objects.refund.parse(object);
      // Releasing an authorisation makes a refund too, but one that never touches the balance.
      const mayBeRelease = refund.status === "succeeded" && refund.balance_transaction === null;
      return refund.currency !== bookCurrency || mayBeRelease
        ? { facts: [], question: { about: "refunds", id: refund.id } }
        : { facts: refundFacts(refund, money(refund.amount, refund.currency), at) };
    }
    case "charge.dispute.funds_withdrawn":
    case "charge.dispute.funds_reinstated":
      return { facts: disputeFacts(objects.dispute.parse(object)) };
    case "payout.paid":
    case "payout.failed":
    case "payout.canceled": {
      const payout = objects.payout.parse(object);
      const kind = payout.amount < 0n ? "settlement_debit" : "settlement";
      const fact: Fact = { kind, reference: payout.id, ...money(abs(payout.amount), payout.currency), at };
      const isPaid = type === "payout.paid" && !objects.hasFailed(payout);
      return { facts: isPaid ? [fact] : [fact, { ...fact, kind: `${kind}_failure` }] };
    }
    default:
      return NOTHING;
  }
}

export function answerIntent(intent: z.infer<typeof objects.settledIntent>, bookCurrency: string): Answer {
  if (intent.status !== "succeeded" || !intent.latest_charge) {
    return { facts: [], pending: `Stripe says that ${intent.id} is ${intent.status}.` };
  }
  const whole = { payment_intent: intent.id, metadata: intent.metadata, amount_captured: intent.amount_received };
  return answerCharge({ ...intent.latest_charge, ...whole }, bookCurrency);
}

export function answerCharge(charge: z.infer<typeof objects.settledCharge>, bookCurrency: string): Answer {
  if (!isCaptured(charge)) return { facts: [], pending: `Stripe has not captured ${charge.id}.` };
  const line = charge.balance_transaction;
  const payment: Fact = { ...chargeAsPayment(charge), kind: "payment", at: line?.created ?? charge.created };
  if (!line) return charge.currency === bookCurrency ? { facts: [payment] } : notSettled(charge.id);

  const charged = money(charge.amount_captured ?? charge.amount, charge.currency);
  const foreign = line.currency !== charge.currency && { ...money(line.amount, line.currency), charged };
  const ids = objects.paymentIds({ payment_intent: charge.payment_intent, charge: charge.id });
  return { facts: [{ ...payment, ...foreign }, ...feeFacts(line, payment.reference, ids)] };
}

export function answerRefund(refund: z.infer<typeof objects.settledRefund>): Answer {
  const line = refund.balance_transaction;
  if (line?.reporting_category === objects.UNCAPTURED) return { facts: [] };
  if (line) return { facts: refundFacts(refund, money(-line.amount, line.currency), unixNow()) };
  return ["pending", "requires_action"].includes(refund.status) ? notSettled(refund.id) : { facts: [] };
}

function notSettled(id: string): Answer {
  return { facts: [], pending: `Stripe has not said yet what ${id} settles for.` };
}

function money(amount: bigint, currency: string) {
  return { amount: fromStripe(amount, currency), currency };
}

function isCaptured({ status, captured }: z.infer<typeof objects.charge>): boolean {
  return status === "succeeded" && captured;
}

function chargeAsPayment(charge: z.infer<typeof objects.charge>) {
  const captured = money(charge.amount_captured ?? charge.amount, charge.currency);
  return { reference: charge.payment_intent ?? charge.id, alias: charge.id, order: charge.metadata, ...captured };
}

function paymentOf(given: Parameters<typeof objects.paymentIds>[0]) {
  const ids = objects.paymentIds(given);
  if (!ids.payment) throw new Error("It names neither a payment_intent nor a charge.");
  return ids;
}

function refundFacts(
  refund: Omit<z.infer<typeof objects.refund>, "balance_transaction">,
  worth: Pick<Fact, "amount" | "currency">,
  at: number,
): Fact[] {
  const fact: Fact = { kind: "refund", reference: refund.id, ...paymentOf(refund), ...worth, at: refund.created };
  if (objects.hasFailed(refund)) return [fact, { ...fact, kind: "refund_failure", at }];
  return ["pending", "succeeded"].includes(refund.status) ? [fact] : [];
}

/** A dispute's money can go out and back more than once, so each movement is named by its balance transaction. */
function disputeFacts(dispute: z.infer<typeof objects.dispute>): Fact[] {
  const payment = paymentOf(dispute);
  return dispute.balance_transactions.flatMap((line) => {
    const kind = line.amount < 0n ? "dispute" : "dispute_reversal";
    const moved = money(abs(line.amount), line.currency);
    const movement: Fact[] =
      moved.amount > 0n ? [{ kind, reference: line.id, ...payment, ...moved, at: line.created }] : [];
    return [...movement, ...(line.fee !== 0n ? feeFacts(line, line.id, payment) : [])];
  });
}

function feeFacts(
  line: objects.BalanceTransaction,
  reference: string,
  payment: Pick<Fact, "payment" | "payment_alias">,
): Fact[] {
  const [kind, sign] = line.fee < 0n ? (["gateway_fee_reversal", -1n] as const) : (["gateway_fee", 1n] as const);
  return [
    {
      kind,
      reference,
      ...payment,
      ...money(line.fee * sign, line.currency),
      tax: objects.taxOf(line),
      at: line.created,
    },
  ];
}
