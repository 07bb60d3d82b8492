/** How a book counts and writes its money. A book has these fields, so pass the book. */
export interface Denomination {
  /** The ISO 4217 code. */
  currency: string;
  /** Decimal places of the minor unit: 2 for INR, 0 for JPY, 3 for KWD. */
  exponent: number;
  /** By default en-IN for INR and NPR, and en-US for the rest. */
  locale?: string;
}

export class MoneyError extends Error {
  override readonly name = "MoneyError";
}

export function localeOf({ currency, locale }: Denomination): string {
  return locale ?? (currency === "INR" || currency === "NPR" ? "en-IN" : "en-US");
}

export function checkExponent(exponent: number): void {
  if (!Number.isInteger(exponent) || exponent < 0 || exponent > 18) {
    throw new MoneyError(`The exponent is ${exponent}. Pass the book's, a whole number from 0 to 18.`);
  }
}
