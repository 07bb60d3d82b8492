import { type Denomination, MoneyError, parseMoney, toDecimal } from "../../../shared/index.ts";
import { notationOf } from "../../../shared/money/notation.ts";
import { FieldError } from "./faults.ts";
import type { Values } from "./interrupted.ts";

/** An amount above zero. Its field's label says which way it counts, so a sign would turn it round. */
export function typedAmount(values: Values, name: string, denomination: Denomination): bigint {
  let amount: bigint;
  try {
    amount = parseMoney(values[name] ?? "", denomination);
  } catch (error) {
    throw error instanceof MoneyError ? new FieldError(name, error.message) : error;
  }
  if (amount <= 0n) throw new FieldError(name, "Give an amount above zero, without a sign.");
  return amount;
}

/** A percentage, in basis points. */
export function typedRate(values: Values, name: string): number {
  const typed = (values[name] ?? "").replace("%", "").replace(",", ".").trim();
  const points = /^\d*\.?\d{1,2}$/.test(typed) ? Math.round(Number(typed) * 100) : 0;
  if (points < 1 || points > 10_000) throw new FieldError(name, "Give a percentage from 0.01 to 100, such as 1.5.");
  return points;
}

/** An amount as a field opens on it. It has the book's decimal mark, since in German "1.500" is read as thousands. */
export function typed(amount: bigint | undefined, denomination: Denomination): string {
  if (amount === undefined) return "";
  return toDecimal(amount, denomination.exponent).replace(".", notationOf(denomination).decimal ?? ".");
}
