import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { balancesOf, stackBook } from "../support/books.ts";
import { connectRazorpay } from "../support/razorpay.ts";
import { useStack } from "../support/stack.ts";

const stack = useStack();
const sample = (name: string) => readFileSync(`${process.env.SAMPLES_DIR}/razorpay/webhook-${name}.json`);

const withFee = { razorpay_clearing: 98n, unapplied: 100n, gateway_fees: 2n };

test.each([
  [["payment-captured-card"], { razorpay_clearing: 100n, unapplied: 100n }],
  [["payment-captured-netbanking"], withFee],
  [["payment-failed-upi", "order-paid-upi", "payment-captured-upi"], withFee],
])("%s, delivered five times at once, makes one entry", async (names, balances) => {
  const book = await stackBook(stack);
  const { deliver } = await connectRazorpay(stack, book);

  const replies = await Promise.all(names.flatMap((name) => [1, 2, 3, 4, 5].map(() => deliver(sample(name)))));

  expect(replies.filter((reply) => reply.status !== 200)).toEqual([]);
  expect(await book.entries.list().toArray()).toMatchObject([{ date: "2019-09-05" }]);
  expect(await balancesOf(book)).toEqual(balances);
});

test.each(["payment-authorized-card", "payment-failed-upi"])("%s moves no money", async (name) => {
  const book = await stackBook(stack);
  const { deliver } = await connectRazorpay(stack, book);
  expect((await deliver(sample(name))).status).toBe(200);
  expect(await balancesOf(book)).toEqual({});
});
