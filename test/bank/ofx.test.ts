import { expect, test } from "vitest";
import { readOfx } from "../../shared/importers/statement/ofx.ts";
import { readStatement } from "../../shared/importers/statement/read.ts";

const USD = { currency: "USD", exponent: 2 };
const HEADER = "OFXHEADER:100\r\nDATA:OFXSGML\r\nVERSION:102\r\nENCODING:USASCII\r\nCHARSET:1252\r\n\r\n";

const line = (day: string, amount: string, rest = "") => `<STMTTRN><DTPOSTED>${day}<TRNAMT>${amount}${rest}</STMTTRN>`;
const statement = (lines: string, { asOf = "20260131", balance = "90.00", account = "1", currency = "USD" } = {}) =>
  `<STMTTRNRS><STMTRS><CURDEF>${currency}<BANKACCTFROM><ACCTID>${account}</BANKACCTFROM>
   <BANKTRANLIST><DTSTART>20260101<DTEND>20260131\n${lines}</BANKTRANLIST>
   <LEDGERBAL><BALAMT>${balance}<DTASOF>${asOf}</LEDGERBAL></STMTRS></STMTTRNRS>`;
const file = (...statements: string[]) => `${HEADER}<OFX><BANKMSGSRSV1>${statements.join("")}</BANKMSGSRSV1></OFX>`;
const read = (text: string) => readOfx(Buffer.from(text), USD);
const linesOf = (...lines: string[]) => read(file(statement(lines.join(""))))[0]?.lines ?? [];
const CHEQUE = line("20260105", "-10.00", "<FITID>a<CHECKNUM>319<NAME>AT&T &amp; Co <3<MEMO>");

test("SGML is read with its unclosed, empty and unescaped values", () => {
  const cheque = { date: "2026-01-05", amount: -1000n, description: "AT&T & Co <3", reference: "319", bank_id: "a" };
  const period = { from: "2026-01-01", to: "2026-01-31" };
  expect(read(file(statement(CHEQUE)))).toEqual([
    { currency: "USD", account_number: "1", ...period, closing_balance: 9000n, lines: [cheque] },
  ]);
});

test("a card's XML gives a purchase and what is owed as negative, and leaves out a hold", () => {
  const purchase = `<DTPOSTED>20260102</DTPOSTED><TRNAMT>-5.5</TRNAMT><NAME><![CDATA[A < B]]></NAME><MEMO/>`;
  const text = `<?xml version="1.0"?><?OFX OFXHEADER="200"?><OFX><CREDITCARDMSGSRSV1><CCSTMTTRNRS><CCSTMTRS>
    <BANKTRANLIST><STMTTRN>${purchase}</STMTTRN><STMTTRN><TRNTYPE>HOLD</TRNTYPE>${purchase}</STMTTRN></BANKTRANLIST>
    <LEDGERBAL><BALAMT>-5.50</BALAMT><DTASOF>20260102</DTASOF></LEDGERBAL>
    </CCSTMTRS></CCSTMTTRNRS></CREDITCARDMSGSRSV1></OFX>`;
  expect(read(text)).toMatchObject([{ closing_balance: -550n, lines: [{ amount: -550n, description: "A < B" }] }]);
});

test.each([
  ["-12,50", -1250n],
  ["+000012.5000", 1250n],
  ["-.05", -5n],
  ["1,234.56", 123_456n],
  ["90071992547409.93", 9_007_199_254_740_993n],
])("the amount %s is exact", (text, amount) => {
  expect(linesOf(line("20260105", text))).toMatchObject([{ amount }]);
});

test("the day is the one that the bank wrote, whatever its time zone", () => {
  const lines = linesOf(line("20260105003000[+5.30:IST]", "1"), line("20260105233000.000[-8:PST]", "2"));
  expect(lines.map(({ date }) => date)).toEqual(["2026-01-05", "2026-01-05"]);
});

test("a newest-first file is turned round, also within a day", () => {
  const lines = linesOf(line("20260106", "3"), line("20260105", "2"), line("20260105", "1"));
  expect(lines.map(({ amount }) => amount)).toEqual([100n, 200n, 300n]);
});

test("lines that share an id are all kept, without it", () => {
  const lines = linesOf(CHEQUE, CHEQUE, line("20260106", "1", "<FITID>b"));
  expect(lines.map(({ bank_id }) => bank_id)).toEqual([undefined, undefined, "b"]);
});

test("a ledger balance closes the statement only when no line can be missing", () => {
  const closing = (asOf: string) => read(file(statement(CHEQUE, { asOf })))[0]?.closing_balance;
  expect(["20260104", "20260120", "20260201", "20260202"].map(closing)).toEqual([undefined, 9000n, 9000n, undefined]);
});

test("each account has a statement, in its own currency's minor units", () => {
  const yen = statement(line("20260105", "-500"), { account: "2", currency: "JPY" });
  expect(read(file(statement(CHEQUE), yen)).map(({ lines }) => lines[0]?.amount)).toEqual([-1000n, -500n]);
});

const named = (name: string) => file(statement(line("20260105", "1", `<NAME>${name}`)));

test.each([
  ["windows-1252", Buffer.from(named("Caf\xe9 \x80"), "latin1"), "Café €"],
  ["windows-1251", Buffer.from(named("\xc4\xe0").replace("1252", "1251"), "latin1"), "Да"],
  ["UTF-8 under another header", Buffer.from(named("Café €")), "Café €"],
  ["UTF-16", Buffer.from(`\ufeff${named("Café €")}`, "utf16le"), "Café €"],
])("%s is decoded", async (_name, bytes, description) => {
  expect((await readStatement(bytes, { denomination: USD })).statement.lines).toMatchObject([{ description }]);
});

test.each([
  ["is not OFX", "Date,Amount"],
  ["cut short", file(statement(CHEQUE)).split("</BANKTRANLIST>")[0] ?? ""],
  ["<STMTTRN> is never closed", file(statement(CHEQUE.replace("</STMTTRN>", "") + CHEQUE))],
  ['In transaction 2: "20260230" is not a date', file(statement(CHEQUE + line("20260230", "1")))],
  ["<TRNAMT> is missing", file(statement(line("20260105", "")))],
  ["more decimal places", file(statement(line("20260105", "1.005")))],
  ["ambiguous", file(statement(line("20260105", "1,200")))],
  ["no minus sign", file(statement(line("20260105", "1", "<TRNTYPE>DEBIT")))],
  ["It is in EUR", file(statement(line("20260105", "1", "<CURRENCY><CURRATE>1.1<CURSYM>EUR</CURRENCY>")))],
  ["corrects a transaction", file(statement(line("20260105", "1", "<CORRECTFITID>a<CORRECTACTION>DELETE")))],
  ["error reply (2000)", file("<STMTTRNRS><STATUS><CODE>2000<SEVERITY>ERROR</STATUS></STMTTRNRS>")],
  ["investment statement", "<OFX><INVSTMTMSGSRSV1></INVSTMTMSGSRSV1></OFX>"],
  ["nests more than", `<OFX>${"<A>".repeat(300)}`],
])("a file is refused with: %s", (cause, text) => {
  expect(() => read(text)).toThrow(cause);
});

test("a file past the size limit is refused", () => {
  expect(() => readOfx(new Uint8Array(50_000_001), USD)).toThrow("larger than 50 MB");
});
