import { execFileSync } from "node:child_process";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { csvLine, unguarded } from "../../shared/exporters/csv.ts";
import { type Book, type ExportFormat, exportBook, importFile, toDecimal } from "../../shared/index.ts";
import { balancesOf, fee, freshBook } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";
import { isInstalled } from "../support/programs.ts";

const db = useDatabase();

const CODES = ["(virtual)", "[x]", "*star", ";note", "=1+1", "a:", "a%3A", "assets:till", "खाता"];
const MEMOS = ["x\n    bank  9 INR\n    cash", "\r\ninclude /nowhere", "a ; date:2001-01-01", "=SUM(A1)", "* (7"];

async function awkwardBook(currency: string, filled = true): Promise<Book> {
  const book = await freshBook(db, { currency });
  for (const [index, code] of CODES.entries()) {
    await book.accounts.create({ code, type: "asset", name: "@x ; type: L" });
    if (!filled) continue;
    const segment = index % 2 ? "a,date:2001-01-01" : "[2001-01-01]";
    const amount = 1250n + BigInt(index);
    const lines = [
      { account: code, debit: amount, segment },
      { account: "tuition", credit: amount },
    ];
    await book.entries.post({ key: code, date: `2025-04-0${9 - index}`, memo: MEMOS[index % MEMOS.length], lines });
  }
  if (filled)
    await book.entries.void((await book.entries.post(fee("wrong", 5n, { date: "2025-04-01" }))).entry.id, "Typo");
  return book;
}

async function exported(book: Book, format: ExportFormat): Promise<string> {
  let text = "";
  for await (const part of exportBook(book, format)) text += part;
  return text;
}

test.skipIf(!isInstalled("hledger")).each(["INR", "JPY", "KWD"])(
  "hledger agrees with the trial balance in %s, whatever the text",
  async (currency) => {
    const book = await awkwardBook(currency);
    const input = await exported(book, "hledger");
    const hledger = (...args: string[]) =>
      execFileSync("hledger", ["-f", "-", ...args], {
        input,
        encoding: "utf8",
        env: { ...process.env, LC_ALL: "C.UTF-8" },
      });
    hledger("check", "--strict", "ordereddates");

    const { exponent } = await book.get();
    const ours = (await book.reports.trialBalance()).rows.filter(({ debit, credit }) => debit !== credit);
    const theirs = parse(hledger("balance", "--no-total", "-O", "csv"), { from: 2 });
    expect(Object.fromEntries(theirs.map(([account = "", sum]) => [decodeURIComponent(account), sum]))).toEqual(
      Object.fromEntries(
        ours.map((row) => [row.account, `${toDecimal(row.debit - row.credit, exponent)} ${currency}`]),
      ),
    );
    expect(hledger("register", "--end", "2025-01-01")).toBe("");
    expect(
      hledger("tags")
        .split("\n")
        .filter((tag) => tag && tag !== "type"),
    ).toEqual(["reverses", "segment", "source", "voided_by"]);
  },
);

test("the CSV holds no formula, imports into another book, and adds nothing to its own", async () => {
  const [book, other] = [await awkwardBook("KWD"), await awkwardBook("KWD", false)];
  const csv = Buffer.from(await exported(book, "csv"));
  expect(
    parse(csv)
      .flat()
      .filter((cell) => /^\s*[-=+@]/.test(cell)),
  ).toEqual([]);

  expect(await importFile(book, "entries", csv)).toMatchObject({ counts: [{ added: 0, existing: 11 }], unread: [] });
  expect(await importFile(other, "entries", csv)).toMatchObject({ counts: [{ added: 11 }] });
  // A spreadsheet keeps 15 digits of a number.
  const resaved = Buffer.from(
    String(csv).replace(/(?<=,)\d{16,}(?=\r?$)/gm, (digits) => Number(digits).toExponential(5)),
  );
  for (const target of [book, other]) {
    expect(await importFile(target, "entries", resaved)).toMatchObject({ counts: [{ added: 0, existing: 11 }] });
  }
  expect(await balancesOf(other)).toEqual(await balancesOf(book));
  expect(await other.entries.list({ search: "SUM" }).toArray()).toMatchObject([
    { memo: "=SUM(A1)" },
    { memo: "=SUM(A1)" },
  ]);
});

test("a CSV line guards text reversibly, and leaves numbers be", () => {
  expect(csvLine(["-1", { number: "-1.50" }, null, "a;=1", " @x", 'a,"b"'])).toBe(
    `'-1,-1.50,,"a;'=1",' @x,"a,""b"""\n`,
  );
  expect(() => csvLine([{ number: "=1" }])).toThrow("is not a number");
  const texts = ["'=1", "''+1", "'tis", "\t=1", "a\n-b", "＝1"];
  expect(parse(csvLine(texts))[0]?.map(unguarded)).toEqual(texts);
});

test.each([{}, { account: "bank" }, { from: "2025-04-02", to: "2025-04-03" }])(
  "oldest first is newest first reversed, page by page, with %o",
  async (filter) => {
    const book = await freshBook(db);
    await book.entries.postBatch([3, 1, 2, 2, 4, 2, 1].map((day, i) => fee(`k${i}`, 1n, { date: `2025-04-0${day}` })));
    const list = (order: "newest" | "oldest") => book.entries.list({ ...filter, order, limit: 2 }).toArray();
    const oldest = await list("oldest");
    expect(oldest).toHaveLength("from" in filter ? 4 : 7);
    expect(oldest).toEqual((await list("newest")).toReversed());
  },
);

test("a page reads about as many rows as it returns, however deep it lies", async () => {
  const book = await freshBook(db);
  const { results } = await book.entries.postBatch(
    Array.from({ length: 1000 }, (_, i) => fee(`k${i}`, 1n, { date: "2025-04-01" })),
  );
  await db.query("analyze ledger_private.entries, ledger_private.lines");
  const cursor = `2025-04-01/${results[500]?.entry.id}`;
  const rowsRead = `(select sum(seq_tup_read + idx_tup_fetch)::integer from pg_stat_xact_user_tables where relname in ('entries', 'lines'))`;
  await db.query(`create function public.rows_read_by(book text, filter jsonb) returns integer language plpgsql as $$
    declare before integer := ${rowsRead};
    begin perform ledger.list_entries(book, filter); return ${rowsRead} - before; end $$`);
  for (const filter of [{}, { account: "bank" }].flatMap((by) =>
    ["oldest", "newest"].map((order) => ({ ...by, order })),
  )) {
    const [read] = await db.query("select public.rows_read_by($1, $2) as rows", [
      book.id,
      JSON.stringify({ ...filter, cursor, limit: 5 }),
    ]);
    expect(read?.rows, JSON.stringify(filter)).toBeLessThan(100);
  }
});
