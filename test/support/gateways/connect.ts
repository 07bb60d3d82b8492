import type { NewBook, NewConnection } from "../../../shared/index.ts";
import { stackBook } from "../books.ts";
import type { TestStack } from "../stack.ts";
import type { Webhook } from "./fake.ts";
import { fakePayu } from "./payu.ts";
import { fakeRazorpay } from "./razorpay.ts";
import { fakeStripe } from "./stripe.ts";

export const fakes = { razorpay: fakeRazorpay, payu: fakePayu, stripe: fakeStripe };
export type Gateway = keyof typeof fakes;
export const GATEWAYS = ["razorpay", "payu", "stripe"] as const;

/** A new book, connected to a fake gateway of its own. */
export async function connectFake<Name extends Gateway>(
  stack: TestStack,
  gateway: Name,
  overrides: Partial<NewConnection> = {},
  bookOverrides: Partial<NewBook> = {},
) {
  const book = await stackBook(stack, bookOverrides);
  const fake = (await fakes[gateway]()) as Awaited<ReturnType<(typeof fakes)[Name]>>;
  const { connection } = await book.gateways.connect({ ...fake.settings, starts_on: "2010-01-01", ...overrides });
  const deliver = (webhook: Webhook) => fetch(stack.url + connection.webhook_path, { method: "POST", ...webhook });
  return { book, fake, connection, deliver };
}

/** Wakes the worker as pg_net does, and waits for its counts. */
export async function runWorker(stack: TestStack) {
  const [{ token }] = await stack.query("select ledger_private.worker_token() as token");
  const reply = await fetch(`${stack.url}/functions/v1/worker`, {
    method: "POST",
    headers: { "x-worker-token": token },
  });
  if (!reply.ok) throw new Error(`The worker answered ${reply.status}: ${await reply.text()}`);
  return reply.json();
}
