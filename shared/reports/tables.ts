import { keepsBikramSambat } from "../calendar/both-dates.ts";
import { serial } from "../compare.ts";
import { sum } from "../money/arithmetic.ts";
import type { Book } from "../sdk/ledger.ts";
import type { List } from "../sdk/scope.ts";
import { forecast, monthly, statement } from "./activity.ts";
import { type ReportTable, tableOf, totals } from "./layout.ts";
import { dated, ReportError, type ReportedBook, type ReportOptions, span } from "./options.ts";
import { balanceSheet, profitAndLoss, trialBalance, yearTrialBalance } from "./statements.ts";

export { cellDenomination, type ReportTable } from "./layout.ts";
export { ReportError, type ReportOptions } from "./options.ts";

interface Definition {
  takes: (keyof ReportOptions)[];
  build(book: ReportedBook, options: ReportOptions): Promise<ReportTable>;
}

const ONE_SEGMENT = ["segment", "without_segment"] as const;

const REPORTS = {
  "trial-balance": { takes: ["as_of", ...ONE_SEGMENT, "with_books"], build: trialBalance },
  "year-trial-balance": { takes: ["as_of", ...ONE_SEGMENT], build: yearTrialBalance },
  "profit-and-loss": { takes: ["from", "to", ...ONE_SEGMENT, "with_books"], build: profitAndLoss },
  "balance-sheet": { takes: ["as_of", ...ONE_SEGMENT, "with_books"], build: balanceSheet },
  statement: { takes: ["account", "from", "to"], build: statement },
  monthly: { takes: ["from", "to", "by_segment"], build: monthly },
  forecast: { takes: ["through"], build: forecast },
  "payroll-register": { takes: ["from", "to", "pay_group"], build: payrollRegister },
  dues: { takes: ["as_of", ...ONE_SEGMENT], build: dues },
} satisfies Record<string, Definition>;

export type ReportName = keyof typeof REPORTS;
export const REPORT_NAMES = Object.keys(REPORTS) as ReportName[];

export function reportOptions(name: ReportName): (keyof ReportOptions)[] {
  return REPORTS[name].takes;
}

/** A report as rows and columns, to show or to save. An option that it would not apply is refused. */
export async function reportTable(book: Book, name: ReportName, options: ReportOptions = {}): Promise<ReportTable> {
  if (!REPORT_NAMES.includes(name)) {
    throw new ReportError(`There is no report ${JSON.stringify(name)}. There are: ${REPORT_NAMES.join(", ")}.`);
  }
  const takes: string[] = reportOptions(name);
  for (const [option, value] of Object.entries(options)) {
    if (value === undefined || takes.includes(option)) continue;
    throw new ReportError(`${name} does not take \`${option}\`. It takes \`${takes.join("`, `")}\`.`);
  }
  return REPORTS[name].build({ ...book, details: await book.get() }, options);
}

const MAX_READINGS = 8;

/** A list as it stood at one moment: either it fits one page, or two readings in a row agree. */
async function unchanging<Item>(list: List<Item>): Promise<Item[]> {
  const { items, next } = await list.page();
  if (next === null) return items;
  let previous = "";
  for (let reading = 0; reading < MAX_READINGS; reading++) {
    const all = await list.toArray();
    const text = serial(all);
    if (text === previous) return all;
    previous = text;
  }
  throw new ReportError("The figures kept changing while they were read. Try again, or ask for an earlier day.");
}

/** People and their amounts, with each column added up. */
function withTotals(
  book: ReportedBook,
  title: string,
  who: string,
  headings: string[],
  people: [string, string, bigint[]][],
) {
  const sums = headings.map((_, place) => sum(people.map(([, , amounts]) => amounts[place])));
  return tableOf(book, { title, texts: [who, "Code"], amounts: headings }, [
    ...people.map(([name, code, amounts]) => ({ labels: [name, code], amounts })),
    ...totals("Total", sums),
  ]);
}

async function payrollRegister(book: ReportedBook, { from, to, pay_group }: ReportOptions): Promise<ReportTable> {
  const paid = await unchanging(book.payroll.register({ from, to, pay_group, limit: 1000 }));
  const components = await book.payroll.components.list({ limit: 1000 }).toArray();
  type Figure = [heading: string, of: (person: (typeof paid)[number]) => bigint];
  const ofKind = (kind: string) =>
    components
      .filter((it) => it.kind === kind && paid.some((person) => Object.hasOwn(person.components, it.code)))
      .map(({ code, name }): Figure => [name, (it) => new Map(Object.entries(it.components)).get(code) ?? 0n]);
  const figures: Figure[] = [
    ...ofKind("earning"),
    ["Gross", ({ gross }) => gross],
    ...ofKind("deduction"),
    ["Net", ({ net }) => net],
    ...ofKind("employer"),
  ];
  return withTotals(
    book,
    `Payroll register${pay_group ? ` of ${pay_group}` : ""}${span(book, { from, to })}`,
    "Employee",
    figures.map(([heading]) => heading),
    paid.map((person) => [person.name, person.employee, figures.map(([, of]) => of(person))]),
  );
}

async function dues(book: ReportedBook, { as_of, segment, without_segment }: ReportOptions): Promise<ReportTable> {
  const part = { segment, without_segment: without_segment || undefined };
  const owing = await unchanging(book.billing.dues({ as_of, ...part, limit: 1000 }));
  const of = segment || without_segment ? ` of ${segment ?? "what has no segment"}` : "";
  const day = as_of ?? (keepsBikramSambat(book.details) ? book.details.today : undefined);
  const ages = ["not_yet_due", "days_1_30", "days_31_60", "days_61_90", "over_90", "due"] as const;
  return withTotals(
    book,
    `Dues by age${of}${dated(book, "as of", day) || " as of today"}`,
    "Payer",
    ["Not yet due", "1-30 days", "31-60 days", "61-90 days", "Over 90 days", "Total"],
    owing.map((payer) => [payer.name, payer.payer, ages.map((age) => payer[age])]),
  );
}
