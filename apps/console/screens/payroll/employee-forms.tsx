import { previousMonthEnd } from "../../../../shared/calendar/book-months.ts";
import type { Employee, PayComponent } from "../../../../shared/index.ts";
import type { Reply } from "../../../../shared/sdk/scope.ts";
import { useSession } from "../../session.ts";
import { typed } from "../../ui/amounts.ts";
import { counted } from "../../ui/counted.ts";
import { Field } from "../../ui/fields.tsx";
import { FieldError, Form } from "../../ui/form.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { amountOf, linkToRun, useComponents } from "./figures.tsx";
import { readAmount } from "./rows.ts";

const DETAILS = ["pay_group", "segment", "tax_id", "bank_account", "bank_code", "bank_account_name"] as const;

interface Props {
  employee: Employee;
  close(): void;
}

export function EmployeeForm({ employee, close }: { employee?: Employee; close(): void }) {
  const { book } = useSession();
  return (
    <Form
      id={`employee:${employee?.code ?? ""}`}
      initial={Object.fromEntries(Object.entries(employee ?? {}).map(([name, value]) => [name, value ?? ""]))}
      action={employee ? "Save" : "Add the employee"}
      onDone={close}
      submit={async ({ code = "", name = "", ...values }) => {
        const given = { name, ...Object.fromEntries(DETAILS.map((field) => [field, values[field]?.trim() || null])) };
        if (employee) {
          const { status } = await book.payroll.employees.update(code, given);
          return status === "replayed" ? "Nothing was changed." : `${name} saved.`;
        }
        const added = await book.payroll.employees.create({ code: code.trim(), ...given });
        return added.status === "replayed" ? `${added.employee.name} had already been added.` : `${name} saved.`;
      }}
    >
      <div class="row">
        <Field name="name" label="Name" />
        {!employee && <Field name="code" label="Code" hint="Their staff number. It never changes." />}
      </div>
      <div class="row">
        <Field name="pay_group" label="Pay group" optional hint="Optional. People paid on one rhythm." />
        <Field name="segment" label="Segment" optional hint="Optional. A department or a campus." />
        <Field name="tax_id" label="Tax number" optional hint="Optional." />
      </div>
      <div class="row">
        <Field name="bank_account" label="Bank account number" optional hint="Needed for the bank file." />
        <Field name="bank_code" label="Bank code" optional hint="The IFSC, sort code or BIC." />
      </div>
      <Field name="bank_account_name" label="Account holder" optional hint="If the bank knows them by another name." />
    </Form>
  );
}

export function LeavingForm({ employee: { code, name, left_on }, close }: Props) {
  const { book, today } = useSession();
  return (
    <Form
      id={`leaving:${code}`}
      initial={{ left_on: left_on ?? today() }}
      action="Save the last day"
      onDone={close}
      submit={async (values) => {
        const { status, paid_after_leaving: runs } = await book.payroll.employees.update(code, {
          left_on: values.left_on,
        });
        const text = status === "replayed" ? "Nothing was changed." : `The last day of ${name} is saved.`;
        if (!runs[0]) return text;
        return {
          text: `${text} They were paid for later days in ${counted(runs.length, "run")}, which you should put right.`,
          link: { href: linkToRun(runs[0]), label: "Open the first" },
        };
      }}
    >
      <p>Regular runs for later periods leave {name} out. What is still owed can be paid as a bonus or late pay.</p>
      <Field name="left_on" label="Last day" type="date" />
    </Form>
  );
}

export function OpeningForm({ employee: { code, name }, day, close }: Props & { day: string }) {
  const { book, details } = useSession();
  const components = useComponents();
  const year = useLoad(() => book.payroll.yearToDate(code, day), [code, day]);
  const lastMonthEnd = previousMonthEnd(details.calendar, day);
  const fieldOf = (component: PayComponent) => `paid:${component.code}`;

  function form(all: PayComponent[], { opening, since }: Reply<"year_to_date">) {
    if (all.length === 0) return <p class="empty">Add the pay components first.</p>;
    const present = all.flatMap((component) => {
      const amount = amountOf(opening?.components ?? {}, component);
      return amount === undefined ? [] : [[fieldOf(component), typed(amount, details)]];
    });
    return (
      <Form
        id={`opening-pay:${code}`}
        initial={{ date: opening?.date ?? (lastMonthEnd < since ? day : lastMonthEnd), ...Object.fromEntries(present) }}
        action="Save the opening figures"
        onDone={close}
        submit={async ({ date = "", ...values }, key) => {
          const lines = all.map((component) => {
            const amount = readAmount(values[fieldOf(component)], details);
            if (amount !== undefined && amount >= 0n) return { component: component.code, amount };
            throw new FieldError(fieldOf(component), `${component.name} must be an amount of zero or more.`);
          });
          if ((await book.payroll.yearToDate(code, date)).since !== since) {
            throw new FieldError("date", "That day is in another tax year. Choose that year under “As of” first.");
          }
          const isSame = all.every((one, i) => lines[i]?.amount === (amountOf(opening?.components ?? {}, one) ?? 0n));
          if (isSame && (!opening || date === opening.date)) return "Nothing was changed.";
          await book.payroll.setOpeningFigures({ key, date, employees: [{ employee: code, lines }] });
          return `The opening figures of ${name} are saved.`;
        }}
      >
        <p>
          What {name} was paid in the tax year before this book began. It counts in the figures to date, and posts no
          entry. To undo it, empty the amounts.
        </p>
        <Field name="date" label="Paid through" type="date" hint="The first pay run must begin after this day." />
        <div class="row">
          {all.map((component) => (
            <Field name={fieldOf(component)} label={component.name} type="money" optional />
          ))}
        </div>
      </Form>
    );
  }

  return <Loaded from={components}>{(all) => <Loaded from={year}>{(figures) => form(all, figures)}</Loaded>}</Loaded>;
}
