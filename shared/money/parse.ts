import { checkExponent, type Denomination, MoneyError } from "./denomination.ts";
import { toDecimal } from "./format.ts";
import { type Notation, notationOf, plainText } from "./notation.ts";

type DecimalMark = "." | ",";

export interface ParseMoneyOptions {
  /** The decimal mark that the text uses. The other one may then only group digits. */
  decimal?: DecimalMark;
}

const MAX_LENGTH = 100;
const OTHER_MARK = { ".": ",", ",": "." } as const;

/** From the first digit to the last. A mark may lead only a bare number: "Rs.50" is fifty rupees. */
const NUMBER = /(?:(?<=^[-+(]?)[.,])?\d(?:.*\d)?/;

/** What may be left around the number, written #, once the currency's sign is gone. */
const POSITIVE_FRAME = /^\+?#(\/[-=])?$/;
const NEGATIVE_FRAME = /^(-#(\/[-=])?|#-|\(#(\/[-=])?\))$/;

/** Ungrouped, in thousands (125,000), or in lakhs and crores (1,25,000), with one separator throughout. */
const WHOLE_PART = /^(\d*|[1-9]\d{0,2}([.,' ])\d{3}(\2\d{3})*|[1-9]\d?([.,' ])(\d\d\4)+\d{3})$/;

/** Minor units from an amount as people type it or spreadsheets export it. It never rounds and never guesses. */
export function parseMoney(text: string, denomination: Denomination, options: ParseMoneyOptions = {}): bigint {
  const { currency, exponent } = denomination;
  checkExponent(exponent);
  checkArguments(text, options);
  const notation = notationOf(denomination);
  const example = toDecimal(1250n * 10n ** BigInt(exponent), exponent);

  const plain = plainText(text).trim();
  const number = NUMBER.exec(plain)?.[0] ?? refuse(text, `is not an amount. Write one such as ${example}.`);
  const sign =
    readSign(plain.replace(number, "#"), notation) ??
    refuse(text, `is not an amount in ${currency}. Write one such as ${example}, with no other currency or text.`);
  const decimal =
    options.decimal ??
    inferDecimalMark(number, exponent, notation) ??
    refuse(text, 'is ambiguous: its separator may group digits or start decimals. Set decimal to "." or ",".');

  const [whole = "", fraction = "", ...extra] = number.split(decimal);
  if (extra.length > 0 || !WHOLE_PART.test(whole) || !/^\d*$/.test(fraction)) {
    refuse(
      text,
      `is not a well-formed number. Write plain or evenly grouped digits, with "${decimal}" before decimals.`,
    );
  }
  if (/[1-9]/.test(fraction.slice(exponent))) {
    refuse(text, `has more decimal places than the ${exponent} of ${currency}. Round it first.`);
  }
  return sign * BigInt(whole.replace(/\D/g, "") + fraction.slice(0, exponent).padEnd(exponent, "0"));
}

function checkArguments(text: string, { decimal }: ParseMoneyOptions): void {
  if (typeof text !== "string") {
    throw new MoneyError(`The amount ${text} is of type ${typeof text}. Pass it as text, as in "19.99".`);
  }
  if (text.length > MAX_LENGTH) {
    refuse(`${text.slice(0, 20)}...`, `is too long for an amount. Keep to ${MAX_LENGTH} characters.`);
  }
  if (decimal !== undefined && decimal !== "." && decimal !== ",") {
    throw new MoneyError(`decimal is ${JSON.stringify(decimal)}. It must be "." or ",".`);
  }
}

/** 1 or -1 from what surrounds the number; undefined when anything there is foreign. */
function readSign(surroundings: string, { signs }: Notation): bigint | undefined {
  const currencySign = signs.find((sign) => surroundings.includes(sign)) ?? "";
  const frame = surroundings.replace(currencySign, "").replaceAll(" ", "");
  if (POSITIVE_FRAME.test(frame)) return 1n;
  return NEGATIVE_FRAME.test(frame) ? -1n : undefined;
}

/** Undefined when the number can be read two ways and the notation does not settle which. */
function inferDecimalMark(number: string, exponent: number, notation: Notation): DecimalMark | undefined {
  const mark = number.lastIndexOf(",") > number.lastIndexOf(".") ? "," : ".";
  const [before = "", after, ...more] = number.split(mark);

  if (after === undefined) return mark;
  if (more.length > 0) return OTHER_MARK[mark];
  // Something else does the grouping, or too few digits follow for a group.
  if (/\D/.test(before) || after.length <= Math.min(exponent, 2)) return mark;

  if (mark === notation.decimal) return mark;
  if (mark === notation.group) return OTHER_MARK[mark];
  // Programs export "239.6000", but a comma before so many digits may be a slip in grouping.
  const couldBeThousands = /^[1-9]\d{0,2}\.\d{3}$/.test(number);
  return mark === "." && !couldBeThousands ? mark : undefined;
}

function refuse(text: string, problem: string): never {
  throw new MoneyError(`${JSON.stringify(text)} ${problem}`);
}
