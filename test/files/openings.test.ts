import { expect, test } from "vitest";
import { type Book, type ImportKind, type ImportOptions, importFile } from "../../shared/index.ts";
import { balancesOf, freshBook } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";
import { like, problemsOf } from "../tables/refusal.ts";

const db = useDatabase();
const load = (book: Book, kind: ImportKind, rows: string[], options?: ImportOptions) =>
  importFile(book, kind, Buffer.from(rows.join("\n")), { date: "2025-03-31", ...options });
const added = async (...args: Parameters<typeof load>) => (await load(...args)).counts.map(({ added }) => added);
const owed = async (book: Book, codeOrName: string) => {
  const payers = await book.billing.payers.list().toArray();
  const { code } = payers.find(({ code, name }) => [code, name].includes(codeOrName));
  const { due, credit } = await book.billing.payers.balance(code);
  return due - credit;
};

test.each([
  ["Code,Name,Balance,Dr/Cr", "F1,One,1200,Dr", "F2,Two,500,Cr", 120_000n, -50_000n],
  ["Code,Name,Closing balance", "F1,One,1200 Dr", "F2,Two,500.00 Cr", 120_000n, -50_000n],
  ["Code,Name,Debit,Credit", "F1,One,1200,", "F2,Two,,500", 120_000n, -50_000n],
  ["ID,Name,Amount,Paid,Pending", "F1,One,5000,5000,0", "F2,Two,5000,2000,3000", 0n, 300_000n],
  ["ID,Name,Amount,Paid", "F1,One,5000,5100", "F2,Two,5000,2000", -10_000n, 300_000n],
  ["Customer,Email,Open balance", "F1,,12", "F2,,-5", 1200n, -500n],
])("a party list headed %s gives what each payer owes", async (header, one, two, first, second) => {
  const book = await freshBook(db);
  await load(book, "payers", [header, one, two]);
  expect([await owed(book, "F1"), await owed(book, "F2")]).toEqual([first, second]);
  expect(await added(book, "payers", [header, two, one])).toEqual([0, 0]);
});

test.each([
  [["Code,Name,Balance,Dr/Cr", "F1,One,5,"], /not Dr or Cr/],
  [["Code,Name,Balance,Dr/Cr", "F1,One,5 Cr,Dr"], /side once/],
  [["ID,Name,Amount,Paid,Pending", "F1,One,50,20,40"], /do not come to/],
  [["Name,Dues", "Ram,5", "Ram,6"], /same name/],
])("a party list that leaves the dues open is refused: %j", async (rows, message) => {
  expect(await problemsOf(load(await freshBook(db), "payers", rows))).toEqual(like(message));
});

test("a roll number is the code, and phones take the file's country code", async () => {
  const book = await freshBook(db);
  const rows = [
    "Roll no,Name,Class,Mobile,Total balance",
    "101,One,4,9100000001,2000",
    "102,Two,4,09800000002,",
    "103,Three,4,919800000003,",
    "104,Four,4,+977 9800000004,",
  ];
  expect(await problemsOf(load(book, "payers", rows))).toEqual(like(/Set phoneCountry/));
  await load(book, "payers", rows, { phoneCountry: "+91" });
  const phones = (await book.billing.payers.list().toArray()).map(({ phone }) => phone);
  expect(phones.sort()).toEqual(["+919100000001", "+919800000002", "+919800000003", "+9779800000004"]);
  expect(await owed(book, "101")).toBe(200_000n);
});

test("dues that were imported otherwise are not posted on top, and come in once the invoice is void", async () => {
  const book = await freshBook(db);
  await load(book, "payers", ["Code,Name,Balance", "F1,One,1200", "F2,Two,500", "F3,Three,70"]);
  const rows = ["Code,Name,Balance,Dr/Cr", "F1,One,1200,Dr", "F2,Two,500,Cr", "F3,Three,0,"];
  expect(await problemsOf(load(book, "payers", rows))).toEqual(
    like(/advance of 500.00.*void the invoice/, /dues of 0.00.*void the invoice/),
  );
  for (const { id, payer } of await book.billing.invoices.list().toArray()) {
    if (payer !== "F1") await book.billing.invoices.void(id, "Misread");
  }
  expect(await added(book, "payers", rows)).toEqual([0, 1]);
  expect(await added(book, "payers", rows)).toEqual([0, 0]);
  expect([await owed(book, "F2"), await owed(book, "F3")]).toEqual([-50_000n, 0n]);
});

test("payers and their dues go in by batches", async () => {
  const book = await freshBook(db);
  const rows = Array.from({ length: 260 }, (_, n) => `P${n},Payer,1`);
  const steps: Record<string, number[]> = {};
  const progress = (stage: string) => (done: number) => {
    steps[stage] = [...(steps[stage] ?? []), done];
  };
  expect(await added(book, "payers", ["Code,Name,Dues", ...rows], { progress })).toEqual([260, 260]);
  expect(Object.values(steps).map(({ length }) => length)).toEqual([2, 2, 2, 2]);
}, 60_000);

test("a chart may have another tool's types, accounts without codes, and codes saved as numbers", async () => {
  const book = await freshBook(db);
  const rows = [
    "*Code,*Name,*Type,*Tax Code,Balance",
    "1001.0,Debtors,Accounts Receivable,No VAT,5",
    "220,GST due,Duties & Taxes,,",
    "510,Books,Cost Of Goods Sold,,",
    ",Current account,Bank,,",
    ",Cash,Cash,,",
  ];
  expect(await added(book, "accounts", rows)).toEqual([4]);
  const types = Object.fromEntries((await book.accounts.list().toArray()).map(({ code, type }) => [code, type]));
  expect(types).toMatchObject({ 1001: "asset", 220: "liability", 510: "expense", Current_account: "asset" });

  await book.accounts.create({ code: "7.0", type: "asset" });
  expect(await added(book, "accounts", ["Code,Type", "7.0,asset"])).toEqual([0]);
});

test.each([
  ["Account,Debit,Credit,YTD Debit,YTD Credit", "bank,5,,95,", "opening_equity,,5,,95"],
  ["Account,Opening balance,Debit,Credit,Closing balance", "bank,90 Dr,5,,95 Dr", "opening_equity,90 Cr,,5,95 Cr"],
  ["Account,Debit - Year to date,Credit - Year to date,31 Mar 2024", "bank,95,,7", "opening_equity,,95,-7"],
  ["Account code,Account,Debit,Credit", ",Bank,95,", "opening_equity,Capital,,95"],
  ["Account code,Total debit,Total credit", "bank,100,5", "opening_equity,0,95"],
  ["Account,Balance,Dr/Cr", "bank,95,Dr", "opening_equity,95,Cr"],
  ["Account,Opening balance", "bank,95", "opening_equity,95"],
  ["account,balance", "bank,95", "opening_equity,-95"],
  ["Label,YTD_Debit,YTD_Credit", "Bank (bank),95,", "opening_equity Opening balances,,95"],
  ['"account","balance"', '"bank","INR 95.00"', '"opening_equity","INR -95.00"', '"total","0"'],
  ["Particulars,Closing Balance,", ",Debit,Credit", "Bank,95,", "Opening balances,,95", "Grand Total,95,95"],
  [
    "Particulars,Opening,Transactions,,Closing",
    ",Balance,Debit,Credit,Balance",
    "Bank,90.00 Dr,5,,95.00 Dr",
    "Opening balances,90.00 Cr,,5,95.00 Cr",
  ],
  [
    "Particulars,School,",
    ",1-Apr-24 to 31-Mar-25,",
    ",Closing Balance,",
    ",Debit,Credit",
    "Bank,95,",
    "Opening balances,,95",
  ],
  [",Debit,Credit", "bank,95,", "opening_equity,,95"],
])("a trial balance headed %s opens at its closing figures", async (...rows) => {
  const book = await freshBook(db);
  await load(book, "balances", rows);
  expect(await balancesOf(book)).toEqual({ bank: 9500n, opening_equity: 9500n });
});

test("other opening balances come in after a void, but not after an amendment", async () => {
  const book = await freshBook(db);
  const opening = (amount: number) => ["Account,Balance", `bank,${amount}`, `opening_equity,${amount}`];
  const standing = async () => (await book.entries.list().toArray())[0];
  await load(book, "balances", opening(5));
  await book.entries.void((await standing()).id, "Wrong columns");
  expect(await added(book, "balances", opening(5))).toEqual([0]);
  expect(await added(book, "balances", opening(95))).toEqual([1]);
  expect(await added(book, "balances", opening(95))).toEqual([0]);

  const { id, lines, date } = await standing();
  await book.entries.amend(id, { key: "mended", date, lines, memo: "Audited" }, "Audit");
  expect(await problemsOf(load(book, "balances", opening(96)))).toEqual(like(/other content/));
  expect(await balancesOf(book)).toEqual({ bank: 9500n, opening_equity: 9500n });
});

test.each(["Total outstanding", "Class 4 Total", "Total (2 students)", "Total:-", "G. Total"])(
  "a row labelled %s is checked, and is no payer",
  async (label) => {
    const book = await freshBook(db);
    const rows = ["Name,Dues", "Asha,100", "Total Solutions,200"];
    await expect(load(book, "payers", [...rows, `${label},900`])).rejects.toThrow("come to 300.00");
    await load(book, "payers", [...rows, `${label},300`]);
    expect((await balancesOf(book)).receivable).toBe(30_000n);
  },
);

test.each(["Raj", "राम शर्मा"])("%s is a payer, though a remark says Total dues", async (name) => {
  const book = await freshBook(db);
  await load(book, "payers", ["Name,Dues,Remarks", "Asha,100,", `${name},100,Total dues`, ",200,Total dues"]);
  expect([await owed(book, "Asha"), await owed(book, name)]).toEqual([10_000n, 10_000n]);
});

test("a trial balance may total each of its sections", async () => {
  const book = await freshBook(db);
  const sections = ["bank,500,", "Total Current Assets,500,", "tuition,,500", "Total Income,,500"];
  await load(book, "balances", ["Account,Debit,Credit", ...sections, "Total,500,500"]);
  expect(await balancesOf(book)).toEqual({ bank: 50_000n, tuition: 50_000n });
});

test.each([
  "Name,Opening balance,Debit,Credit,Closing balance",
  "Particulars,Opening,Transactions,,Closing\n,Balance,Debit,Credit,Balance",
])("a summary headed %j gives its closing balances", async (header) => {
  const book = await freshBook(db);
  const rows = ["Asha,100 Dr,900,300,700 Dr", "Bina,200 Dr,,250,50 Cr", "Grand Total,300 Dr,900,550,650 Dr"];
  await load(book, "payers", [header, ...rows]);
  expect([await owed(book, "Asha"), await owed(book, "Bina")]).toEqual([70_000n, -5000n]);
});

test.each([
  ["Name,Balance,Remarks", "Asha,200,Advance", "reads as dues"],
  ["Name,Amount,Remarks", "Asha,200,Paid", "reads as dues"],
  ["Name,Balance,Advance", "Asha,200 Cr,200", "Give it once"],
  ["Name,Dues,Advance", "Asha,0,-200", "Give it once"],
])("under %s, the row %s is not guessed at", async (header, row, message) => {
  await expect(load(await freshBook(db), "payers", [header, row])).rejects.toThrow(message);
});

test("a title that gives a scale or another currency refuses the file", async () => {
  const book = await freshBook(db);
  const under = (title: string) => load(book, "balances", [title, "Account,Debit,Credit", "bank,5,", "tuition,,5"]);
  for (const title of ["(Rs. in lakhs)", "Currency:,USD", "All amounts are in EUR"]) {
    await expect(under(title)).rejects.toThrow("in full and in INR");
  }
  await under("Currency: INR");
  expect(await balancesOf(book)).toEqual({ bank: 500n, tuition: 500n });
});

test("a trial balance whose code and name are two accounts is refused", async () => {
  const rows = ["Account code,Account,Debit,Credit", "bank,rent,100,", "tuition,,,100"];
  expect(await problemsOf(load(await freshBook(db), "balances", rows))).toEqual(like(/^2\|.*bank, rent/));
});
