const UNITS = { DAILY: "day", WEEKLY: "week", MONTHLY: "month", YEARLY: "year" } as const;
const WEEKDAY_CODES = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

const NUMBERS = /^[+-]?\d+(,[+-]?\d+)*$/;
const WEEKDAY = `(${WEEKDAY_CODES.join("|")})`;
const SHAPES = new Map([
  ["FREQ", /^(DAILY|WEEKLY|MONTHLY|YEARLY)$/],
  ["INTERVAL", /^\d+$/],
  ["COUNT", /^\d+$/],
  ["UNTIL", /^\d{8}$/],
  ["BYDAY", new RegExp(`^([+-]?\\d+)?${WEEKDAY}(,([+-]?\\d+)?${WEEKDAY})*$`)],
  ["BYMONTHDAY", NUMBERS],
  ["BYMONTH", NUMBERS],
  ["BYSETPOS", NUMBERS],
  ["WKST", new RegExp(`^${WEEKDAY}$`)],
  ["SKIP", /^(BACKWARD|OMIT)$/],
]);

/** Weekdays run from 1 (Monday) to 7. Lists have no repeats and are in the order of speech: 1, 15, -2, -1. */
export interface Rule {
  unit: (typeof UNITS)[keyof typeof UNITS];
  interval: number;
  months: number[];
  monthDays: number[];
  /** MO, as opposed to 2MO. */
  weekdays: number[];
  numberedWeekdays: { position: number; weekday: number }[];
  positions: number[];
  weekStart: number;
  clamps: boolean;
  count: number | undefined;
  /** YYYYMMDD */
  until: string | undefined;
}

/** Reads a rule well enough to put it into words. Whether it is valid is for the database to say. */
export function readRule(rrule: string, start?: string): Rule {
  const parts = splitParts(rrule);
  const byDay = parts.get("BYDAY")?.split(",") ?? [];
  const rule: Rule = {
    unit: UNITS[parts.get("FREQ") as keyof typeof UNITS],
    interval: Number(parts.get("INTERVAL") ?? 1),
    months: numbers(parts.get("BYMONTH")),
    monthDays: numbers(parts.get("BYMONTHDAY")),
    weekdays: spokenOrder(byDay.filter((item) => item.length === 2).map(weekdayNumber)),
    // 1MO adds nothing to MO.
    numberedWeekdays: numberedWeekdays(byDay.filter((item) => !byDay.includes(item.slice(-2)))),
    positions: numbers(parts.get("BYSETPOS")),
    weekStart: weekdayNumber(parts.get("WKST") ?? "MO"),
    clamps: parts.get("SKIP") !== "OMIT",
    count: numbers(parts.get("COUNT"))[0],
    until: parts.get("UNTIL"),
  };
  return start === undefined ? rule : withDefaultDay(rule, readDate(start));
}

export function namesWeekdays(rule: Rule): boolean {
  return rule.weekdays.length + rule.numberedWeekdays.length > 0;
}

function splitParts(rrule: string): Map<string, string> {
  const body = rrule.toUpperCase().replace(/^RRULE:|;$/g, "");
  const parts = new Map<string, string>();
  for (const piece of body.split(";")) {
    const [, name = "", value = ""] = /^(\w+)=(.*)$/.exec(piece) ?? [];
    if (parts.has(name) || !SHAPES.get(name)?.test(value)) {
      throw new TypeError(`The rule "${rrule}" has "${piece}", which is malformed, repeated or not supported.`);
    }
    parts.set(name, value);
  }
  if (!parts.has("FREQ")) throw new TypeError(`The rule "${rrule}" has no FREQ. Add one, such as FREQ=MONTHLY.`);
  return parts;
}

function readDate(text: string): Date {
  const date = new Date(`${text}T00:00:00Z`);
  if (date.toJSON()?.slice(0, 10) !== text) {
    throw new TypeError(`start is "${text}". It must be a real date, written YYYY-MM-DD.`);
  }
  return date;
}

function withDefaultDay(rule: Rule, start: Date): Rule {
  if (rule.unit === "day" || rule.monthDays.length > 0 || namesWeekdays(rule)) return rule;
  if (rule.unit === "week") return { ...rule, weekdays: [start.getUTCDay() || 7] };
  const months = rule.unit === "year" && rule.months.length === 0 ? [start.getUTCMonth() + 1] : rule.months;
  return { ...rule, months, monthDays: [start.getUTCDate()] };
}

function numberedWeekdays(items: string[]): Rule["numberedWeekdays"] {
  return spokenOrder(items.map(weekdayNumber)).flatMap((weekday) => {
    const positions = items.filter((item) => weekdayNumber(item) === weekday).map((item) => Number(item.slice(0, -2)));
    return spokenOrder(positions).map((position) => ({ position, weekday }));
  });
}

function weekdayNumber(item: string): number {
  return WEEKDAY_CODES.indexOf(item.slice(-2)) + 1;
}

function numbers(list: string | undefined): number[] {
  return spokenOrder(list?.split(",").map(Number) ?? []);
}

function spokenOrder(values: number[]): number[] {
  return [...new Set(values)].sort((a, b) => Math.sign(b) - Math.sign(a) || a - b);
}
