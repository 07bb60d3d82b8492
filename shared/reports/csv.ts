import { csvLine } from "../exporters/csv.ts";
import { type Denomination, toDecimal } from "../money.ts";
import type { ReportTable } from "./tables.ts";

/** A report for a spreadsheet, with amounts as plain decimals. */
export function reportCsv({ columns, rows }: ReportTable, { exponent }: Denomination): string {
  const lines = rows.map(({ cells }) =>
    cells.map((cell) => (typeof cell === "bigint" ? { number: toDecimal(cell, exponent) } : cell)),
  );
  return [columns.map(({ heading }) => heading), ...lines].map((cells) => csvLine(cells)).join("");
}
