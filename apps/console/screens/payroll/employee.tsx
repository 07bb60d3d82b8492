import type { Employee } from "../../../../shared/index.ts";
import { linkTo, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { Filter } from "../../ui/fields.tsx";
import { Card, Dialog, Facts, Opener } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { outcome } from "../../ui/outcome.ts";
import { PagedTable, Table } from "../../ui/table.tsx";
import { Day, Money } from "../../ui/text.tsx";
import { LeavingForm, OpeningForm } from "./employee-forms.tsx";
import {
  amountOf,
  linkToRun,
  PAYSLIP_COLUMN,
  PaperLink,
  runTitle,
  TOTAL_COLUMNS,
  Totals,
  useComponents,
} from "./figures.tsx";

export function useEmployee(code: string) {
  const { book } = useSession();
  return useLoad(async () => {
    const [found] = await book.payroll.employees.list({ employee: code }).toArray();
    if (!found) throw new Error("There is no such employee.");
    return found;
  }, [code]);
}

export function EmployeePage({ code }: { code: string }) {
  return (
    <>
      <p>
        <a href={linkTo("payroll/employees")}>← All employees</a>
      </p>
      <Loaded from={useEmployee(code)}>
        {(employee) => (
          <>
            <Details employee={employee} />
            <FiguresToDate employee={employee} />
            <Payslips code={code} />
            <Changes employee={employee} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Details({ employee }: { employee: Employee }) {
  const { can } = useSession();
  const { code, left_on, user_id } = employee;
  return (
    <Card title={employee.name} actions={<Opener opens={{ edit: code }}>Edit</Opener>}>
      <Facts
        of={{
          Code: code,
          "Pay group": employee.pay_group,
          Segment: employee.segment,
          "Tax number": employee.tax_id,
          "Bank account": employee.bank_account ?? "Not given",
          "Bank code": employee.bank_code,
          "Account holder": employee.bank_account_name,
          "Last day": left_on && <Day of={left_on} />,
          "Own payslips": user_id ? "Can sign in to see them" : "Not until they accept an owner's invitation",
        }}
      />
      <div class="actions">
        {!user_id && can("manage") && (
          <a class="button" href={linkTo("settings/members", { invite: "employee", employee: code })}>
            Invite to see payslips
          </a>
        )}
        {user_id && <Opener opens={{ unlink: code }}>End their access</Opener>}
        <Opener opens={{ leave: code }}>{left_on ? "Change the last day" : "Record leaving"}</Opener>
        {left_on && <Opener opens={{ stay: code }}>Undo leaving</Opener>}
        <Opener opens={{ revoke: code }}>Revoke links</Opener>
        <Opener opens={{ erase: code }} needs="manage">
          Erase
        </Opener>
      </div>
    </Card>
  );
}

function FiguresToDate({ employee }: { employee: Employee }) {
  const { book, today } = useSession();
  const { code } = employee;
  const day = useRoute().params.get("as_of") ?? today();
  const components = useComponents().value ?? [];
  const year = useLoad(async () => {
    const [figures, [statement]] = await Promise.all([
      book.payroll.yearToDate(code, day),
      book.payroll.yearStatements({ employee: code, year_of: day }).toArray(),
    ]);
    return { ...figures, statement };
  }, [code, day]);
  return (
    <Card title="Figures to date" actions={<Opener opens={{ opening: code }}>Opening figures</Opener>}>
      <div class="filters">
        <Filter name="as_of" label="As of" type="date" fallback={today()} />
      </div>
      <Loaded from={year}>
        {({ opening, statement, ...figures }) => (
          <>
            <Facts
              of={{
                "Tax year from": <Day of={figures.since} />,
                "Opening figures through": opening && <Day of={opening.date} />,
                "The whole year": statement && <PaperLink {...statement} paper="Statement" />,
              }}
            />
            <Totals of={figures} />
            <Table
              label="Figures to date"
              rows={components.filter((component) => amountOf(figures.components, component))}
              empty="Nothing was paid in this tax year by that day."
              columns={[
                { heading: "Component", cell: ({ name }) => name },
                { heading: "To date", numeric: true, cell: (one) => <Money of={amountOf(figures.components, one)} /> },
              ]}
            />
          </>
        )}
      </Loaded>
      <Dialog param="opening" title="Opening figures">
        {(_, close) => <OpeningForm employee={employee} day={day} close={close} />}
      </Dialog>
    </Card>
  );
}

function Payslips({ code }: { code: string }) {
  const { book, details } = useSession();
  return (
    <Card title="Payslips">
      <PagedTable
        label="Payslips"
        list={(paging) => book.payroll.payslips({ ...paging, employee: code, include_voided: true })}
        inputs={[code]}
        empty="No payslips yet."
        columns={[
          { heading: "Pay date", cell: ({ pay_date }) => <Day of={pay_date} /> },
          {
            heading: "Run",
            cell: (slip) => <a href={linkToRun(slip.run_id)}>{runTitle({ ...slip, name: slip.run_name }, details)}</a>,
          },
          ...TOTAL_COLUMNS,
          PAYSLIP_COLUMN,
        ]}
      />
    </Card>
  );
}

function Changes({ employee }: { employee: Employee }) {
  const { book } = useSession();
  const { code, name } = employee;
  return (
    <>
      <Dialog param="leave" title="Record leaving">
        {(_, close) => <LeavingForm employee={employee} close={close} />}
      </Dialog>
      <Dialog param="stay" title="Undo leaving">
        {(_, close) => (
          <Confirm
            id={`stay:${code}`}
            action="Undo the leaving"
            onDone={close}
            submit={async () =>
              outcome(await book.payroll.employees.update(code, { left_on: null }), `${name} is employed again.`)
            }
          >
            {name} will be expected in regular runs again.
          </Confirm>
        )}
      </Dialog>
      <Dialog param="unlink" title="End their access">
        {(_, close) => (
          <Confirm
            id={`unlink:${code}`}
            action="End the access"
            danger
            onDone={close}
            submit={async () =>
              outcome(await book.payroll.employees.update(code, { user_id: null }), "Their access has ended.")
            }
          >
            {name} will no longer see their payslips on signing in. An owner can invite them again.
          </Confirm>
        )}
      </Dialog>
      <Dialog param="revoke" title="Revoke links">
        {(_, close) => (
          <Confirm
            id={`revoke-employee:${code}`}
            action="Revoke the links"
            danger
            onDone={close}
            submit={async () => outcome(await book.payroll.employees.revokeLinks(code), "Links revoked.")}
          >
            Every link made so far to the payslips and statements of {name} stops working. New links will work.
          </Confirm>
        )}
      </Dialog>
      <Dialog param="erase" title="Erase personal details" needs="manage">
        {(_, close) => (
          <Confirm
            id={`erase-employee:${code}`}
            action="Erase for good"
            danger
            onDone={close}
            submit={async () => outcome(await book.erase.employee(code), "Their personal details are erased.")}
          >
            The name, tax number, bank details and payslip notes of {name} are erased, and their links stop working.
            Their code and figures stay. This cannot be undone.
          </Confirm>
        )}
      </Dialog>
    </>
  );
}
