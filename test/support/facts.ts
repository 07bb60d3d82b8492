import { randomUUID } from "node:crypto";
import type { NewBook, NewConnection } from "../../shared/index.ts";
import { freshBook } from "./books.ts";
import type { TestDatabase } from "./database.ts";

/** Noon in Asia/Kolkata, as a gateway gives times. */
export const noon = (date: string) => Date.parse(`${date}T12:00:00+05:30`) / 1000;

export function fact(kind: string, reference: string, amount: number, rest: object = {}) {
  return { kind, reference, amount: String(amount), currency: "INR", at: noon("2026-04-10"), ...rest };
}

export function eventOf(facts: object[]) {
  return { type: "test", body: btoa(randomUUID()), facts };
}

/** A school with one payer and a gateway, whose facts go straight to SQL as an adapter would hand them over. */
export async function connectedSchool(
  db: TestDatabase,
  terms: Partial<NewConnection> = {},
  settings: Partial<NewBook> = {},
) {
  const book = await freshBook(db, settings);
  await book.billing.payers.create({ code: "P1", name: "Payer One", phone: "+919800000001" });
  const { connection } = await book.gateways.connect({
    gateway: "razorpay",
    mode: "live",
    merchant_id: randomUUID(),
    starts_on: "2026-04-01",
    secrets: {},
    ...terms,
  });
  const connection_id = connection.id;
  return {
    book,
    connection_id,
    hear: async (...facts: object[]) =>
      (await db.rpc("operator", "receive_gateway_event", { connection_id, event: eventOf(facts) })).event,
    /** An invoice, and our order for it. */
    async order(reference: string, amount: bigint, rest: object = {}) {
      const lines = [{ account: "tuition", amount }];
      const terms = { key: reference, payer: "P1", date: "2026-04-01", due_on: "2026-04-15", lines, ...rest };
      const { invoice } = await book.billing.invoices.issue(terms);
      await book.gateways.registerOrder({ connection_id, reference, payer: "P1", amount, invoices: [invoice.id] });
      return invoice;
    },
  };
}
