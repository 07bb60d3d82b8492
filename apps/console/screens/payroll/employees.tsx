import type { Employee } from "../../../../shared/index.ts";
import { useSession } from "../../session.ts";
import { Field } from "../../ui/fields.tsx";
import { Form } from "../../ui/form.tsx";
import { Dialog, Opener } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { PagedTable } from "../../ui/table.tsx";

export function Employees() {
  const { book } = useSession();
  return (
    <div class="stack">
      <div class="heading">
        <p class="soft">A spreadsheet names each employee by their code.</p>
        <Opener opens={{ add: "employee" }} primary>
          Add an employee
        </Opener>
      </div>
      <PagedTable
        label="Employees"
        list={(paging) => book.payroll.employees.list(paging)}
        empty="No employees yet."
        columns={[
          { heading: "Code", cell: ({ code }) => code },
          { heading: "Name", cell: ({ name }) => name },
          { heading: "Pay group", minor: true, cell: ({ pay_group }) => pay_group },
          { heading: "Segment", minor: true, cell: ({ segment }) => segment },
          { heading: "", numeric: true, cell: ({ code }) => <Opener opens={{ edit: code }}>Edit</Opener> },
        ]}
      />
      <Dialog param="add" title="Add an employee">
        {(_, close) => <EmployeeForm close={close} />}
      </Dialog>
      <Dialog param="edit" title="Edit an employee">
        {(code, close) => <EditEmployee code={code} close={close} />}
      </Dialog>
    </div>
  );
}

function EditEmployee({ code, close }: { code: string; close(): void }) {
  const { book } = useSession();
  const employee = useLoad(async () => {
    for await (const found of book.payroll.employees.list({ limit: 1000 })) if (found.code === code) return found;
    throw new Error(`No employee has the code ${code}.`);
  });
  return <Loaded from={employee}>{(found) => <EmployeeForm employee={found} close={close} />}</Loaded>;
}

function EmployeeForm({ employee, close }: { employee?: Employee; close(): void }) {
  const { employees } = useSession().book.payroll;
  return (
    <Form
      id={`employee:${employee?.code ?? ""}`}
      initial={Object.fromEntries(Object.entries(employee ?? {}).map(([name, value]) => [name, value ?? ""]))}
      action={employee ? "Save" : "Add the employee"}
      onDone={close}
      submit={async ({ code = "", name = "", pay_group, segment, user_id }) => {
        const given = { name, pay_group: pay_group || null, segment: segment || null, user_id: user_id || null };
        await (employee ? employees.update(code, given) : employees.create({ code, ...given }));
        return `${name} saved.`;
      }}
    >
      <div class="row">
        {!employee && <Field name="code" label="Code" />}
        <Field name="name" label="Name" />
      </div>
      <div class="row">
        <Field name="pay_group" label="Pay group" optional hint="Optional. People paid on one rhythm." />
        <Field name="segment" label="Segment" optional hint="Optional. A department or a campus." />
      </div>
      <Field name="user_id" label="User ID" optional hint="Optional. That user may read this employee's payslips." />
    </Form>
  );
}
