import { describe, expect, onTestFinished, test } from "vitest";
import { connectFake, GATEWAYS, type Gateway, runWorker } from "../support/gateways/connect.ts";
import { unsignedPayu } from "../support/gateways/payu.ts";
import { paymentEvent, razorpayEvent, razorpayRefund, signRazorpay } from "../support/gateways/razorpay.ts";
import { signStripe, stripeEvent, stripeRefund } from "../support/gateways/stripe.ts";
import { useStack } from "../support/stack.ts";

const stack = useStack();

const paymentWebhooks = {
  razorpay: () => signRazorpay(paymentEvent({ order_id: "order_1", amount: 1000 })),
  stripe: (fake) => fake.record({ amount_received: 1000, metadata: { onceledger_order: "order_1" } }),
  payu: (fake) => fake.record({ txnid: "order_1", amount: "10.00" }),
};
const refundWebhooks = {
  razorpay: (made) =>
    signRazorpay(
      razorpayEvent(made.status === "made" ? "refund.processed" : "refund.failed", { refund: razorpayRefund(made) }),
    ),
  stripe: (made) => signStripe(stripeEvent("refund.updated", stripeRefund(made))),
  payu: ({ id, status }) =>
    unsignedPayu({
      action: "refund",
      key: "testkey",
      request_id: id,
      status: status === "made" ? "success" : "failure",
    }),
};

/** An invoice of 1000, paid through the gateway. */
async function paid(gateway: Gateway) {
  const { book, fake, connection, deliver } = await connectFake(stack, gateway);
  onTestFinished(() => stack.query("delete from ledger_private.tasks").then(() => {}));
  await book.billing.payers.create({ code: "P1", name: "Payer One" });
  const lines = [{ account: "tuition", amount: 1000n }];
  await book.billing.invoices.issue({ key: "fee", payer: "P1", date: "2025-06-01", due_on: "2025-06-30", lines });
  await book.gateways.registerOrder({ connection_id: connection.id, reference: "order_1", payer: "P1", amount: 1000n });
  await deliver(paymentWebhooks[gateway](fake));
  await runWorker(stack);
  const [{ credit_id: payment_id }] = await book.gateways.facts({ kind: "payment" }).toArray();

  /** Time passes: leases run out, and what waits falls due. */
  async function later() {
    for (let turn = 0; turn < 2; turn++) {
      await stack.query("update ledger_private.tasks set run_at = now() - interval '1 s' where kind = 'refund'");
      await runWorker(stack);
    }
  }
  return {
    book,
    fake,
    payment_id,
    later,
    refunds: fake.refunds,
    ask: async (rest = {}, options = {}) =>
      (await book.gateways.requestRefund({ key: "left", payment_id, amount: 400n, reason: "Left", ...rest }, options))
        .request,
    request: async () => (await book.gateways.refundRequests().toArray())[0],
    async hearOfRefund() {
      expect((await deliver(refundWebhooks[gateway](fake.refunds.made[0]))).ok).toBe(true);
      await runWorker(stack);
    },
    async figures() {
      const figure = async (account: string) => (await book.accounts.balance(account)).balance;
      return { clearing: await figure(connection.accounts.clearing), tuition: await figure("tuition") };
    },
  };
}

const withNote = { credit_note: { account: "tuition" } };
const untouched = { clearing: 1000n, tuition: 1000n };
const refunded = { clearing: 600n, tuition: 600n };

describe.each(GATEWAYS)("a refund through %s", (gateway) => {
  test("posts once with its credit note when it is made, and both are undone if it then fails", async () => {
    const { ask, request, refunds, later, figures, hearOfRefund } = await paid(gateway);
    refunds.status = "pending";
    expect((await ask(withNote)).id).toBe((await ask(withNote)).id);
    await later();
    expect(await request()).toMatchObject({ state: "sent", reference: refunds.made[0].id });
    expect(await figures()).toEqual(untouched);

    refunds.made[0].status = "made";
    await later();
    expect(await figures()).toEqual(refunded);
    await hearOfRefund();
    expect(await figures()).toEqual(refunded);
    expect([refunds.asked, refunds.made[0].amount, (await request()).state]).toEqual([1, 400, "refunded"]);

    refunds.made[0].status = "failed";
    await hearOfRefund();
    expect(await figures()).toEqual(untouched);
    expect((await request()).state).toBe("failed");
  });

  test("is not sent again when its answer is lost, the keys expire and the webhook comes first", async () => {
    const { ask, request, refunds, later, figures, fake, hearOfRefund, book } = await paid(gateway);
    refunds.beforeAnswer = () => "lose";
    const { id } = await ask(withNote);
    await runWorker(stack);
    refunds.remembered.clear();
    await expect(book.gateways.cancelRefund(id)).rejects.toMatchObject({ code: "task_state" });

    fake.trouble.reply = () => new Response(null, { status: 503 });
    await stack.query("update ledger_private.tasks set failures = 10 where kind = 'refund'");
    await later();
    const { state, task_id } = await request();
    expect(state).toBe("unknown");
    await expect(book.tasks.cancel(task_id)).rejects.toMatchObject({ code: "task_state" });

    fake.trouble.reply = undefined;
    await hearOfRefund();
    await book.tasks.retry((await book.tasks.list({ kind: "refund" }).toArray())[0]);
    await later();
    expect([refunds.asked, (await request()).state]).toEqual([1, "refunded"]);
    expect(await figures()).toEqual(refunded);
  });

  test("is made once when its worker goes silent after sending, and another takes over", async () => {
    const { ask, request, refunds, later, figures } = await paid(gateway);
    let seen: unknown;
    refunds.beforeAnswer = async () => {
      refunds.beforeAnswer = undefined;
      refunds.remembered.clear();
      await later();
      seen = await request();
    };
    await ask(withNote);
    await runWorker(stack);
    expect(seen).toMatchObject({ state: "refunded" });
    expect([refunds.asked, (await request()).state]).toEqual([1, "refunded"]);
    expect(await figures()).toEqual(refunded);
  });

  test("frees its amount when the gateway refuses, and says why", async () => {
    const { ask, request, refunds, later, figures } = await paid(gateway);
    refunds.refusal = "The payment is too old";
    await ask({ amount: 1000n, ...withNote });
    await later();
    expect(await request()).toMatchObject({ state: "failed", error: expect.stringContaining("too old") });
    expect(await figures()).toEqual(untouched);
    expect((await ask({ key: "again", amount: 1000n })).state).toBe("queued");
  });
});

test("requests that race cannot ask for more than remains, and cancelling one frees its share", async () => {
  const { ask, book, refunds, later } = await paid("razorpay");
  const results = await Promise.allSettled(["a", "b", "c", "d", "e"].map((key) => ask({ key })));
  expect(results.flatMap((result) => result.reason?.code ?? [])).toEqual(Array(3).fill("amount_too_large"));

  const [first, second] = await book.gateways.refundRequests().toArray();
  await book.gateways.cancelRefund(first.id);
  await book.tasks.cancel(second.task_id);
  await ask({ amount: 1000n });
  await later();
  expect(refunds.made).toMatchObject([{ amount: 1000 }]);
});

test("a dry run and held tasks send nothing, and a restored database finds what it had sent", async () => {
  const { ask, request, refunds, later, book } = await paid("stripe");
  await ask({}, { dry_run: true });
  await later();
  await stack.query(`select ledger.configure('{"hold_tasks": true}')`);
  const { id } = await ask();
  await later();
  const [{ started }] = await stack.query("select ledger.start_refund($1, $2) as started", [book.id, id]);
  await stack.query(`select ledger.configure('{"hold_tasks": false}')`);
  expect([refunds.asked, started.send, (await request()).state]).toEqual([0, false, "queued"]);

  await later();
  refunds.remembered.clear();
  await stack.query("update ledger_private.refund_requests set state = 'queued', reference = null where id = $1", [id]);
  await stack.query("update ledger_private.tasks set state = 'pending' where kind = 'refund'");
  await later();
  expect([refunds.asked, (await request()).state]).toEqual([1, "refunded"]);
});

test("unapplied money can be refunded, and nothing is sent without an API key", async () => {
  const { book, fake, deliver, connection } = await connectFake(stack, "razorpay", {
    secrets: { webhook_secret: "secret" },
  });
  await deliver(signRazorpay(paymentEvent(), "secret"));
  const [{ id: fact_id, amount }] = await book.gateways.unapplied().toArray();
  await book.gateways.requestRefund({ key: "stray", fact_id, amount, reason: "Not ours" });
  await runWorker(stack);
  expect(await book.gateways.refundRequests().toArray()).toMatchObject([
    { state: "queued", error: expect.stringContaining("no key_id") },
  ]);

  await book.gateways.rotateSecrets(connection.id, fake.settings.secrets);
  await book.tasks.retry((await book.tasks.list({ kind: "refund" }).toArray())[0]);
  await runWorker(stack);
  expect(await book.gateways.unapplied().toArray()).toEqual([]);
});

test("PayU is not asked again while it lists a refund that may be ours", async () => {
  const { ask, request, refunds, later } = await paid("payu");
  refunds.beforeAnswer = () => "lose";
  await ask();
  await runWorker(stack);
  refunds.remembered.clear();
  refunds.made[0].token = undefined;
  await later();
  expect([refunds.asked, (await request()).error]).toEqual([1, expect.stringContaining("without saying whose")]);
});

test("a refund that Razorpay lists as reversed has failed, with or without a webhook", async () => {
  const { ask, request, refunds, later, figures } = await paid("razorpay");
  refunds.status = "pending";
  await ask(withNote);
  await runWorker(stack);
  refunds.made[0].status = "reversed";
  await later();
  expect([(await request()).state, await figures()]).toEqual(["failed", untouched]);
});

test("refund_payment names the call to use", async () => {
  const { book, payment_id } = await paid("razorpay");
  const refund = book.billing.payments.refund({ key: "back", payment_id, amount: 1n, reason: "Left" });
  await expect(refund).rejects.toThrow("request_refund");
});
