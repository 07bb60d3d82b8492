import { base64, utf8 } from "@scure/base";
import { timingSafeEqual } from "hono/utils/buffer";
import { z } from "zod";
import { gatewayId } from "../../../../shared/gateways/fields.ts";
import { readRecon, reconReply } from "../../../../shared/settlements/razorpay.ts";
import { hmacHex } from "../../../../shared/signatures.ts";
import { type Adapter, type Credentials, newReference, PAGE_LINES, textOf } from "../adapter.ts";
import { apiKey, callGateway } from "../call.ts";
import { payment, paymentFacts, readEvent } from "./facts.ts";

const reportCursor = z.object({ skip: z.int() }).nullable();

function api<Reply>(connection: Credentials, path: string, reply: z.ZodType<Reply>, body?: object) {
  const login = base64.encode(utf8.decode(`${apiKey(connection, "key_id")}:${apiKey(connection, "key_secret")}`));
  return callGateway(connection, {
    origin: "https://api.razorpay.com",
    path,
    headers: { authorization: `Basic ${login}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    reply,
  });
}

export const razorpay: Adapter = {
  async verify({ headers, body }, { secrets }) {
    const signature = headers.get("x-razorpay-signature");
    if (!signature || !secrets.webhook_secret) return false;
    return timingSafeEqual(signature, await hmacHex(secrets.webhook_secret, body));
  },

  read: async (delivery) => readEvent(JSON.parse(textOf(delivery))),

  async createOrder(sale, connection) {
    const price = { amount: Number(sale.amount), currency: sale.currency };
    const order = { ...price, receipt: newReference() };
    const { reply } = await api(connection, "/v1/orders", z.object({ id: gatewayId }), order);
    const { name, email, phone } = sale.payer;
    const prefill = { name, email: email ?? undefined, contact: phone ?? undefined };
    const options = { key: connection.secrets.key_id, order_id: reply.id, ...price, name: sale.book_name, prefill };
    return { reference: reply.id, browser: { options } };
  },

  async confirm({ reference }, connection) {
    const path = `/v1/orders/${encodeURIComponent(reference)}/payments`;
    const { reply, text } = await api(connection, path, z.object({ items: z.array(payment) }));
    // Events are told apart by their bodies, so each payment is stored with its own part of the reply.
    const { items }: { items: unknown[] } = JSON.parse(text);
    return reply.items.map((item, index) => ({ body: JSON.stringify(items[index]), facts: paymentFacts(item) }));
  },

  async report({ day, cursor }, connection) {
    const skip = reportCursor.parse(cursor)?.skip ?? 0;
    const [year, month, date] = day.split("-");
    const path = `/v1/settlements/recon/combined?year=${year}&month=${month}&day=${date}&count=${PAGE_LINES}&skip=${skip}`;
    const { reply } = await api(connection, path, reconReply);
    const next = reply.items.length < PAGE_LINES ? undefined : { skip: skip + reply.items.length };
    return { ...readRecon(reply, connection.currency, () => day), next };
  },
};
