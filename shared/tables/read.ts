import { type Denomination, MoneyError } from "../money.ts";
import { amountReader, readBalance } from "./amounts.ts";
import { type Cell, FORMULA_ERROR, isBlank, SPREADSHEET_DIGITS, textOf } from "./cell.ts";
import { type Column, holdsMoney, type TableOptions } from "./columns.ts";
import { dateTimeReader, dayOf } from "./dates.ts";
import { CellError, type Problem, refuseCell } from "./error.ts";
import type { Table } from "./find.ts";

type Value<C extends Column> = ValueOfKind<C["kind"]>;
type ValueOfKind<Kind> = Kind extends "money" | "balance" ? bigint : string;

export interface TableRow<C extends Column = Column> {
  /** As a spreadsheet numbers it. */
  row: number;
  values: { [One in C as One["name"]]: One["required"] extends true ? Value<One> : Value<One> | undefined };
}

/** The typed rows of a table, and every problem in it. An importer adds its own before it refuses the file. */
export function readCells(
  table: Table,
  columns: readonly Column[],
  options: TableOptions,
): { rows: TableRow[]; problems: Problem[] } {
  const present = columns.flatMap((column) => {
    const place = table.places.get(column.name);
    return place ? [{ ...column, ...place, cells: table.rows.map(({ cells }) => cells[place.index] ?? "") }] : [];
  });
  const amounts = present.filter(holdsMoney).flatMap(({ cells }) => cells);
  const amountReaders = new Map<Denomination, (cell: Cell) => bigint>();

  function amountReaderOf(row: Cell[]) {
    const denomination = table.otherCurrencyOf?.(row) ?? options.denomination;
    const reader = amountReaders.get(denomination) ?? amountReader(amounts, denomination, options.decimal);
    amountReaders.set(denomination, reader);
    return reader;
  }

  function readerOf(kind: Column["kind"], cells: Cell[]): (cell: Cell, row: Cell[]) => string | bigint {
    if (kind === "money") return (cell, row) => amountReaderOf(row)(cell);
    if (kind === "balance") return (cell, row) => readBalance(cell, amountReaderOf(row));
    if (kind === "text") return readText;
    const readDateTime = dateTimeReader(cells, options);
    return kind === "date" ? (cell) => dayOf(readDateTime(cell), options.timeZone) : readDateTime;
  }

  const readers = present.map((column) => ({ ...column, read: readerOf(column.kind, column.cells) }));
  const problems = [...table.problems];
  const rows = table.rows.map(({ row, cells }) => {
    const values: TableRow["values"] = Object.create(null);
    for (const { name, kind, required, heading, index, read } of readers) {
      const cell = cells[index] ?? "";
      try {
        if (typeof cell === "string" && FORMULA_ERROR.test(cell)) {
          refuseCell(cell, "is a formula with no result. Mend it in the spreadsheet, and save again.");
        }
        if (kind === "text" ? cell !== "" : !isBlank(cell)) values[name] = read(cell, cells);
        else if (required) throw new CellError("The cell is empty, and needs a value.");
      } catch (error) {
        if (!(error instanceof CellError || error instanceof MoneyError)) throw error;
        problems.push({ row, column: heading, message: error.message });
      }
    }
    return { row, values };
  });
  return { rows, problems };
}

function readText(cell: Cell): string {
  const text = textOf(cell);
  if (typeof cell !== "string" && text.replace(/\D/g, "").length > SPREADSHEET_DIGITS) {
    refuseCell(text, "has more digits than a spreadsheet keeps. Type it in a cell formatted as text.");
  }
  return text;
}
