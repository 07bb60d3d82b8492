import { timingSafeEqual } from "hono/utils/buffer";
import { z } from "zod";
import { gatewayId } from "../../../../shared/gateways/fields.ts";
import { toStripe } from "../../../../shared/gateways/stripe-amounts.ts";
import { ORDER_KEY, settledCharge, settledIntent, settledRefund } from "../../../../shared/gateways/stripe-objects.ts";
import { stripeSignature } from "../../../../shared/signatures.ts";
import { type Adapter, newReference, textOf } from "../adapter.ts";
import { api } from "./api.ts";
import { answerCharge, answerIntent, answerRefund, question, readEvent } from "./facts.ts";
import { reportPage } from "./report.ts";

const TOLERANCE_SECONDS = 300;

const createdSession = z.object({ id: gatewayId, url: z.url() });
const settledSession = z.object({ livemode: z.boolean(), payment_intent: settledIntent.nullable() });

export const stripe: Adapter = {
  async verify({ headers, body }, { secrets }) {
    const parts = (headers.get("stripe-signature") ?? "").split(",").map((part) => part.trim().split("="));
    const values = (scheme: string) => parts.flatMap(([name, value]) => (name === scheme && value ? [value] : []));
    const signedAt = Number(values("t")[0]);
    const isRecent = Date.now() / 1000 - signedAt <= TOLERANCE_SECONDS;
    if (!isRecent || !secrets.webhook_secret) return false;

    const expected = await stripeSignature(secrets.webhook_secret, signedAt, body);
    // There is one for each secret while Stripe rolls them.
    return (await Promise.all(values("v1").map((given) => timingSafeEqual(given, expected)))).includes(true);
  },

  read: async (delivery, connection) => readEvent(JSON.parse(textOf(delivery)), connection),

  async ask(given, connection) {
    const { about, id } = question.parse(given);
    const get = async <Reply>(expand: string, shape: z.ZodType<Reply>) =>
      (await api(connection, `${about}/${encodeURIComponent(id)}?expand[]=${expand}`, shape)).reply;
    if (about === "refunds") return answerRefund(await get("balance_transaction", settledRefund));
    if (about === "charges") return answerCharge(await get("balance_transaction", settledCharge), connection.currency);
    return answerIntent(await get("latest_charge.balance_transaction", settledIntent), connection.currency);
  },

  async createOrder({ amount, currency, book_name, payer, returnUrl }, connection) {
    const reference = newReference();
    const { reply } = await api(connection, "checkout/sessions", createdSession, {
      mode: "payment",
      "line_items[0][quantity]": "1",
      "line_items[0][price_data][currency]": currency.toLowerCase(),
      "line_items[0][price_data][unit_amount]": String(toStripe(amount, currency)),
      "line_items[0][price_data][product_data][name]": book_name,
      [`metadata[${ORDER_KEY}]`]: reference,
      [`payment_intent_data[metadata][${ORDER_KEY}]`]: reference,
      ...(payer.email && { customer_email: payer.email }),
      success_url: returnUrl(reference),
      cancel_url: returnUrl(reference),
    });
    return { reference, remote_id: reply.id, browser: { url: reply.url } };
  },

  async confirm({ remote_id }, connection) {
    const session = `checkout/sessions/${encodeURIComponent(gatewayId.parse(remote_id))}`;
    const path = `${session}?expand[]=payment_intent.latest_charge.balance_transaction`;
    const { reply, text } = await api(connection, path, settledSession);
    if (!reply.payment_intent) return [];
    const { facts } = answerIntent(reply.payment_intent, connection.currency);
    return [{ body: text, facts, mode: reply.livemode ? "live" : "test" }];
  },

  report: reportPage,
};
