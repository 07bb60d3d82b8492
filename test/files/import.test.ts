import { expect, test } from "vitest";
import { type Book, type ImportKind, type ImportOptions, importFile } from "../../shared/index.ts";
import { balancesOf, freshBook } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";
import { like, problemsOf } from "../tables/refusal.ts";
import { workbook } from "../tables/workbook.ts";

const db = useDatabase();
const load = (book: Book, kind: ImportKind, rows: string[], options?: ImportOptions) =>
  importFile(book, kind, Buffer.from(rows.join("\n")), options);
const added = async (...args: Parameters<typeof load>) => (await load(...args)).counts.map(({ added }) => added);

const PER_ENTRY = "Date,Debit account,Credit account,Amount,Memo";
const PER_LINE = "Date,Voucher no,Account,Debit,Credit,Narration";
const RENT = "2025-04-01,rent,bank,100.50,April rent";
const FEE = "2025-04-02,bank,tuition,900,Fee";
const AT = { date: "2025-03-31" };

test("two identical rows are two entries, and a file saved again, reordered or grown doubles nothing", async () => {
  const book = await freshBook(db);
  expect(await added(book, "entries", [PER_ENTRY, RENT, RENT], { dry_run: true })).toEqual([2]);
  expect(await balancesOf(book)).toEqual({});
  expect(await added(book, "entries", [PER_ENTRY, RENT, RENT])).toEqual([2]);
  expect(await added(book, "entries", [PER_ENTRY, FEE, RENT, RENT, RENT])).toEqual([2]);

  const saved = workbook({
    Journal: [["Day book"], PER_ENTRY.split(","), [45748, "Rent", "Bank", 100.5, "April\u00a0rent"]],
  });
  expect((await importFile(book, "entries", saved)).counts).toEqual([{ what: "entries", added: 0, existing: 1 }]);
  expect(await balancesOf(book)).toEqual({ rent: 30_150n, tuition: 90_000n, bank: 59_850n });
});

test("the recipe of keys stays as books hold it", async () => {
  const book = await freshBook(db);
  await load(book, "entries", [PER_ENTRY, RENT]);
  expect((await book.entries.list().toArray())[0]?.key).toMatchInlineSnapshot(
    `"import:3200520e23c7a7c8b37b6072c2fff0d8:1"`,
  );
});

test("a voucher's rows may be sorted apart, its number may recur next year, and an edit to it is refused", async () => {
  const book = await freshBook(db);
  const rows = ["2025-04-01,007,rent,60,,Office", ",,utilities,40,,", ",,bank,,100,", "Total,,,100,100,"];
  expect(await added(book, "entries", [PER_LINE, ...rows])).toEqual([1]);
  const sorted = [
    "2025-04-01,7,bank,,100,",
    "2026-04-01,7,cash,5,,",
    "2026-04-01,7,bank,,5,",
    "2025-04-01,7,utilities,40,,",
    "2025-04-01,7,rent,60,,Office",
  ];
  expect(await added(book, "entries", [PER_LINE, ...sorted])).toEqual([1]);

  const edited = [PER_LINE, "2025-04-01,7,rent,1,,", ",,bank,,1,"];
  expect(await problemsOf(load(book, "entries", edited))).toEqual(like(/already has this, with other content/));
  expect(await added(book, "entries", edited, { series: "branch" })).toEqual([1]);
});

test("every bad row is reported, and nothing is written", async () => {
  const book = await freshBook(db);
  await book.periods.close("2025-03-31");
  await book.accounts.archive("cash");
  const rows = [
    ["2025-04-01,1,rent,5,,", ",,bank,,5,"],
    ["2025-04-01,2,nowhere,5,,", ",,bank,,5,"],
    ["2025-04-01,3,rent,5,,", ",,bank,,4,"],
    ["2025-03-01,4,rent,5,,", ",,bank,,5,"],
    ["2025-04-01,5,rent,five,,", ",,bank,,5,"],
    ["2025-04-01,6,rent,5,,", ",,cash,,5,"],
  ];
  const { problems } = await load(book, "entries", [PER_LINE, ...rows.flat()]).catch((error) => error);
  const expected = [
    [4, /"nowhere" is no account/],
    [6, /5.00 and credits are 4.00/],
    [8, /closed through/],
    [10, /five/],
    [13, /archived/],
  ] as const;
  expect(problems).toMatchObject(expected.map(([row, message]) => ({ row, message: expect.stringMatching(message) })));
  expect(await balancesOf(book)).toEqual({});
});

test("an interrupted import goes on where it stopped", async () => {
  const book = await freshBook(db);
  const rows = [PER_ENTRY, ...Array<string>(501).fill(RENT)];
  const progress = (stage: string) => () => {
    if (stage.startsWith("Importing")) throw new Error("Interrupted");
  };
  await expect(load(book, "entries", rows, { progress })).rejects.toThrow("Interrupted");
  expect(await added(book, "entries", rows)).toEqual([1]);
  expect((await balancesOf(book)).rent).toBe(501n * 10_050n);
});

test("accounts and then their opening balances come in once, each on its normal side", async () => {
  const book = await freshBook(db);
  const chart = ["Code,Type,Name", "0100,Fixed Assets,Bus", "loan,Liability,", "bank,asset,"];
  expect(await added(book, "accounts", chart)).toEqual([2]);
  expect(await problemsOf(load(book, "accounts", ["Code,Type", "100,asset", "x,thing", "loan,asset"]))).toEqual(
    like(/"0100" is/, /"thing" is not/, /other content/),
  );
  expect(await added(book, "balances", ["Account,Balance", "Bus,900", "loan,800", "bank,(100)"], AT)).toEqual([1]);
  const sides = ["Account,Dr,Cr", "bank,,100", "loan,,800", "100,900,", "Total,900,900"];
  expect(await added(book, "balances", sides, AT)).toEqual([0]);
  expect(await problemsOf(load(book, "balances", sides, { date: "2025-04-01" }))).toEqual(like(/other content/));
  expect(await balancesOf(book)).toEqual({ "0100": 90_000n, loan: 80_000n, bank: -10_000n });
});

test("payers bring their dues and advances once, and a closed date stops even new payers", async () => {
  const book = await freshBook(db);
  const header = "Code,Name,Mobile,Student,Dues";
  const rows = ["P1,One,+91 98000-00000,A,500", "P1,One,,B,250", "P2,Two,,,-100"];
  expect(await added(book, "payers", [header, ...rows], AT)).toEqual([2, 3]);
  expect(await added(book, "payers", [header, ...rows.toReversed()], AT)).toEqual([0, 0]);
  expect(await book.billing.payers.balance("P1")).toMatchObject({ due: 75_000n });
  expect(await book.billing.payers.balance("P2")).toMatchObject({ credit: 10_000n });

  await book.periods.close(AT.date);
  const bad = [header, "P1,One,,A,501", "P3,Three,,,5", "P4,Four,98000,,"];
  expect(await problemsOf(load(book, "payers", bad, AT))).toEqual(like(/other content/, /closed/, /country code/));
  expect(await problemsOf(load(book, "payers", ["Code,Name,Owes", "P5,Five,5"]))).toEqual(like(/may hold amounts/));
  expect(await book.billing.payers.list().toArray()).toHaveLength(2);
});

test("employees bring their year so far, and an amount under no component is refused", async () => {
  const book = await freshBook(db);
  await book.payroll.components.create({ code: "basic", kind: "earning", expense_account: "wages" });
  const rows = ["Emp code,Name,Pay group,Basic", "E1,One,2,1500.50", "E2,Two,,"];
  const bad = ["Emp code,Name,Basic", "E1,One,-5"];
  expect(await problemsOf(load(book, "employees", bad, AT))).toEqual(like(/may be negative/, /has a net of/));
  expect(await problemsOf(load(book, "employees", ["Emp code,Name,Bonus", "E1,One,5"], AT))).toEqual(
    like(/no pay component/),
  );
  expect(await added(book, "employees", rows, AT)).toEqual([2, 1]);
  expect(await added(book, "employees", rows, AT)).toEqual([0, 0]);
  expect(await book.payroll.yearToDate("E1", AT.date)).toMatchObject({ gross: 150_050n });
});
