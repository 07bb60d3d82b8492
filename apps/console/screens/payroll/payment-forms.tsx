import type { ComponentChildren } from "preact";
import { formatMoney } from "../../../../shared/index.ts";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typed } from "../../ui/amounts.ts";
import { type Choices, Field, useOptions } from "../../ui/fields.tsx";
import { FieldError, Form, useForm, type Values } from "../../ui/form.tsx";
import { Table } from "../../ui/table.tsx";
import { Day, formatDay, Money } from "../../ui/text.tsx";
import { EntryLines } from "./dry-run.tsx";
import type { Standing } from "./figures.tsx";
import { readAmount } from "./rows.ts";

interface Props {
  net: Standing;
  close(): void;
}

const owedIn = ({ employees }: Standing) => employees.filter(({ unpaid }) => unpaid > 0n);

export function PayForm({ net, close }: Props) {
  const { book, details, today } = useSession();
  const { run } = net;

  function pay({ account = "", date, who, ...values }: Values, key: string, dry_run: boolean) {
    // Not only those still owed, so that a retry names the same people.
    const ticked = net.employees.map(({ employee }) => employee).filter((code) => values[`pay ${code}`]);
    if (who === "some" && ticked.length === 0) throw new FieldError("who", "Tick at least one employee.");
    const employees = who === "some" ? ticked : undefined;
    return book.payroll.net.pay({ key, run_id: run.id, account, date, employees }, { dry_run });
  }

  return (
    <Form
      id={`pay-net:${run.id}`}
      initial={{ who: "all", date: today() < run.period_start ? run.pay_date : today() }}
      action="Record the payment"
      onDone={close}
      preview={async (values, key) => {
        const { payment, entry } = await pay(values, key, true);
        return (
          <>
            <p>
              <Money of={payment.amount} /> is paid on <Day of={payment.date} />.
            </p>
            <EntryLines of={entry} />
          </>
        );
      }}
      submit={async (values, key) => {
        const { status, payment } = await pay(values, key, false);
        const outcome = status === "replayed" ? "had already been recorded" : "is recorded";
        return {
          text: `The payment of ${formatMoney(payment.amount, details)} ${outcome}.`,
          link: { href: linkTo("payroll/runs", { run: run.id, file: payment.id }), label: "Get its bank file" },
        };
      }}
    >
      <p>This records the payment in the book. Your bank moves the money, by the bank file or as you tell it.</p>
      <div class="row">
        <AccountField name="account" label="Paid from" types={["asset", "liability"]} usual="bank" />
        <Field name="date" label="Paid on" type="date" />
      </div>
      <Field name="who" label="Who is paid" choices={Object.entries({ all: "Everyone unpaid", some: "Only some" })} />
      <Shares
        net={net}
        field={(code, name) => <Field name={`pay ${code}`} label={`Pay ${name}`} type="checkbox" hideLabel />}
      />
    </Form>
  );
}

export function RecordForm({ net, close }: Props) {
  const { book, details } = useSession();
  const { run } = net;
  const owed = owedIn(net).map(({ employee, unpaid }) => [`got ${employee}`, typed(unpaid, details)]);

  function sharesIn(values: Values) {
    const shares = net.employees.flatMap(({ employee }) => {
      const amount = readAmount(values[`got ${employee}`], details);
      if (amount === undefined || amount < 0n) throw new FieldError(`got ${employee}`, "This is not an amount paid.");
      return amount > 0n ? [{ employee, amount }] : [];
    });
    if (shares.length === 0) throw new FieldError("who", "Say what at least one employee got.");
    return shares;
  }

  return (
    <Form
      id={`record-net:${run.id}`}
      initial={{ who: "all", ...Object.fromEntries(owed) }}
      fields={{ employees: "who" }}
      action="Record it"
      onDone={close}
      submit={async (values, key) => {
        const employees = values.who === "some" ? sharesIn(values) : undefined;
        const { status, payment } = await book.payroll.net.record({
          key,
          run_id: run.id,
          entry_id: values.entry_id ?? "",
          employees,
        });
        const outcome = status === "replayed" ? "had already been recorded" : "is recorded";
        return `The payment of ${formatMoney(payment.amount, details)} ${outcome}.`;
      }}
    >
      <p>If the pay is already in the journal as an entry of its own, name that entry. Nothing new is posted.</p>
      <EntryField net={net} />
      <Field
        name="who"
        label="What it paid"
        choices={Object.entries({ all: "Exactly what is unpaid", some: "Other amounts" })}
      />
      <Shares
        net={net}
        field={(code, name) => <Field name={`got ${code}`} label={`${name} got`} type="money" optional hideLabel />}
      />
    </Form>
  );
}

/** The entries since the run began that paid something out of its net account. */
function EntryField({ net: { run } }: { net: Standing }) {
  const { book, details } = useSession();
  const choices = useOptions(async (): Promise<Choices> => {
    const [from] = [run.pay_date, run.period_start].sort();
    const entries = await book.entries.list({ account: run.net_account, from, order: "oldest" }).toArray();
    return entries.flatMap(({ id, date, memo, source, lines }) => {
      const paid = lines.reduce((sum, line) => sum + (line.account === run.net_account ? (line.debit ?? 0n) : 0n), 0n);
      if (paid === 0n || source === "payroll" || source === "void") return [];
      return [[id, [formatDay(date, details), formatMoney(paid, details), memo].filter(Boolean).join(" · ")]];
    });
  }, [run.id]);
  const hint = choices.length === 0 && "No entry has paid out net pay since this run began.";
  return <Field name="entry_id" label="Entry" choices={choices} hint={hint} />;
}

function Shares({ net, field }: { net: Standing; field(code: string, name: string): ComponentChildren }) {
  if (useForm().values.who !== "some") return null;
  return (
    <div class="scrolls">
      <Table
        label="Unpaid"
        rows={owedIn(net)}
        empty="Nobody is unpaid."
        columns={[
          { heading: "Employee", cell: ({ name, employee }) => `${name} (${employee})` },
          { heading: "Unpaid", numeric: true, cell: ({ unpaid }) => <Money of={unpaid} /> },
          { heading: "This payment", numeric: true, cell: ({ employee, name }) => field(employee, name) },
        ]}
      />
    </div>
  );
}
