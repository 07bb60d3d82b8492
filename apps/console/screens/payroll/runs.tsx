import { linkTo, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { useDays } from "../../ui/days.tsx";
import { Filter } from "../../ui/fields.tsx";
import { Card, Opener } from "../../ui/layout.tsx";
import { useLoad } from "../../ui/load.tsx";
import { PagedTable, Table } from "../../ui/table.tsx";
import { Day, Money } from "../../ui/text.tsx";
import { linkToRun, runTitle } from "./figures.tsx";
import { Draft, NewRun } from "./new-run.tsx";
import { Run, RunState } from "./run.tsx";

export function Runs() {
  const { can } = useSession();
  const { params } = useRoute();
  const run = params.get("run");
  const [draft, fresh] = can("payroll") ? [params.get("draft"), params.get("new")] : [];
  if (!run && !draft && !fresh) return <RunList />;
  return (
    <div class="stack" key={`${run} ${draft} ${fresh}`}>
      <p>
        <a href={linkTo("payroll/runs")}>← All pay runs</a>
      </p>
      {run ? <Run id={run} /> : draft ? <Draft id={draft} /> : <NewRun bonus={fresh === "bonus"} />}
    </div>
  );
}

function RunList() {
  const { book, can, details } = useSession();
  const days = useDays();
  return (
    <div class="stack">
      <div class="filters">
        <Filter name="from" label="Paid from" type="date" />
        <Filter name="to" label="Paid to" type="date" />
        <div class="actions">
          <Opener opens={{ new: "bonus" }} needs="payroll">
            Bonus or late pay
          </Opener>
          <Opener opens={{ new: "run" }} needs="payroll" primary>
            New pay run
          </Opener>
        </div>
      </div>
      {can("payroll") && <Drafts />}
      <PagedTable
        label="Pay runs"
        list={(paging) => book.payroll.runs.list({ ...paging, ...days })}
        inputs={[days]}
        empty={days.from || days.to ? "No run was paid on these days." : <FirstSteps />}
        columns={[
          { heading: "Run", cell: (run) => <a href={linkToRun(run.id)}>{runTitle(run, details)}</a> },
          { heading: "Pay date", cell: (run) => <Day of={run.pay_date} /> },
          { heading: "Pay group", minor: true, cell: ({ pay_group }) => pay_group !== "default" && pay_group },
          { heading: "State", cell: (run) => <RunState of={run} /> },
          { heading: "Employees", numeric: true, minor: true, cell: (run) => run.paycheck_count },
          { heading: "Gross", numeric: true, minor: true, cell: (run) => <Money of={run.gross} /> },
          { heading: "Net pay", numeric: true, cell: (run) => <Money of={run.net} /> },
        ]}
      />
    </div>
  );
}

function FirstSteps() {
  if (!useSession().can("payroll")) return <>No pay runs yet.</>;
  return (
    <>
      No pay runs yet. First add <a href={linkTo("payroll/components")}>what pay is made of</a> and{" "}
      <a href={linkTo("payroll/employees")}>who is paid</a>. If the tax year has begun, give each employee's opening
      figures too, on their page or in <a href={linkTo("import", { kind: "employees" })}>an imported list</a>.
    </>
  );
}

function Drafts() {
  const { book, details } = useSession();
  const drafts = useLoad(() => book.payroll.drafts.list().toArray()).value ?? [];
  if (drafts.length === 0) return null;
  return (
    <Card title="Drafts">
      <Table
        label="Drafts"
        rows={drafts}
        empty=""
        columns={[
          {
            heading: "Run",
            cell: ({ id, run }) => <a href={linkTo("payroll/runs", { draft: id })}>{runTitle(run, details)}</a>,
          },
          { heading: "Pay date", cell: ({ run }) => <Day of={run.pay_date} /> },
        ]}
      />
    </Card>
  );
}
