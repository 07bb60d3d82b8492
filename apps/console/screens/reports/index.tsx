import { addDays } from "../../../../shared/calendar/days.ts";
import {
  createLedger,
  type ReportName,
  type ReportOptions,
  type ReportTable,
  reportCsv,
  reportOptions,
  reportTable,
} from "../../../../shared/index.ts";
import { useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { saveCsv } from "../../ui/download.ts";
import { type Choices, Filter, useAccountChoices } from "../../ui/fields.tsx";
import { useInstitutions } from "../../ui/institutions.tsx";
import { PrintButton, Screen, Tabs } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { formatDay } from "../../ui/text.tsx";
import { Export } from "./export.tsx";
import { Figures } from "./figures.tsx";
import { PeriodFilter, recentPeriods } from "./periods.tsx";

const REPORTS: Record<ReportName, string> = {
  "profit-and-loss": "Profit and loss",
  "balance-sheet": "Balance sheet",
  "trial-balance": "Trial balance",
  "year-trial-balance": "Year's trial balance",
  statement: "Account statement",
  monthly: "Monthly totals",
  forecast: "Forecast",
  dues: "Dues by age",
  "payroll-register": "Payroll register",
};

const DAYS = { as_of: "As of", from: "From", to: "To", through: "Through" };
const FORECAST_DAYS = 90;
/** No segment's code has a space. */
const NO_INSTITUTION = "no institution";

export function Reports() {
  const tabs = (Object.keys(REPORTS) as ReportName[]).map((name) => ({
    name,
    label: REPORTS[name],
    needs: name === "payroll-register" ? ("payroll" as const) : undefined,
    content: () => <Report name={name} />,
  }));
  return (
    <Screen title="Reports">
      <Tabs tabs={[...tabs, { name: "export", label: "Export", content: () => <Export /> }]} />
    </Screen>
  );
}

/** What the address asks for, of the options that a report takes. */
function useReportOptions(name: ReportName): ReportOptions {
  const { details, today } = useSession();
  const { params } = useRoute();
  const given = (param: string) => params.get(param) ?? undefined;
  const to = given("to") ?? [today(), given("from") ?? ""].sort().at(-1) ?? today();
  const segment = given("segment");
  const with_books = [...params.keys()].flatMap((param) => /^with-(\d+)$/.exec(param)?.[1] ?? []);
  const all: ReportOptions = {
    as_of: given("as_of") ?? today(),
    from: given("from") ?? recentPeriods(details, today()).years.find(({ from }) => from <= to)?.from,
    to,
    through: given("through") ?? addDays(today(), FORECAST_DAYS),
    account: given("account"),
    pay_group: given("pay_group"),
    by_segment: params.has("by_segment"),
    ...(segment === NO_INSTITUTION ? { without_segment: true } : { segment }),
    ...(!segment && with_books.length > 0 && { with_books }),
  };
  return Object.fromEntries(reportOptions(name).map((option) => [option, all[option]]));
}

function Report({ name }: { name: ReportName }) {
  const { book, details, supabase } = useSession();
  const accounts = useAccountChoices(() => true);
  const institutions = useInstitutions();
  const options = useReportOptions(name);
  const takes = (option: keyof ReportOptions) => option in options;
  const books = useLoad(async () => (takes("with_books") ? createLedger(supabase).books.list().toArray() : []));
  const others = (books.value ?? []).filter(({ id, currency }) => id !== book.id && currency === details.currency);
  const report = useLoad(
    async () => (name === "statement" && !options.account ? null : reportTable(book, name, options)),
    [name, options],
  );

  /** A table's title has codes and ISO dates. */
  function titleOf({ title }: ReportTable): string {
    const { account, segment } = options;
    const dated = title.replace(/(?<=(?:as of|from|to|through) )\d{4}-\d\d-\d\d/g, (day) => formatDay(day, details));
    const [code, inWords] = account
      ? [account, new Map(accounts).get(account)]
      : segment
        ? [segment, institutions.nameOf(segment)]
        : ["what has no segment", "what belongs to no institution"];
    return dated.replace(` of ${code} `, () => ` of ${inWords ?? code} `);
  }

  const download = (table: ReportTable) => saveCsv(`${titleOf(table)}.csv`, [reportCsv(table, details)]);
  const named: Choices = [["", "All institutions"], ...institutions.choices, [NO_INSTITUTION, "No institution"]];
  const covered = [details, ...others.filter(({ id }) => options.with_books?.includes(id))];

  return (
    <div class="stack">
      <div class="filters unprinted">
        {takes("account") && <Filter name="account" label="Account" choices={[["", "Choose…"], ...accounts]} />}
        {!takes("through") && <PeriodFilter from={options.from} to={options.to} as_of={options.as_of} />}
        {(Object.keys(DAYS) as (keyof typeof DAYS)[]).filter(takes).map((option) => (
          <Filter name={option} label={DAYS[option]} type="date" fallback={options[option]} />
        ))}
        {takes("segment") && !options.with_books && (
          <Filter name="segment" label="Institution" choices={institutions.choices.length > 0 ? named : undefined} />
        )}
        {takes("by_segment") && <Filter name="by_segment" label="Split by institution" type="checkbox" />}
        {takes("pay_group") && <Filter name="pay_group" label="Pay group" />}
        <div class="actions">
          <PrintButton />
          <button type="button" disabled={!report.value} onClick={() => report.value && download(report.value)}>
            Download CSV
          </button>
        </div>
      </div>
      {others.length > 0 && !options.segment && !options.without_segment && (
        <div class="filters unprinted">
          {others.map(({ id, name }) => (
            <Filter name={`with-${id}`} label={`Add ${name}`} type="checkbox" />
          ))}
        </div>
      )}
      <Loaded from={report}>
        {(table) =>
          table ? (
            <Figures
              table={table}
              title={titleOf(table)}
              books={covered.map((it) => it.name)}
              options={options}
              institutionName={institutions.nameOf}
            />
          ) : (
            <p class="empty">Choose an account to see its statement.</p>
          )
        }
      </Loaded>
      {name === "forecast" && (
        <p class="soft">
          Changes come from schedules and from entries dated after today. For income and expenses, the balance is the
          total of that fiscal year.
        </p>
      )}
    </div>
  );
}
