import {
  type Denomination,
  MoneyError,
  type NewPaycheck,
  type Paycheck,
  parseMoney,
} from "../../../../shared/index.ts";
import { typed } from "../../ui/amounts.ts";
import type { Values } from "../../ui/form.tsx";

/** A paycheck as it is being typed. */
export interface Row {
  employee: string;
  name: string;
  /** Its number in the spreadsheet, if it came from one. */
  row?: number;
  lines: { component: string; amount: string; note?: string }[];
}

// One value of the form holds them all, so that an interrupted save keeps them.
export const rowsIn = (values: Values): Row[] => JSON.parse(values.rows || "[]");
export const withRows = (rows: Row[]): Values => ({ rows: JSON.stringify(rows) });

export function typedLines(lines: NewPaycheck["lines"], denomination: Denomination): Row["lines"] {
  return lines.map((line) => ({ ...line, amount: typed(BigInt(line.amount), denomination) }));
}

export function linesOf({ components, notes }: Pick<Paycheck, "components" | "notes">): NewPaycheck["lines"] {
  const [amounts, noted] = [new Map(Object.entries(components)), new Map(Object.entries(notes))];
  return [...new Set([...amounts.keys(), ...noted.keys()])].map((component) => ({
    component,
    amount: amounts.get(component) ?? 0n,
    note: noted.get(component),
  }));
}

/** Zero if nothing is typed, and undefined if it is no amount. */
export function readAmount(text: string | undefined, denomination: Denomination): bigint | undefined {
  try {
    return text?.trim() ? parseMoney(text, denomination) : 0n;
  } catch (error) {
    if (error instanceof MoneyError) return undefined;
    throw error;
  }
}

/** The paychecks of the rows that have something in them. */
export function paychecksOf(rows: Row[], denomination: Denomination): NewPaycheck[] {
  const paychecks = rows.map(({ employee, name, lines }) => ({
    employee,
    lines: lines.flatMap(({ component, amount: text, note }) => {
      const amount = readAmount(text, denomination);
      if (amount === undefined) throw new Error(`“${text}”, typed for ${name}, is not an amount.`);
      return amount !== 0n || note?.trim() ? [{ component, amount, note: note?.trim() || undefined }] : [];
    }),
  }));
  const paid = paychecks.filter(({ lines }) => lines.length > 0);
  if (paid.length === 0) throw new Error("Nobody is paid yet. Choose a spreadsheet, or type some amounts.");
  return paid;
}
