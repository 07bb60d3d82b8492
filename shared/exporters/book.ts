import type { Book } from "../sdk/ledger.ts";
import { hledgerFormat } from "./hledger.ts";
import { journalCsvFormat } from "./journal-csv.ts";

export const FORMATS = { csv: journalCsvFormat, hledger: hledgerFormat };
export type ExportFormat = keyof typeof FORMATS;

/** A book's text, oldest entry first and voided pairs included. A page is fetched only once the last is consumed. */
export async function* exportBook(book: Book, format: ExportFormat): AsyncGenerator<string> {
  const details = await book.get();
  const accounts = await book.accounts.list({ include_archived: true, limit: 1000 }).toArray();
  const { head, entryText } = FORMATS[format](details, accounts);
  yield head;
  for await (const entry of book.entries.list({ order: "oldest", include_voided: true, limit: 500 })) {
    yield entryText(entry);
  }
}
