import { type Days, formatMoney, type NewPayment, parseMoney } from "../../../../shared/index.ts";
import { useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { type Choices, Field, Filter, useOptions } from "../../ui/fields.tsx";
import { Form, useForm, type Values } from "../../ui/form.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Day, Money } from "../../ui/text.tsx";
import { titleOf } from "./invoices.tsx";
import { PayerField, PayerLink } from "./payer-field.tsx";
import { linkToPayment, methodOf, PaymentState } from "./payment.tsx";

function useDays(): Days {
  const { params } = useRoute();
  return { from: params.get("from") ?? undefined, to: params.get("to") ?? undefined };
}

function DayFilters() {
  return (
    <div class="filters">
      <Filter name="from" label="Paid from" type="date" />
      <Filter name="to" label="Paid to" type="date" />
    </div>
  );
}

const PAYER = { heading: "Payer", cell: ({ payer }: { payer: string }) => <PayerLink code={payer} /> };

export function Payments() {
  return (
    <div class="stack">
      <DayFilters />
      <PaymentTable filter={useDays()} />
    </div>
  );
}

export function PaymentTable({ filter }: { filter: Days & { payer?: string } }) {
  const { book } = useSession();
  return (
    <PagedTable
      label="Payments"
      list={(paging) => book.billing.credits.list({ ...paging, ...filter })}
      inputs={[filter]}
      empty="No payments to show."
      columns={[
        {
          heading: "Date",
          cell: (row) => (
            <a href={linkToPayment(row)}>
              <Day of={row.date} />
            </a>
          ),
        },
        ...(filter.payer ? [] : [PAYER]),
        { heading: "By", minor: true, cell: methodOf },
        { heading: "Reference", minor: true, cell: (row) => row.reference },
        { heading: "State", cell: (row) => <PaymentState of={row.state} /> },
        { heading: "Amount", numeric: true, cell: (row) => <Money of={row.amount} /> },
      ]}
    />
  );
}

export function Receipts() {
  const { book, url } = useSession();
  const days = useDays();
  return (
    <div class="stack">
      <DayFilters />
      <PagedTable
        label="Receipts"
        list={(paging) => book.receipts.list({ ...paging, ...days })}
        inputs={[days]}
        empty="No receipts to show. Each payment gets one."
        columns={[
          {
            heading: "Receipt (PDF)",
            cell: ({ number, path }) => (
              <a href={url + path} target="_blank" rel="noreferrer">
                {number}
              </a>
            ),
          },
          { heading: "Date", minor: true, cell: ({ date }) => <Day of={date} /> },
          PAYER,
          { heading: "State", cell: ({ state }) => <PaymentState of={state} /> },
          { heading: "Amount", numeric: true, cell: ({ amount }) => <Money of={amount} /> },
        ]}
      />
    </div>
  );
}

const METHODS = { transfer: "Bank transfer", cheque: "Cheque", cash: "Cash" };

export function RecordPayment({ close }: { close(): void }) {
  const { book, details } = useSession();
  const payer = useRoute().params.get("payer") ?? "";

  async function record(
    { payer = "", amount = "", account = "", date, method, reference, invoice }: Values,
    key: string,
  ) {
    const { payment } = await book.billing.payments.record({
      key,
      payer,
      account,
      date,
      amount: parseMoney(amount, details),
      method: method as NewPayment["method"],
      reference: reference || undefined,
      invoices: invoice ? [invoice] : undefined,
    });
    const rest = payment.unused > 0n ? ` ${formatMoney(payment.unused, details)} of it is kept as credit.` : "";
    return `Payment of ${formatMoney(payment.amount, details)} recorded.${rest}`;
  }

  return (
    <Form
      id="record-payment"
      initial={{ payer, date: details.today, method: "transfer" }}
      action="Record the payment"
      submit={record}
      onDone={close}
    >
      <PayerField />
      <div class="row">
        <Field name="amount" label="Amount" type="money" />
        <Field name="date" label="Paid on" type="date" />
      </div>
      <div class="row">
        <Field name="method" label="Paid by" choices={Object.entries(METHODS)} />
        <AccountField name="account" label="Paid into" types={["asset"]} usual="bank" />
      </div>
      <Field
        name="reference"
        label="Reference"
        optional
        hint="Optional. The cheque's number, or the bank's reference."
      />
      <InvoiceField />
    </Form>
  );
}

/** The form's `invoice`: which of its payer's to meet first. */
export function InvoiceField() {
  const { book, details } = useSession();
  const { payer } = useForm().values;
  const unpaid = useOptions(
    async () => (payer ? book.billing.invoices.list({ payer, state: "open" }).toArray() : []),
    [payer],
  );
  const choices: Choices = unpaid.map((invoice) => [
    invoice.id,
    [titleOf(invoice), invoice.subject, formatMoney(invoice.due, details)].filter(Boolean).join(" · "),
  ]);
  return <Field name="invoice" label="Goes first to" optional choices={[["", "The oldest invoice due"], ...choices]} />;
}
