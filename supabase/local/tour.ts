import { randomBytes } from "node:crypto";
import { createClient, type WebSocketLikeConstructor } from "@supabase/supabase-js";
import WebSocket from "ws";
import {
  type Book,
  type BookDetails,
  createLedger,
  describeRule,
  formatMoney,
  hmacHex,
  transferEntry,
} from "../../shared/index.ts";

/** Makes the demo book through the real API, and prints what the ledger answers. */
export async function tour({ url, secretKey }: { url: string; secretKey: string }): Promise<void> {
  // Node 20 has no WebSocket, and the client insists on one.
  const realtime = { transport: WebSocket as unknown as WebSocketLikeConstructor };
  const ledger = createLedger(createClient(url, secretKey, { realtime, auth: { persistSession: false } }));
  const { status, book: details } = await ledger.books.create({
    key: "demo",
    name: "Demo book",
    currency: "INR",
    time_zone: "Asia/Kolkata",
    template: "personal",
  });
  if (status === "replayed") return;

  console.log(`\nA demo book, ${details.id}, in which today is ${details.today}.`);
  await showRent(ledger.book(details.id), details);
  await showWebhook(ledger.book(details.id), details, url);
}

async function showRent(book: Book, details: BookDetails): Promise<void> {
  const lastYear = Number(details.today.slice(0, 4)) - 1;
  const rent = 1_800_000n;
  const { schedule, posted } = await book.schedules.create({
    key: "rent",
    name: "Rent",
    start: `${lastYear}-01-01`,
    rrule: { frequency: "monthly", day: 31 },
    backfill: true,
    entry: transferEntry({ memo: "Rent", from: "bank", to: "rent", amount: rent }),
  });
  const dates = (await book.entries.list({ source_id: schedule.id }).toArray()).map((entry) => entry.date).reverse();

  console.log(`\n1. Rent of ${formatMoney(rent, details)}. ${describeRule(schedule.rrule)}.`);
  console.log(`   Posted ${posted}: ${dates.slice(0, 4).join(", ")}${dates.length > 4 ? ", ..." : ""}`);
  console.log(`   Catching up again posts ${(await book.catchUp()).posted}. The sweep will post ${schedule.next_on}.`);
}

async function showWebhook(book: Book, details: BookDetails, url: string): Promise<void> {
  const webhook_secret = randomBytes(16).toString("hex");
  const { connection } = await book.gateways.connect({
    gateway: "razorpay",
    mode: "test",
    merchant_id: "acc_demo",
    secrets: { webhook_secret },
  });
  const created_at = Math.floor(Date.now() / 1000);
  const entity = { id: "pay_demo", status: "captured", amount: 1_500_000, currency: "INR", created_at };
  const body = JSON.stringify({ event: "payment.captured", payload: { payment: { entity } } });
  const headers = { "x-razorpay-signature": await hmacHex(webhook_secret, body) };

  const deliveries = Array.from({ length: 5 }, () =>
    fetch(url + connection.webhook_path, { method: "POST", headers, body }),
  );
  const statuses = (await Promise.all(deliveries)).map((response) => response.status);
  const entries = await book.entries.list({ source: "gateway" }).toArray();
  const { balance } = await book.accounts.balance(connection.accounts.clearing);

  console.log("\n2. One signed Razorpay payment webhook, delivered five times at once.");
  console.log(`   Answers: ${statuses.join(", ")}`);
  console.log(`   Entries: ${entries.length}. Razorpay owes ${formatMoney(balance, details)}.\n`);
}
