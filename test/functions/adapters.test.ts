import { describe, expect, onTestFinished, test, vi } from "vitest";
import { adapters } from "../../shared/gateways/generated/adapters.ts";
import { payuRequestHash, payuResponseHash } from "../../shared/gateways/payu/signature.ts";
import { stripeSignature } from "../../shared/gateways/stripe/signature.ts";
import { digestHex, hmacHex } from "../../shared/signatures.ts";
import { fakes, GATEWAYS } from "../support/gateways/connect.ts";
import { API_SECRET, delivery, PAID_AT, WEBHOOK_SECRET } from "../support/gateways/fake.ts";
import { fakePayu, MIHPAYID, PAYU_KEY, signPayu, unsignedPayu } from "../support/gateways/payu.ts";
import { fakeRazorpay, paymentEvent, razorpayEvent, signRazorpay } from "../support/gateways/razorpay.ts";
import { balanceTransaction, fakeStripe, signStripe, stripeEvent, stripeIntent } from "../support/gateways/stripe.ts";

const { razorpay, payu, stripe } = adapters;
const sale = {
  amount: 10_000n,
  currency: "INR",
  book_name: "School",
  payer: { name: "Payer", email: "payer@example.com", phone: "+919800000001" },
  returnUrl: () => "http://127.0.0.1/back",
};
const kinds = ({ facts }: { facts: { kind: string }[] }) => facts.map((fact) => fact.kind);

test("our signatures agree with the vendors' SDKs", async () => {
  const body = '{"note":"₹5 a\\/b"}';
  const form = {
    key: "testkey",
    txnid: "t1",
    amount: "10.00",
    productinfo: "Plan",
    firstname: "Test",
    email: "a@example.com",
    udf1: "u1",
    status: "success",
  };
  expect(await hmacHex("test-secret", body)).toBe("f56d38a0bd5db4445a079fa19b0d2ecee931fd3d150eae324246b2d5a7df8c5d");
  expect(await stripeSignature("whsec_test", 1_700_000_000, body)).toBe(
    "d22157a7f9a85cbe3258812f81a69c7e5cc120d64c5a70c17a423254a5ce5830",
  );
  expect(await payuRequestHash("testsalt", form)).toMatch(/^70e31e09f72e16a2e01d8b56e98f50b4/);
  expect(await payuResponseHash("testsalt", form)).toMatch(/^351cc12c3bbba0e357fb5c2622532e7c/);
  expect(await payuResponseHash("testsalt", { ...form, additionalCharges: "2.36" })).toMatch(
    /^d9f7f237243a980a1ee7ec2f94fc1489/,
  );
  expect(await digestHex("SHA-512", "testkey|verify_payment|t1|testsalt")).toMatch(/^1e064bae4450aa5603881c1caae8e4af/);
});

describe.each(GATEWAYS)("asking %s", (gateway) => {
  async function confirming(reply: () => Response | Promise<Response>) {
    const { trouble, credentials } = await fakes[gateway]();
    trouble.reply = reply;
    return adapters[gateway].confirm({ reference: "t1", remote_id: "cs_1" }, credentials);
  }

  test.each([
    ["a 429", () => new Response(null, { status: 429, headers: { "retry-after": "7" } }), /429/, 7],
    [
      "a 503 that names a far day",
      () => new Response(null, { status: 503, headers: { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" } }),
      /503/,
      86_400,
    ],
    [
      "an error under HTTP 200",
      () => Response.json({ status: 0, msg: `No ${API_SECRET}` }),
      /No \[secret\]/,
      undefined,
    ],
    ["a page that is not JSON", () => new Response("<html>"), /unexpected reply/, undefined],
    ["a redirect", () => new Response(null, { status: 307, headers: { location: "/moved" } }), /307/, undefined],
    ["a refused key", () => Response.json({ msg: "sk_test_***abcd" }, { status: 401 }), /API key\.$/, undefined],
  ])("%s is an error", async (_, reply, message, wait_seconds) => {
    await expect(confirming(reply)).rejects.toMatchObject({
      name: "GatewayError",
      message: expect.stringMatching(message),
      wait_seconds,
    });
  });

  test("a timeout is an error", async () => {
    const clock = new AbortController();
    const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValue(clock.signal);
    onTestFinished(() => timeout.mockRestore());
    await expect(confirming(() => new Promise(() => clock.abort()))).rejects.toThrow(/did not answer in 10 seconds/);
  });
});

describe("Razorpay", () => {
  const read = async (body: string) => razorpay.read(delivery(signRazorpay(body)), (await fakeRazorpay()).credentials);

  test("a refunded payment was money only if it was captured", async () => {
    expect(kinds(await read(paymentEvent({ status: "refunded", captured: true })))).toEqual(["payment"]);
    expect(kinds(await read(paymentEvent({ status: "refunded", captured: false })))).toEqual([]);
    const refund = {
      id: "rfnd_1",
      payment_id: "pay_1",
      status: "processed",
      amount: 1,
      currency: "INR",
      created_at: PAID_AT,
    };
    expect(kinds(await read(razorpayEvent("refund.created", { refund, payment: { captured: false } })))).toEqual([]);
  });

  test("a refused order gives Razorpay's reason, and a test key never serves a live connection", async () => {
    const { credentials } = await fakeRazorpay();
    await expect(razorpay.createOrder({ ...sale, amount: 99n }, credentials)).rejects.toThrow(/400: The amount must/);
    await expect(razorpay.createOrder(sale, { ...credentials, mode: "live" })).rejects.toThrow(/key_id is test/);
  });
});

describe("PayU", () => {
  const form = { key: PAYU_KEY, txnid: "t1", amount: "10.00", status: "success" };
  const aboutPayment = { about: "payment", id: "t1", moved: true };

  test("only a hashed form, or a small and well-formed refund or dispute, is accepted", async () => {
    const { credentials } = await fakePayu();
    const signed = signPayu(form);
    const refund = { action: "refund", key: PAYU_KEY, request_id: "71" };
    const verify = (webhook) => payu.verify(delivery(webhook), credentials);
    expect([await verify(signed), await verify(unsignedPayu(refund))]).toEqual([true, true]);
    for (const bad of [
      { ...signed, body: String(signed.body).replace("10.00", "10.0") },
      { ...signed, body: String(new URLSearchParams(form)) },
      { ...signed, headers: { "content-type": "multipart/form-data" } },
      signPayu({ ...form, key: "another" }),
      unsignedPayu(form),
      unsignedPayu({ ...refund, key: "another" }),
      unsignedPayu({ ...refund, request_id: "71|72" }),
      unsignedPayu({ ...refund, remark: "x".repeat(5000) }),
    ]) {
      expect(await verify(bad), String(bad.body)).toBe(false);
    }
  });

  test("a multipart form is read like any other", async () => {
    const { credentials } = await fakePayu();
    const data = new FormData();
    for (const [name, value] of new URLSearchParams(String(signPayu(form).body))) data.set(name, value);
    const encoded = new Response(data);
    const given = { headers: encoded.headers, body: new Uint8Array(await encoded.arrayBuffer()) };
    expect(await payu.verify(given, credentials)).toBe(true);
    expect(await payu.read(given, credentials)).toMatchObject({ facts: [], question: aboutPayment });
  });

  test("an authorisation is not money, and is asked about again", async () => {
    const fake = await fakePayu();
    fake.record(form, { unmappedstatus: "auth" });
    expect(await payu.ask(aboutPayment, fake.credentials)).toEqual({
      facts: [],
      pending: expect.stringMatching(/auth/),
    });
  });

  test.each([
    ["19.99", 1999n],
    ["1.15", 115n],
    ["239.6000", 23_960n],
    ["40", 4000n],
  ])("%s rupees, a time in India and an 18-digit id are read exactly", async (amount, paise) => {
    const fake = await fakePayu();
    fake.record({ ...form, amount });
    expect((await payu.ask(aboutPayment, fake.credentials)).facts).toMatchObject([
      { amount: paise, alias: MIHPAYID, at: PAID_AT },
    ]);
  });

  test.each([
    ["QUEUED", ["refund"], true],
    ["SUCCESS", ["refund"], false],
    ["failure", ["refund", "refund_failure"], false],
    ["unheard of", [], true],
  ])("a refund that is %s gives %j", async (status, expected, isPending) => {
    const fake = await fakePayu();
    fake.act("71", { status, amt: "1.00" });
    const answer = await payu.ask({ about: "refund", id: "71", moved: true }, fake.credentials);
    expect([kinds(answer), Boolean(answer.pending)]).toEqual([expected, isPending]);
  });

  test("a lost dispute posts once PayU's API shows the chargeback", async () => {
    const fake = await fakePayu();
    const ask = () => payu.ask({ about: "dispute", id: MIHPAYID, moved: true }, fake.credentials);
    fake.act("70", { action: "capture", amt: "10.00" });
    expect(await ask()).toEqual({ facts: [], pending: expect.any(String) });
    fake.act("71", { action: "chargeback", amt: "4.00" });
    expect(await ask()).toMatchObject({
      facts: [{ kind: "dispute", amount: 400n, payment: MIHPAYID }],
      pending: undefined,
    });
  });

  test("a book that is not in rupees cannot use it", async () => {
    const { credentials } = await fakePayu();
    await expect(payu.createOrder(sale, { ...credentials, currency: "USD" })).rejects.toThrow(/counts in INR/);
  });
});

describe("Stripe", () => {
  const refund = {
    id: "re_1",
    amount: 400,
    currency: "inr",
    created: PAID_AT,
    payment_intent: "pi_1",
    status: "succeeded",
  };
  const charge = { ...refund, id: "ch_1", captured: true };

  async function read(type: string, object: object, currency = "INR", envelope = {}) {
    const { credentials } = await fakeStripe();
    return stripe.read(delivery(signStripe(stripeEvent(type, object, envelope))), { ...credentials, currency });
  }

  test("any one recent v1 signature verifies, and nothing else does", async () => {
    const { credentials } = await fakeStripe();
    const verify = (header: string) =>
      stripe.verify(delivery({ body: "{}", headers: { "stripe-signature": header } }), credentials);
    const signed = (secret: string, at?: number) => signStripe("{}", secret, at).headers["stripe-signature"];
    const good = signed(WEBHOOK_SECRET);
    expect(await verify(good.replace(",", ",v1=00,"))).toBe(true);
    for (const bad of [
      "",
      signed("guess"),
      signed(WEBHOOK_SECRET, PAID_AT),
      good.replace("v1", "v0"),
      good.replace("t=", "t=1"),
    ]) {
      expect(await verify(bad), bad).toBe(false);
    }
  });

  test.each([
    ["JPY", 500n],
    ["UGX", 5n],
    ["ISK", 5n],
    ["MGA", 50_000n],
    ["KWD", 500n],
  ])("its 500 %s is %s minor units, both ways", async (currency, amount) => {
    const intent = stripeIntent({ amount_received: 500, currency: currency.toLowerCase() });
    expect((await read("payment_intent.succeeded", intent, currency)).facts).toMatchObject([{ amount, currency }]);
    const { credentials, forms } = await fakeStripe();
    await stripe.createOrder({ ...sale, amount, currency }, credentials);
    expect([...forms.values()]).toMatchObject([{ "line_items[0][price_data][unit_amount]": "500" }]);
  });

  test.each([
    ["charge.succeeded", charge, ["payment"]],
    ["charge.succeeded", { ...charge, captured: false }, []],
    [
      "checkout.session.completed",
      { payment_status: "unpaid", payment_intent: "pi_1", amount_total: 1, currency: "inr" },
      [],
    ],
    ["refund.created", { ...refund, status: "pending" }, ["refund"]],
    ["refund.failed", { ...refund, status: "failed" }, ["refund", "refund_failure"]],
    ["refund.created", { ...refund, balance_transaction: null }, []],
    ["payout.failed", { ...refund, id: "po_1" }, ["settlement", "settlement_failure"]],
  ])("%s (case %#) gives its facts", async (type, object, expected) => {
    expect(kinds(await read(type, object))).toEqual(expected);
  });

  test("a connected account's payment is not this book's", async () => {
    expect(kinds(await read("payment_intent.succeeded", stripeIntent(), "INR", { account: "acct_other" }))).toEqual([]);
  });

  test("a dispute that is won went out and came back, and its fee includes tax", async () => {
    const fee_details = [
      { type: "stripe_fee", amount: 100 },
      { type: "tax", amount: 18 },
    ];
    const balance_transactions = [
      balanceTransaction({ amount: -400, fee: 118, fee_details }),
      balanceTransaction({ id: "txn_2", amount: 400, fee: -118 }),
    ];
    expect(
      (await read("charge.dispute.funds_reinstated", { charge: "ch_1", balance_transactions })).facts,
    ).toMatchObject([
      { kind: "dispute", reference: "txn_1", amount: 400n, payment: "ch_1" },
      { kind: "gateway_fee", amount: 118n, tax: 18n },
      { kind: "dispute_reversal", reference: "txn_2", amount: 400n },
      { kind: "gateway_fee_reversal", amount: 118n },
    ]);
  });

  test("a foreign payment and its refund wait for their balance transactions", async () => {
    const { credentials, record, objects } = await fakeStripe();
    const { question } = await stripe.read(delivery(record({ currency: "usd" }, null)), credentials);
    expect(await stripe.ask(question, credentials)).toEqual({ facts: [], pending: expect.any(String) });

    const foreign = { ...refund, currency: "usd", balance_transaction: "txn_2" };
    objects.set("re_1", foreign).set("txn_2", balanceTransaction({ amount: -33_000 }));
    const answer = await stripe.ask((await read("refund.created", foreign)).question, credentials);
    expect(answer.facts).toMatchObject([{ kind: "refund", amount: 33_000n, currency: "INR" }]);
  });
});
