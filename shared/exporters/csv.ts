// The "browser" field of package.json swaps in the build that carries its own Buffer.
import { stringify } from "csv-stringify/sync";

// A spreadsheet set to split at semicolons or tabs begins cells there too, which the library's own guard overlooks.
const CELL_START = /(?<=^|[;\t\r\n])/.source;
const FORMULA = /(?='*[ "\p{Cf}]*[-=+@－＝＋＠])/u.source;
const BEFORE_FORMULA = new RegExp(`${CELL_START}${FORMULA}|^(?='*[\\t\\r])`, "gu");
const GUARD = new RegExp(`${CELL_START}'${FORMULA}|^'(?='*[\\t\\r])`, "gu");

/** One CSV line with its line end. Text that a spreadsheet would run gets an apostrophe in front. */
export function csvLine(cells: (string | { number: string } | null)[]): string {
  return stringify([cells.map(cellText)], { quoted_match: /[;\t\r\n]/ });
}

/** The text that csvLine was given. */
export function unguarded(text: string): string {
  return text.replace(GUARD, "");
}

function cellText(cell: string | { number: string } | null): string {
  if (cell === null) return "";
  if (typeof cell === "string") return cell.replace(BEFORE_FORMULA, "'");
  if (!/^-?\d+(\.\d+)?$/.test(cell.number)) throw new TypeError(`${JSON.stringify(cell.number)} is not a number.`);
  return cell.number;
}
