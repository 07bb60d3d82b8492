import { FREQUENCIES, listOf, type RuleOptions, WEEKDAYS } from "./options.ts";

/** Options often come from a form or a file, where the types promise nothing. */
export function checkOptions(options: RuleOptions): void {
  checkValues(options);
  checkCombinations(options);
}

interface Expectation {
  wording: string;
  accepts(value: unknown): boolean;
}

const oneOf = (choices: readonly unknown[]): Expectation => ({
  wording: `one of ${choices.map(shown).join(", ")}`,
  accepts: (value) => choices.includes(value),
});

const wholeNumber = (lowest: number, highest: number): Expectation => ({
  wording: `a whole number from ${lowest} to ${highest}${lowest < 0 ? " other than 0" : ""}`,
  accepts: (value) => Number.isInteger(value) && value !== 0 && lowest <= Number(value) && Number(value) <= highest,
});

const several = (item: Expectation): Expectation => ({
  wording: `a list of one or more, each ${item.wording}`,
  accepts: (value) => Array.isArray(value) && value.length > 0 && Array.from(value).every(item.accepts),
});

const either = (first: Expectation, second: Expectation, wording: string): Expectation => ({
  wording: `${first.wording}, or ${wording}`,
  accepts: (value) => first.accepts(value) || second.accepts(value),
});

const MONTH_DAY = either(wholeNumber(-31, 31), oneOf(["last"]), '"last"');
const ORDINAL = wholeNumber(-366, 366);

const EXPECTED: Record<keyof RuleOptions, Expectation> = {
  frequency: oneOf(FREQUENCIES),
  interval: wholeNumber(1, 999_999_999),
  day: MONTH_DAY,
  days: several(MONTH_DAY),
  weekday: oneOf(WEEKDAYS),
  weekdays: several(oneOf(WEEKDAYS)),
  nth: either(ORDINAL, several(ORDINAL), "a list of them"),
  months: several(wholeNumber(1, 12)),
  short_months: oneOf(["last_day", "skip"]),
  week_start: oneOf(WEEKDAYS),
  count: wholeNumber(1, 999_999_999),
  // Whether the calendar has that day is for the database to say.
  until: {
    wording: "a date written YYYY-MM-DD",
    accepts: (value) => typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value),
  },
};

function checkValues(options: RuleOptions): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`The rule's options are ${shown(options)}. Pass an object, such as { frequency: "monthly" }.`);
  }
  for (const [name, value] of Object.entries({ ...options, frequency: options.frequency })) {
    if (!Object.hasOwn(EXPECTED, name)) {
      throw new TypeError(`A rule has no option "${name}". Use ${Object.keys(EXPECTED).join(", ")}.`);
    }
    const expected = EXPECTED[name as keyof RuleOptions];
    const isLeftOut = value === undefined && name !== "frequency";
    if (!isLeftOut && !expected.accepts(value)) {
      throw new TypeError(`${name} is ${shown(value)}. It must be ${expected.wording}.`);
    }
  }
}

function checkCombinations(options: RuleOptions): void {
  const { frequency, months, nth } = options;
  const days = listOf(options.days ?? options.day);
  const weekdays = listOf(options.weekdays ?? options.weekday);
  const isByMonth = frequency === "monthly" || frequency === "yearly";

  refuseIf(options.day && options.days, "Give day or days, not both.");
  refuseIf(options.weekday && options.weekdays, "Give weekday or weekdays, not both.");
  refuseIf(options.count && options.until, "A rule ends by count or by until. Remove one.");
  refuseIf(days && weekdays, "Give days of the month or weekdays, not both.");
  refuseIf(days && !isByMonth, `A ${frequency} rule takes no day of the month. Make it monthly, or give weekdays.`);
  refuseIf(days && frequency === "yearly" && !months, "A yearly rule with a day needs months, such as months: [4].");
  refuseIf(nth && !isByMonth, `A ${frequency} rule takes no nth. Make it monthly or yearly.`);
  refuseIf(nth && !weekdays, 'nth counts weekdays. Add one, such as weekday: "friday".');
  refuseIf(
    weekdays && isByMonth && !nth,
    `A ${frequency} rule needs nth to say which weekday, such as nth: -1 for the last. For every one, make it weekly.`,
  );
  refuseIf(options.week_start && frequency !== "weekly", "week_start belongs to weekly rules. Remove it.");
  refuseIf(
    options.short_months && (weekdays || !isByMonth),
    "short_months belongs to monthly and yearly rules on a day of the month. Remove it.",
  );
  if (nth && weekdays) checkOrdinals(options, weekdays.length);
}

function checkOrdinals({ frequency, months, nth }: RuleOptions, weekdayCount: number): void {
  refuseIf(
    frequency === "yearly" && weekdayCount > 1 && months && months.length > 1,
    "nth would count these weekdays across all the months together. To count in each month, make the rule monthly.",
  );
  const [scope, most] = frequency === "yearly" && !months ? ["year", 53] : ["month", 5];
  const highest = Math.min(most * weekdayCount, scope === "year" ? 366 : 31);
  refuseIf(
    listOf(nth)?.some((ordinal) => Math.abs(ordinal) > highest),
    `nth is ${shown(nth)}, but no ${scope} has more than ${highest} such days. Use -1 for the last.`,
  );
}

function refuseIf(condition: unknown, message: string): void {
  if (condition) throw new TypeError(message);
}

function shown(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  return Array.isArray(value) ? `[${value.map(shown).join(", ")}]` : String(value);
}
