import { buildRule, type RuleOptions, type Shift } from "../../../../shared/index.ts";
import { monthName, ordinal } from "../../../../shared/rules/english.ts";
import { FREQUENCIES, WEEKDAYS } from "../../../../shared/rules/options.ts";
import { type Choices, Field } from "../../ui/fields.tsx";
import { useForm, type Values } from "../../ui/form.tsx";
import { words } from "../../ui/text.tsx";

export const SHIFTS: Record<Shift, string> = {
  none: "Post on the day",
  previous: "Previous working day",
  next: "Next working day",
};

const UNITS = { daily: "Days", weekly: "Weeks", monthly: "Months", yearly: "Years" };
const WEEKS = { "1": "First", "2": "Second", "3": "Third", "4": "Fourth", "-1": "Last" };
const named = (names: readonly string[]): Choices => names.map((name) => [name, words(name)]);
const numbered = (length: number, name: (number: number) => string): Choices =>
  Array.from({ length }, (_, place) => [String(place + 1), name(place + 1)]);

const DAYS: Choices = [
  ["last", "The last day"],
  ["weekday", "A weekday, such as the first Monday"],
  ...numbered(31, (day) => `The ${ordinal(day)}`),
];

/** A monthly rule, with every other choice also set to suit the day. */
export function ruleValues(day: string): Values {
  const date = new Date(day);
  return {
    frequency: "monthly",
    interval: "1",
    day: String(date.getUTCDate()),
    month: String(date.getUTCMonth() + 1),
    weekday: WEEKDAYS.at(date.getUTCDay() - 1) ?? "",
    nth: "1",
    ends: "never",
    shift: "none",
  };
}

export const typedShift = ({ shift }: Values) => shift as Shift;

/** RRULE text. Nothing, when a change keeps the rule. */
export function typedRule(values: Values): string | undefined {
  if (values.frequency === "custom") return values.rrule?.trim() ?? "";
  const frequency = FREQUENCIES.find((name) => name === values.frequency);
  if (!frequency) return undefined;

  const weekday = WEEKDAYS.find((name) => name === values.weekday);
  const inMonth: Partial<RuleOptions> =
    values.day === "weekday"
      ? { weekday, nth: Number(values.nth) }
      : { day: values.day === "last" ? "last" : Number(values.day) };
  const days = {
    daily: {},
    weekly: { weekday },
    monthly: inMonth,
    yearly: { ...inMonth, months: [Number(values.month)] },
  };
  if (values.ends === "until" && !values.until) throw new Error("Choose the last day.");
  return buildRule({
    frequency,
    interval: wholeNumber(values.interval, `${UNITS[frequency]} apart`),
    ...days[frequency],
    count: values.ends === "count" ? wholeNumber(values.count, "Times") : undefined,
    until: values.ends === "until" ? values.until : undefined,
  });
}

export function wholeNumber(typed: string | undefined, label: string, least = 1): number {
  if (/^\d+$/.test(typed ?? "") && Number(typed) >= least) return Number(typed);
  throw new Error(`"${label}" needs a whole number, ${least} or more.`);
}

export function RuleFields({ mayKeep }: { mayKeep?: boolean }) {
  const { values } = useForm();
  const frequency = FREQUENCIES.find((name) => name === values.frequency);
  const inMonth = frequency === "monthly" || frequency === "yearly";
  const byWeekday = inMonth && values.day === "weekday";
  const keep: Choices = mayKeep ? [["keep", "As now"]] : [];
  return (
    <>
      <div class="row">
        <Field
          name="frequency"
          label="Repeats"
          choices={[...keep, ...named(FREQUENCIES), ["custom", "By a written rule"]]}
        />
        {frequency && <Field name="interval" label={`${UNITS[frequency]} apart`} type="number" />}
        {frequency === "yearly" && <Field name="month" label="Month" choices={numbered(12, monthName)} />}
        {inMonth && <Field name="day" label="Day" choices={DAYS} />}
        {byWeekday && <Field name="nth" label="Which" choices={Object.entries(WEEKS)} />}
        {(byWeekday || frequency === "weekly") && <Field name="weekday" label="Weekday" choices={named(WEEKDAYS)} />}
      </div>
      {values.frequency === "custom" && (
        <Field name="rrule" label="Rule" hint="RRULE text, such as FREQ=MONTHLY;BYMONTHDAY=1,15" />
      )}
      <div class="row">
        <Field name="shift" label="On a weekend or holiday" choices={Object.entries(SHIFTS)} />
        {frequency && (
          <Field
            name="ends"
            label="Ends"
            choices={Object.entries({ never: "Never", until: "On a date", count: "After so many times" })}
          />
        )}
        {frequency && values.ends === "until" && <Field name="until" label="Last day" type="date" />}
        {frequency && values.ends === "count" && <Field name="count" label="Times" type="number" />}
      </div>
    </>
  );
}
