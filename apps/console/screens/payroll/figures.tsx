import type { Paycheck, PayRun } from "../../../../shared/index.ts";
import { Facts } from "../../ui/layout.tsx";
import type { Column } from "../../ui/table.tsx";
import { Day, Money } from "../../ui/text.tsx";

export const RUN_KINDS = { regular: "Regular", off_cycle: "Off-cycle", correction: "Correction" };

export function Period({ of }: { of: PayRun }) {
  return (
    <>
      <Day of={of.period_start} /> – <Day of={of.period_end} />
    </>
  );
}

export function Totals({ of }: { of: PayRun }) {
  return (
    <div class="figures">
      <Facts
        of={{
          Gross: <Money of={of.gross} />,
          Deductions: <Money of={of.deductions} />,
          "Net pay": <Money of={of.net} />,
          "Employer's share": <Money of={of.employer} />,
        }}
      />
    </div>
  );
}

export const PAYCHECK_COLUMNS: Column<Paycheck>[] = [
  {
    heading: "Employee",
    cell: ({ name, employee }) => (
      <>
        {name} <span class="soft">{employee}</span>
      </>
    ),
  },
  { heading: "Gross", numeric: true, minor: true, cell: ({ gross }) => <Money of={gross} /> },
  { heading: "Deductions", numeric: true, minor: true, cell: ({ deductions }) => <Money of={deductions} /> },
  { heading: "Net pay", numeric: true, cell: ({ net }) => <Money of={net} /> },
  { heading: "Gross to date", numeric: true, minor: true, cell: ({ to_date }) => <Money of={to_date.gross} /> },
];

export function outdatedPayslips(count: number): string {
  if (count === 0) return "";
  return `The year-to-date figures on the payslips of ${count} later ${count === 1 ? "run" : "runs"} no longer hold.`;
}
