import { monthNumber, monthStart } from "../../../../shared/calendar/book-months.ts";
import type { RegisterRow } from "../../../../shared/index.ts";
import { linkTo, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { useDays } from "../../ui/days.tsx";
import { Filter } from "../../ui/fields.tsx";
import { Loaded } from "../../ui/load.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Money } from "../../ui/text.tsx";
import { amountOf, EMPLOYEE_COLUMN, PaperLink, Period, TOTAL_COLUMNS, useComponents } from "./figures.tsx";

export function Register() {
  const { book, details, today } = useSession();
  const { params } = useRoute();
  const lastMonth = monthStart(details.calendar, monthNumber(details.calendar, today()) - 1);
  const { from = lastMonth, to } = useDays();
  const filter = { from, to, pay_group: params.get("group") ?? undefined };
  return (
    <div class="stack">
      <div class="filters">
        <Filter name="from" label="Paid from" type="date" fallback={lastMonth} />
        <Filter name="to" label="Paid to" type="date" />
        <Filter name="group" label="Pay group" />
        <div class="actions">
          <a class="button" href={linkTo("reports/payroll-register", filter)}>
            Print or download
          </a>
        </div>
      </div>
      <Loaded from={useComponents()}>
        {(components) => (
          <PagedTable
            label="Register"
            list={(paging) => book.payroll.register({ ...paging, ...filter })}
            inputs={[filter]}
            empty="Nobody was paid on these days."
            columns={[
              EMPLOYEE_COLUMN,
              ...components.map((component) => ({
                heading: component.name,
                numeric: true,
                cell: (row: RegisterRow) => <Money of={amountOf(row.components, component)} />,
              })),
              ...TOTAL_COLUMNS,
            ]}
          />
        )}
      </Loaded>
    </div>
  );
}

export function YearStatements() {
  const { book, today } = useSession();
  const year_of = useRoute().params.get("year") ?? today();
  return (
    <div class="stack">
      <div class="filters">
        <Filter name="year" label="Any day of the tax year" type="date" fallback={today()} />
      </div>
      <PagedTable
        label="Year statements"
        list={(paging) => book.payroll.yearStatements({ ...paging, year_of })}
        inputs={[year_of]}
        empty="Nobody has pay in this tax year."
        columns={[
          EMPLOYEE_COLUMN,
          {
            heading: "Year",
            cell: (row) => <Period of={{ period_start: row.year_start, period_end: row.year_end }} />,
          },
          ...TOTAL_COLUMNS,
          { heading: "", numeric: true, cell: (row) => <PaperLink {...row} paper="Statement" /> },
        ]}
      />
    </div>
  );
}
