import { beforeAll, expect, test } from "vitest";
import { fee, freshBook, newBook, setDay } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";
import { refusal } from "./refusal.ts";

const db = useDatabase();
let book_id: string;
let foreignEntry: string;

beforeAll(async () => {
  await setDay(db, "2026-04-10");
  book_id = (await freshBook(db)).id;
  const other = await freshBook(db);
  await other.accounts.create({ code: "foreign", type: "asset" });
  foreignEntry = (await other.entries.post(fee("foreign"))).entry.id;
});

type Call = () => Promise<unknown>;
type Case = [input: string, call: Call, refusal: string];

const debit = { account: "bank", debit: "100" };
const credit = { account: "tuition", credit: "100" };
const entry = { key: "key", lines: [debit, credit] };
const call = (name: string, args: object) => () => db.rpc("operator", name, { book_id, ...args });
const post = (fields: object) => call("post_entry", { entry: { ...entry, ...fields } });
const postLine = (fields: object) => post({ lines: [{ ...debit, ...fields }, credit] });
const batch = (entries: unknown) => call("post_entries", { entries });
const list = (filter: unknown) => call("list_entries", { filter });
const create = (fields: object) => () => db.rpc("operator", "create_book", { book: { ...newBook(), ...fields } });
const each = (field: string, values: unknown[], make: (value: unknown) => Call) =>
  values.map((value): Case => [`${field} of ${JSON.stringify(value)}`, make(value), `PT400 invalid ${field}`]);

const cases: Case[] = [
  ["an unbalanced entry", postLine({ debit: "101" }), "PT422 unbalanced lines"],
  ["an entry without lines", post({ lines: undefined }), "PT400 missing lines"],
  ["an entry without a key", post({ key: null }), "PT400 missing key"],
  ["a null line", post({ lines: [debit, null] }), "PT400 missing lines[1]"],
  ["a line with both sides", postLine({ credit: "100" }), "PT400 invalid lines[0]"],
  ["a line with neither side", postLine({ debit: null }), "PT400 invalid lines[0]"],
  ...each("lines", [[], [debit], "", {}], (lines) => post({ lines })),
  ...each("key", ["", " ", 17, "a\nb"], (key) => post({ key })),
  ...each(
    "date",
    ["tomorrow", "01/02/2026", "2026-4-1", "2026-02-29", "2026-04-01T00:00:00Z", "0026-04-01", ""],
    (date) => post({ date }),
  ),
  ...each("lines[0].debit", [1.5, "1.5", -100, "-100", 0, "", "1e2", " 100", "1,000", true, 2 ** 53], (debit) =>
    postLine({ debit }),
  ),
  ...each("time_zone", ["Mars/Olympus", "IST", "UTC+5:45", "+05:30", ""], (time_zone) => create({ time_zone })),
  ...each("currency", ["inr", "ZZZ"], (currency) => create({ currency })),
  ...each("fiscal_year_start", ["02-29", "4-1"], (fiscal_year_start) => create({ fiscal_year_start })),
  ...each("archived", ["false", "", 0], (archived) =>
    call("update_account", { account: "bank", changes: { archived } }),
  ),
  ...each("include_voided", ["false", ""], (include_voided) => list({ include_voided })),
  ...each("limit", ["", "10", 0, 1001], (limit) => list({ limit })),
  ...each("cursor", ["", "7"], (cursor) => list({ cursor })),
  ...each("as_of", ["today", ""], (as_of) => call("balance", { account: "bank", as_of })),
  ...each("through", ["yesterday"], (through) => call("close_period", { through })),
  ...each("entries", [[], {}], batch),
  ["an empty dry_run", call("post_entry", { entry, dry_run: "" }), "22P02"],
  ["an unknown field", post({ dat: "2026-04-01" }), "PT400 unknown_field dat"],
  ["an unknown field of a line", postLine({ amount: "1" }), "PT400 unknown_field lines[0].amount"],
  ["an unknown filter", list({ acount: "bank" }), "PT400 unknown_field acount"],
  ["an owner who is no user", create({ owner: crypto.randomUUID() }), "PT404 not_found owner"],
  ["a malformed book id", call("post_entry", { book_id: "7", entry }), "PT404 not_found book_id"],
  ["another book's account", postLine({ account: "foreign" }), "PT404 not_found lines[0].account"],
  ["another book's entry to read", () => call("get_entry", { entry_id: foreignEntry })(), "PT404 not_found entry_id"],
  [
    "another book's entry to void",
    () => call("void_entry", { entry_id: foreignEntry, reason: "Mistake" })(),
    "PT404 not_found entry_id",
  ],
  ["an amount of 2^63", postLine({ debit: String(2n ** 63n) }), "PT413 over_limit lines[0].debit"],
  ["an oversized key", post({ key: "k".repeat(201) }), "PT413 over_limit key"],
  ["an oversized memo", post({ memo: "m".repeat(1001) }), "PT413 over_limit memo"],
  ["oversized metadata", post({ metadata: { note: "₹".repeat(3000) } }), "PT413 over_limit metadata"],
  ["too many lines", post({ lines: Array(1001).fill(debit) }), "PT413 over_limit lines"],
  ["too many entries", batch(Array(1001).fill(entry)), "PT413 over_limit entries"],
];

test.for(cases)("%s is refused, and nothing is written", async ([, send, expected]) => {
  const before = await db.snapshot();
  expect(await refusal(send())).toBe(expected);
  expect(await db.snapshot()).toEqual(before);
});
