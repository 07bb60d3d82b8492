import { createHmac, randomUUID } from "node:crypto";
import type { Book, NewConnection } from "../../shared/index.ts";
import type { TestStack } from "./stack.ts";

export const WEBHOOK_SECRET = "webhook-secret-under-test";

export async function connectRazorpay(stack: TestStack, book: Book, overrides: Partial<NewConnection> = {}) {
  const { connection } = await book.gateways.connect({
    gateway: "razorpay",
    mode: "test",
    merchant_id: randomUUID(),
    starts_on: "2019-01-01",
    secrets: { webhook_secret: WEBHOOK_SECRET },
    ...overrides,
  });
  const url = stack.url + connection.webhook_path;
  const deliver = (body: string | Buffer, signature = sign(body)) =>
    fetch(url, { method: "POST", body, headers: { "x-razorpay-signature": signature } });
  return { connection, url, deliver };
}

export function sign(body: string | Buffer, secret = WEBHOOK_SECRET): string {
  return createHmac("sha256", secret).update(body).digest("hex");
}

export function paymentEvent(fields = {}, event = "payment.captured"): string {
  const entity = { id: "pay_1", status: "captured", amount: 1_500_000, currency: "INR", notes: [], ...fields };
  return JSON.stringify({ event, payload: { payment: { entity: { created_at: 1_750_000_000, ...entity } } } });
}
