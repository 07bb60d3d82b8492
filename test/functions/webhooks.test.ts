import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { hmacHex } from "../../shared/index.ts";
import { balancesOf, stackBook } from "../support/books.ts";
import { connectRazorpay, paymentEvent, sign, WEBHOOK_SECRET } from "../support/razorpay.ts";
import { useStack } from "../support/stack.ts";

const stack = useStack();

async function connected(overrides = {}) {
  const book = await stackBook(stack);
  return { book, ...(await connectRazorpay(stack, book, overrides)) };
}

test("one payment delivered five times at once makes one entry", async () => {
  const { book, deliver } = await connected();
  const body = paymentEvent({ fee: 35_400, tax: 5400 });

  const replies = await Promise.all([1, 2, 3, 4, 5].map(() => deliver(body)));

  expect(replies.map((reply) => reply.status)).toEqual([200, 200, 200, 200, 200]);
  expect(await book.entries.list().toArray()).toHaveLength(1);
  expect(await balancesOf(book)).toEqual({
    razorpay_clearing: 1_464_600n,
    unapplied: 1_500_000n,
    gateway_fees: 30_000n,
    gateway_tax: 5400n,
  });
});

test("two events about one payment make one entry", async () => {
  const { book, deliver } = await connected();
  await Promise.all([deliver(paymentEvent()), deliver(paymentEvent({}, "order.paid"))]);
  expect(await balancesOf(book)).toEqual({ razorpay_clearing: 1_500_000n, unapplied: 1_500_000n });
  expect(await book.gateways.events({ state: "applied" }).toArray()).toHaveLength(2);
});

test("an authorisation, and an event that we do not use, are stored and post nothing", async () => {
  const { book, deliver } = await connected();
  await deliver(paymentEvent({ status: "authorized", captured: true }, "payment.authorized"));
  await deliver(JSON.stringify({ event: "invoice.expired", payload: {} }));
  expect(await book.gateways.events({ state: "ignored" }).toArray()).toHaveLength(2);
  expect(await balancesOf(book)).toEqual({});
});

test("a payment is dated in the book's zone", async () => {
  const { book, deliver } = await connected();
  await deliver(paymentEvent({ created_at: Date.parse("2025-03-31T19:00:00Z") / 1000 }));
  expect(await book.entries.list().toArray()).toMatchObject([{ date: "2025-04-01" }]);
});

test("a payment from before the connection began posts nothing", async () => {
  const { book, deliver } = await connected({ starts_on: undefined });
  expect((await deliver(paymentEvent())).status).toBe(200);
  expect(await balancesOf(book)).toEqual({});
});

test("the signature is on the raw bytes, and they are stored intact", async () => {
  const { book, deliver } = await connected();
  const body = paymentEvent({ description: "₹ नमस्ते a/b" }).replace("a/b", "a\\/b");
  expect((await deliver(body)).status).toBe(200);
  const sql = "select convert_from(body, 'UTF8') as body from ledger_private.gateway_events where book_id = $1";
  expect(await stack.query(sql, [book.id])).toEqual([{ body }]);
});

test("our signature agrees with Razorpay's SDK", async () => {
  expect(await hmacHex("test-secret", '{"note":"₹5 a\\/b"}')).toBe(
    "f56d38a0bd5db4445a079fa19b0d2ecee931fd3d150eae324246b2d5a7df8c5d",
  );
});

test("a wrong or missing signature stores nothing", async () => {
  const { book, deliver } = await connected();
  const body = paymentEvent();
  for (const signature of ["", "zz", sign(body, "another secret"), sign(paymentEvent({ amount: 1 }))]) {
    expect((await deliver(body, signature)).status).toBe(401);
  }
  expect(await book.gateways.events().toArray()).toEqual([]);
});

test("a connection without a secret accepts nothing", async () => {
  const { deliver } = await connected({ secrets: {} });
  expect((await deliver(paymentEvent(), sign(paymentEvent(), ""))).status).toBe(401);
});

test("an unknown connection or gateway is not found, and a body over 1 MB is refused", async () => {
  const { connection, deliver } = await connected();
  for (const path of [`razorpay/${randomUUID()}`, "razorpay/nonsense", `constructor/${connection.id}`]) {
    expect((await fetch(`${stack.url}/functions/v1/webhooks/${path}`, { method: "POST" })).status).toBe(404);
  }
  expect((await deliver(paymentEvent({ description: "x".repeat(1024 * 1024) }))).status).toBe(413);
  expect((await deliver(paymentEvent({ description: "x".repeat(1_048_000) }))).status).toBe(200);
});

test("a signed body that cannot be read is kept with its cause", async () => {
  const { book, deliver } = await connected();
  for (const body of ["", "not json", paymentEvent({ amount: 1.5 }), paymentEvent({ id: "pay 1" })]) {
    expect((await deliver(body)).status).toBe(200);
  }
  const failed = await book.gateways.events({ state: "failed" }).toArray();
  expect(failed.map((event) => event.error)).toMatchObject(
    [/reference/, /amount/, /JSON/, /JSON/].map((cause) => expect.stringMatching(cause)),
  );
});

test("an event that cannot post stays visible, and posts once the cause is gone", async () => {
  const { book, deliver } = await connected();
  const body = paymentEvent({ fee: 100, tax: 0 });
  await book.accounts.archive("gateway_fees");
  expect((await deliver(body)).status).toBe(200);
  expect(await book.gateways.events().toArray()).toMatchObject([
    { state: "failed", error: expect.stringMatching(/archived/) },
  ]);

  await book.accounts.restore("gateway_fees");
  await deliver(body);
  expect(await balancesOf(book)).toMatchObject({ unapplied: 1_500_000n });
});

test("a database failure answers 5xx, and no secret reaches a reply or the log", async () => {
  const { book, connection, deliver } = await connected();
  await stack.query("alter table ledger_private.gateway_events add constraint broken check (false) not valid");
  const reply = await deliver(paymentEvent());
  await stack.query("alter table ledger_private.gateway_events drop constraint broken");

  expect(reply.status).toBeGreaterThanOrEqual(500);
  await vi.waitFor(() => expect(stack.output()).toContain("broken"));
  const shown = [await reply.text(), stack.output(), connection, await book.gateways.list().toArray()];
  expect(JSON.stringify(shown)).not.toContain(WEBHOOK_SECRET);
});

test("a merchant belongs to one book, and a book to one mode", async () => {
  const { book, connection } = await connected();
  const { merchant_id } = connection;
  expect((await connectRazorpay(stack, book, { merchant_id })).connection).toEqual(connection);
  await expect(connected({ merchant_id })).rejects.toMatchObject({ code: "already_connected" });
  await expect(connectRazorpay(stack, book, { mode: "live" })).rejects.toMatchObject({ code: "mixed_modes" });
  await expect(
    connectRazorpay(stack, book, { merchant_id, secrets: { webhook_secret: "other" } }),
  ).rejects.toMatchObject({
    code: "key_conflict",
    message: expect.not.stringContaining('other"'),
  });
});

test("clearing refuses manual lines, and a gateway's entry is not voided by hand", async () => {
  const { book, deliver } = await connected();
  await deliver(paymentEvent());
  const [entry] = await book.entries.list().toArray();
  await expect(book.entries.void(entry.id, "mistake")).rejects.toMatchObject({ code: "not_voidable" });
  await expect(book.transfer({ key: "k", from: "razorpay_clearing", to: "bank", amount: 1n })).rejects.toMatchObject({
    code: "account_managed",
  });
});
