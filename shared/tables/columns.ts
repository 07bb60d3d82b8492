import { notationOf } from "../money/notation.ts";
import type { Denomination, ParseMoneyOptions } from "../money.ts";
import type { Calendar } from "../sdk/types.generated.ts";
import type { DateOptions } from "./dates.ts";
import { TableError } from "./error.ts";

export interface Column {
  name: string;
  aliases?: readonly string[];
  /** Vaguer headings, which count only when the file has neither the name nor an alias. */
  otherwise?: readonly string[];
  /** The heading must be there, with a value in every row. */
  required?: boolean;
  /** The columns that may stand in the header in place of a required one. */
  unless?: readonly string[];
  /**
   * An "unread" column is known and rightly left alone, as a running balance is. A file may have many.
   * A "balance" is money that may be marked Dr, which is positive, or Cr, which is negative.
   */
  kind: "unread" | "text" | "money" | "balance" | "date" | "datetime";
}

export function holdsMoney({ kind }: Pick<Column, "kind">): boolean {
  return kind === "money" || kind === "balance";
}

export interface TableOptions extends ParseMoneyOptions, DateOptions {
  denomination: Denomination;
  /** The zone whose day is read from a date that has a time with an offset or Z. */
  timeZone?: string;
  /** The sheet to read, where several have the header or it is hidden. */
  sheet?: string;
  /** The headings or letters of columns to leave unread. */
  ignore?: readonly string[];
  /** The heading or letter of a field's column, by the field's name. */
  map?: Record<string, string>;
  /** Is shown the file's sheets and columns, also when it is then refused. The last call counts. */
  onOutline?(outline: Outline): void;
}

/** What a person needs in order to choose `sheet`, `map` and `ignore`. */
export interface Outline {
  /** A CSV file has none. */
  sheets: string[];
  /** What a column may be read as. */
  fields: string[];
  /** Under the likeliest header. `field` is what its heading is taken for, and `example` its first value. */
  columns: { letter: string; heading: string; example: string; field: string | null }[];
}

/** What is left of a name without its letter case, spacing and punctuation. */
export function nameKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}\p{Pd}_.:'’*/()[\]]/gu, "");
}

const mark = (words: string) => new RegExp(`^(${words})|(in)?(${words})$`);
const GREGORIAN = mark("ad|english|eng|gregorian|[ईइ]सं|अंग्रेजी");
const BIKRAM_SAMBAT = mark("bs|nepali|nep|bikramsambat|[वब]िसं|नेपाली");
const MITI = /miti|मिति|मिती/;

/** A heading's key less the calendar that it names: "Due date (BS)" and "Due miti" are both "Due date". */
export function splitCalendar(key: string): { key: string; calendar?: Calendar } {
  const english = key.replace(MITI, "date");
  if (BIKRAM_SAMBAT.test(key)) return { key: english.replace(BIKRAM_SAMBAT, ""), calendar: "bikram-sambat" };
  if (GREGORIAN.test(key)) return { key: english.replace(GREGORIAN, ""), calendar: "gregorian" };
  return english === key ? { key } : { key: english, calendar: "bikram-sambat" };
}

export const CURRENCIES = new Set(Intl.supportedValuesOf("currency"));

function splitUnit(heading: string): { name?: string; unit?: string } {
  const bracketed = /^(?<name>.*)[([] ?(?:in )?(?<unit>.{1,5}?) ?[)\]]$/s.exec(heading);
  return (bracketed ?? /^(?<name>.+?) (?:in )?(?<unit>[A-Z]{3})$/s.exec(heading))?.groups ?? {};
}

/** A heading's key, less the book's own currency: "Basic (INR)" and "Basic in INR" are "Basic". */
export function headingKey(heading: string, denomination: Denomination): string {
  const { name = "", unit } = splitUnit(heading);
  return nameKey(unit && notationOf(denomination).signs.includes(unit) ? name : heading);
}

/** Refuses the first heading that gives its amounts in another currency than the book's, as "Debit (USD)" may. */
export function refuseForeign(headings: string[], row: number, denomination: Denomination): void {
  for (const heading of headings) {
    const { unit = "" } = splitUnit(heading);
    if (!(CURRENCIES.has(unit) || /^\p{Sc}$/u.test(unit)) || notationOf(denomination).signs.includes(unit)) continue;
    const message = `It is in ${unit}, but the book is in ${denomination.currency}.`;
    throw new TableError([{ row, column: heading, message }]);
  }
}

export function columnLetter(index: number): string {
  return (index < 26 ? "" : columnLetter(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}
