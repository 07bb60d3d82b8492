import { expect, test } from "vitest";
import { stackBook } from "../support/books.ts";
import { connectFake } from "../support/gateways/connect.ts";
import { PAYU_KEY, signPayu } from "../support/gateways/payu.ts";
import { paymentEvent, signRazorpay } from "../support/gateways/razorpay.ts";
import { signStripe, stripeEvent, stripeIntent } from "../support/gateways/stripe.ts";
import { useStack } from "../support/stack.ts";
import { garbled } from "./garble.ts";

const stack = useStack();
const payuForm = {
  key: PAYU_KEY,
  status: "success",
  txnid: "t1",
  mihpayid: "7",
  amount: "1.00",
  addedon: "2025-06-15 10:00:00",
};

function signPayuJson(json: string) {
  const fields = Object.entries(JSON.parse(json)).map(([name, value]) => [name, String(value)]);
  return signPayu({ status: "", ...Object.fromEntries(fields) });
}

test.for([
  ["razorpay", JSON.parse(paymentEvent({ fee: 236, tax: 36 })), signRazorpay],
  ["stripe", JSON.parse(stripeEvent("payment_intent.succeeded", stripeIntent())), signStripe],
  ["payu", payuForm, signPayuJson],
] as const)("a signed %s body with any one field wrong is stored or refused", async ([gateway, valid, sign]) => {
  const { deliver } = await connectFake(stack, gateway);
  for (const { path, wrong, json } of garbled(valid)) {
    const reply = await deliver(sign(json));
    const expected = gateway === "payu" ? [200, 401] : [200];
    expect.soft(expected, `${path} = ${wrong}: ${await reply.text()}`).toContain(reply.status);
  }
});

test.for([
  ["a NUL", '"\\u0000"'],
  ["half a character", '"\\ud800"'],
  ["nesting 100,000 deep", "[".repeat(100_000) + "]".repeat(100_000)],
])("%s in a browser's body is refused as its own fault", async ([, json]) => {
  const book = await stackBook(stack);
  await book.billing.payers.create({ code: "P1", name: "Payer" });
  const link = `checkout/${(await book.billing.payerLink("P1")).token}`;
  for (const [path, body] of [
    ["preview/schedule", `{"rrule": ${json}}`],
    ["preview/entry", `{"book_id": "${book.id}", "entry": {"memo": ${json}}}`],
    ["preview/pay-run", `{"book_id": "${book.id}", "run": {"key": ${json}}}`],
    ["catch-up", `{"book_id": ${json}}`],
    [`${link}/order`, `{"invoices": [${json}]}`],
    [`${link}/confirm`, `{"order": ${json}}`],
  ]) {
    const headers = { apikey: stack.secretKey, authorization: `Bearer ${stack.secretKey}` };
    const reply = await fetch(`${stack.url}/functions/v1/${path}`, { method: "POST", headers, body });
    expect.soft(reply.status, `${path}: ${await reply.text()}`).toBe(400);
  }
});
