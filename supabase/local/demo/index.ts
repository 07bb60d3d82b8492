import { createClient, type SupabaseClient, type WebSocketLikeConstructor } from "@supabase/supabase-js";
import WebSocket from "ws";
import { type Book, type BookDetails, createLedger } from "../../../shared/index.ts";
import { employer } from "./employer.ts";
import { household } from "./household.ts";
import { demoLogin } from "./login.ts";
import { school } from "./school.ts";
import { dayOfMonth, MONTHS, rupees } from "./story.ts";

const BOOKS = {
  household: { name: "Household", template: "personal", opening: 240_000, tell: household },
  employer: { name: "Riverside Workshop", template: "employer", opening: 1_200_000, tell: employer },
  school: { name: "Hillside School", template: "school", opening: 650_000, tell: school },
} as const;
export type DemoKey = keyof typeof BOOKS;

const INDIA = { currency: "INR", time_zone: "Asia/Kolkata", fiscal_year_start: "04-01", tax_year_start: "04-01" };

export interface Demo {
  login: { email: string; password: string };
  /** The books' ids. */
  books: Record<DemoKey, string>;
}

/** Makes the demo's login and books through the real API. If it stops halfway, call it again. */
export async function seedDemo(
  { url, publishableKey, secretKey }: { url: string; publishableKey: string; secretKey: string },
  say: (line: string) => void = () => {},
): Promise<Demo> {
  const login = demoLogin(secretKey);
  const user = await signInOrUp(connect(url, publishableKey), login);
  const ledger = createLedger(connect(url, secretKey), { catch_up: false });

  async function seed(key: DemoKey): Promise<string> {
    const { name, template, opening, tell } = BOOKS[key];
    const { book: details } = await ledger.books.create({ key: `demo-${key}`, name, template, ...INDIA });
    const book = ledger.book(details.id);
    // The owner comes last, so a book that has one is finished.
    if ((await book.members.list().page()).items.length === 0) {
      await tell({ book, details, today: await begin(book, details, rupees(opening)), url, secretKey, say });
    }
    await book.members.set(user, "owner");
    return book.id;
  }

  return {
    login,
    books: { household: await seed("household"), employer: await seed("employer"), school: await seed("school") },
  };
}

/** Posts the opening balance, which remembers the day that the history counts back from. */
async function begin(book: Book, { today }: BookDetails, amount: bigint): Promise<string> {
  const [earlier] = await book.entries.list({ key: "opening" }).toArray();
  if (earlier) return String(earlier.metadata?.seeded_on);
  await book.entries.post({
    key: "opening",
    date: dayOfMonth(today, MONTHS, 0),
    memo: "Opening balance",
    metadata: { seeded_on: today },
    lines: [
      { account: "bank", debit: amount },
      { account: "opening_equity", credit: amount },
    ],
  });
  return today;
}

function connect(url: string, key: string): SupabaseClient {
  // Node 20 has no WebSocket, and the client insists on one.
  const realtime = { transport: WebSocket as unknown as WebSocketLikeConstructor };
  return createClient(url, key, { realtime, auth: { persistSession: false, autoRefreshToken: false } });
}

async function signInOrUp({ auth }: SupabaseClient, login: Demo["login"]): Promise<string> {
  const known = await auth.signInWithPassword(login);
  const { data, error } = known.error ? await auth.signUp(login) : known;
  if (!data.user) throw new Error(`The demo's login could not be made: ${error?.message}`);
  return data.user.id;
}
