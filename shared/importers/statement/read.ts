import { sumOf } from "../../money/arithmetic.ts";
import { quoted, refuseFile } from "../../tables/error.ts";
import type { Plan } from "../../tables/plan.ts";
import { readCamt } from "./camt.ts";
import { markedEncoding } from "./markup.ts";
import { readOfx } from "./ofx.ts";
import { readSheet, type SheetOptions } from "./sheet.ts";
import type { BankStatement } from "./statement.ts";

export interface StatementOptions extends SheetOptions {
  /** The bank's number of the account to read, or its last digits, where an OFX or CAMT file holds several. */
  accountNumber?: string;
}

export interface ReadStatement {
  statement: BankStatement;
  plan: Plan;
  /** The headings of columns that were not read. */
  unread: string[];
}

const HEAD_BYTES = 4096;
const FIRST_LINES = 5;

/** Reads a CSV, XLSX, OFX or CAMT.053 file, told apart by its content. It writes nothing. */
export async function readStatement(file: Uint8Array | ArrayBuffer, options: StatementOptions): Promise<ReadStatement> {
  const bytes = ArrayBuffer.isView(file) ? file : new Uint8Array(file);
  const head = new TextDecoder(markedEncoding(bytes)).decode(bytes.subarray(0, HEAD_BYTES)).trimStart();
  if (head.startsWith("%PDF")) refuseFile("The file is a PDF. Download the statement as CSV, XLSX, OFX or CAMT.053.");
  const isOfx = /^OFXHEADER|^(<.*)?<\??OFX/is.test(head);
  if (!isOfx && /^(<.*)?<(html|table|workbook)\b/is.test(head)) {
    refuseFile(
      'The file is a web page, whatever its name. Open it in a spreadsheet, and save it as .xlsx or "CSV UTF-8".',
    );
  }
  if (!isOfx && !/^<[?!]|^<(\w+:)?Document\b/.test(head)) return readSheet(file, options);

  const { denomination, accountNumber, calendar } = options;
  if (calendar === "bikram-sambat")
    refuseFile("The dates of an OFX or CAMT file are Gregorian, so do not set calendar.");
  const statement = chooseAccount((isOfx ? readOfx : readCamt)(bytes, denomination), accountNumber);
  const { currency = denomination.currency } = statement;
  if (currency !== denomination.currency) {
    refuseFile(`The statement is in ${currency}, but the account is in ${denomination.currency}.`);
  }
  return { statement, plan: planOfLines(statement), unread: [] };
}

function chooseAccount(statements: BankStatement[], number = ""): BankStatement {
  const exact = statements.filter(({ account_number }) => account_number === number);
  const fitting = statements.filter(({ account_number = "" }) => account_number.endsWith(number));
  const [chosen, another] = exact.length > 0 ? exact : fitting;
  if (chosen && !another) return chosen;
  const numbers = quoted(statements.map(({ account_number = "" }) => account_number));
  refuseFile(`The file has the statements of ${numbers}. Set accountNumber to the one to import.`);
}

/** These formats have no columns, so the plan numbers the lines. */
function planOfLines({ lines }: BankStatement): Plan {
  return {
    header_row: 0,
    columns: [],
    rows: lines.length,
    left_out: [],
    totals: [{ field: "Amount", amount: sumOf(lines) }],
    first_rows: lines.slice(0, FIRST_LINES).map(({ date, description = "", amount }, index) => ({
      row: index + 1,
      values: { Date: date, Description: description, Amount: amount },
    })),
  };
}
