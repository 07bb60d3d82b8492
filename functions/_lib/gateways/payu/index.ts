import { timingSafeEqual } from "hono/utils/buffer";
import { z } from "zod";
import { gatewayId } from "../../../../shared/gateways/fields.ts";
import { parseJson, payuId, RUPEE } from "../../../../shared/gateways/payu-fields.ts";
import { toDecimal } from "../../../../shared/money.ts";
import { payuRequestHash, payuResponseHash } from "../../../../shared/signatures.ts";
import { oneLine } from "../../cause.ts";
import { type Adapter, type Delivery, newReference, type Reading, textOf } from "../adapter.ts";
import { keyAndSalt, login } from "./api.ts";
import { answer, type Question, question, verifyPayment } from "./questions.ts";
import { reportPage } from "./report.ts";

const MAX_UNSIGNED_BYTES = 4096;

const unsignedMessage = z.union([
  z.object({ action: z.literal("refund"), key: z.string(), request_id: payuId }),
  z.object({ event: z.literal("dispute"), cb_id: payuId, txn_id: payuId, cb_status: z.string() }),
]);
const paymentMessage = z.object({ txnid: gatewayId, status: z.string() });

/** PayU signs neither refunds nor disputes. */
function readUnsigned(delivery: Delivery) {
  if (delivery.body.length > MAX_UNSIGNED_BYTES) return undefined;
  try {
    return unsignedMessage.parse(parseJson(textOf(delivery)));
  } catch {
    return undefined;
  }
}

async function readForm(delivery: Delivery): Promise<Record<string, string>> {
  const { headers, body } = delivery;
  if (!/^multipart\//i.test(headers.get("content-type") ?? "")) {
    return Object.fromEntries(new URLSearchParams(textOf(delivery)));
  }
  const form = await new Response(new Uint8Array(body), { headers }).formData().catch(() => []);
  return Object.fromEntries([...form].map(([name, value]) => [name, String(value)]));
}

/** No message is proof: capture, the time and mihpayid are all outside the hash, which the payer's browser has seen. */
function asking(type: string, question: Question): Reading {
  return { type, facts: [], question };
}

/** A "|" would shift the fields of the hash. */
function hashable(text: string, maxLength: number): string {
  return oneLine(text.replaceAll("|", " "), maxLength);
}

export const payu: Adapter = {
  async verify(delivery, connection) {
    const { key, salt } = keyAndSalt(connection);
    if (!salt) return false;
    const unsigned = readUnsigned(delivery);
    if (unsigned) return !("key" in unsigned) || unsigned.key === key;

    const fields = await readForm(delivery);
    if (!fields.hash || fields.key !== key) return false;
    return timingSafeEqual(fields.hash.toLowerCase(), await payuResponseHash(salt, fields));
  },

  async read(delivery) {
    const unsigned = readUnsigned(delivery);
    if (!unsigned) {
      const { txnid, status } = paymentMessage.parse(await readForm(delivery));
      return asking(`payment.${status}`, { about: "payment", id: txnid, moved: status === "success" });
    }
    if ("action" in unsigned) return asking("refund", { about: "refund", id: unsigned.request_id, moved: true });
    const moved = /^closed customer favou?r$/i.test(unsigned.cb_status);
    return asking("dispute", { about: "dispute", id: unsigned.txn_id, moved });
  },

  ask: (given, connection) => answer(question.parse(given), connection),

  async createOrder({ amount, book_name, payer, returnUrl }, connection) {
    const { key, salt } = login(connection);
    const txnid = newReference();
    const fields = {
      key,
      txnid,
      amount: toDecimal(amount, RUPEE.exponent),
      productinfo: hashable(book_name, 100),
      firstname: hashable(payer.name, 60),
      // Part of an address would be somebody else's.
      email: payer.email && payer.email === hashable(payer.email, 50) ? payer.email : "",
      phone: payer.phone ?? "",
      surl: returnUrl(txnid),
      furl: returnUrl(txnid),
    };
    const origin = connection.mode === "live" ? "https://secure.payu.in" : "https://test.payu.in";
    const action = new URL("/_payment", connection.api_url ?? origin).href;
    const hash = await payuRequestHash(salt, fields);
    return { reference: txnid, browser: { form: { action, fields: { ...fields, hash } } } };
  },

  async confirm({ reference }, connection) {
    const { body, facts } = await verifyPayment(reference, connection);
    return [{ body, facts }];
  },

  report: reportPage,
};
