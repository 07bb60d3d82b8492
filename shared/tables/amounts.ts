import { plainText } from "../money/notation.ts";
import { type Denomination, type ParseMoneyOptions, parseMoney } from "../money.ts";
import { type Cell, SPREADSHEET_DIGITS, textOf } from "./cell.ts";
import { refuseCell } from "./error.ts";

type Decimal = ParseMoneyOptions["decimal"];

const SCIENTIFIC = /^-?\d(?:[.,](\d+))?e([-+]?\d\d?)$/i;

/** Reads amounts with the given decimal mark, or else the one that the file's cells show. */
export function amountReader(cells: Cell[], denomination: Denomination, given: Decimal): (cell: Cell) => bigint {
  const decimal = given ?? evidentMark(cells);
  const likeThousands = new RegExp(`^[1-9]\\d{0,2}[${decimal}]\\d{3}$`);
  const isInferred = decimal !== undefined && given === undefined;

  return (cell) => {
    const text = textOf(cell);
    if (typeof cell !== "string") {
      const amount = parseMoney(text, denomination, { decimal: "." });
      if (String(amount).replace("-", "").length <= SPREADSHEET_DIGITS) return amount;
      refuseCell(text, "has more digits than a spreadsheet keeps. Type it in a cell formatted as text.");
    }
    const [, fraction = "", power] = SCIENTIFIC.exec(text) ?? [];
    if (power) {
      if (fraction.length - Number(power) < denomination.exponent) {
        refuseCell(text, "may have been rounded to fit its column. Format the column as numbers, and save again.");
      }
      return parseMoney(textOf({ number: text.replace(",", ".") }), denomination, { decimal: "." });
    }
    // One mistyped "12,50" must not turn every "18,000" into eighteen.
    if (isInferred && denomination.exponent < 3 && likeThousands.test(numberIn(text))) {
      refuseCell(text, `looks like thousands, but other amounts have "${decimal}" before decimals. Set decimal.`);
    }
    return parseMoney(text, denomination, decimal ? { decimal } : {});
  };
}

/** The mark of the first amount that reads only one way. Amounts that disagree are then refused as malformed. */
function evidentMark(cells: Cell[]): Decimal {
  for (const cell of cells) {
    if (typeof cell !== "string") continue;
    const number = numberIn(cell);
    if (/\.\d\d?$|,.*\.\d+$|,\d+,\d{3}$|^(0|\d{4,})\.\d+$/.test(number)) return ".";
    if (/,\d\d?$|\..*,\d+$|\.\d+\.\d{3}$|^0,\d+$/.test(number)) return ",";
  }
  return undefined;
}

function numberIn(text: string): string {
  return /\d(.*\d)?/.exec(plainText(text.slice(0, 100)))?.[0] ?? "";
}
