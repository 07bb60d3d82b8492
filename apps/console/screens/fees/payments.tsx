import { type Book, type Credit, formatMoney, type NewPayment } from "../../../../shared/index.ts";
import { linkTo, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typedAmount } from "../../ui/amounts.ts";
import { type Choices, Field, Filter, useAccountChoices, useOptions } from "../../ui/fields.tsx";
import { Form, useForm, type Values } from "../../ui/form.tsx";
import { outcome } from "../../ui/outcome.ts";
import { PagedTable } from "../../ui/table.tsx";
import { Day, Money } from "../../ui/text.tsx";
import { CREDIT_KINDS, CreditState, linkToCredit, METHODS, nameOfCredit } from "./credits.tsx";
import { ListFilters, useListFilters } from "./filters.tsx";
import { titleOf } from "./invoices.tsx";
import { PayerField, PayerLink } from "./payer-field.tsx";

const PAYER = {
  heading: "Payer",
  cell: (row: { payer: string; payer_name: string }) => <PayerLink code={row.payer} name={row.payer_name} />,
};

export function Payments() {
  const kind = (useRoute().params.get("kind") ?? undefined) as Credit["kind"] | undefined;
  return (
    <div class="stack">
      <ListFilters>
        <Filter name="kind" label="Kind" choices={[["", "All"], ...Object.entries(CREDIT_KINDS)]} />
      </ListFilters>
      <PaymentTable filter={{ ...useListFilters(), kind }} />
    </div>
  );
}

export function PaymentTable({ filter = {} }: { filter: Parameters<Book["billing"]["credits"]["list"]>[0] }) {
  const { book } = useSession();
  const share = {
    heading: "This institution's",
    numeric: true,
    cell: (row: { share?: bigint }) => <Money of={row.share} />,
  };
  return (
    <PagedTable
      label="Payments"
      list={(paging) => book.billing.credits.list({ ...paging, ...filter })}
      inputs={[filter]}
      empty="No payments to show."
      columns={[
        { heading: "What", cell: (row) => <a href={linkToCredit(row.id)}>{nameOfCredit(row)}</a> },
        { heading: "Date", cell: (row) => <Day of={row.date} /> },
        ...(filter.payer ? [] : [PAYER]),
        { heading: "Reference", minor: true, cell: (row) => row.reference },
        { heading: "State", cell: (row) => <CreditState of={row} /> },
        { heading: "Amount", numeric: true, cell: (row) => <Money of={row.amount} /> },
        ...(filter.segment || filter.without_segment ? [share] : []),
      ]}
    />
  );
}

export function Receipts() {
  const { book, url } = useSession();
  const filter = useListFilters();
  return (
    <div class="stack">
      <ListFilters />
      <PagedTable
        label="Receipts"
        list={(paging) => book.receipts.list({ ...paging, ...filter })}
        inputs={[filter]}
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
          { heading: "Date", cell: ({ date }) => <Day of={date} /> },
          PAYER,
          { heading: "State", cell: (row) => <CreditState of={row} /> },
          {
            heading: "Payment",
            numeric: true,
            cell: ({ amount, payment_id }) => (
              <a href={linkToCredit(payment_id)}>
                <Money of={amount} />
              </a>
            ),
          },
        ]}
      />
    </div>
  );
}

export function RecordPayment({ close }: { close(): void }) {
  const { book, details, url, today } = useSession();
  const payer = useRoute().params.get("payer") ?? "";

  async function record(values: Values, key: string) {
    const { payer = "", account = "", date, method, reference, invoice } = values;
    const reply = await book.billing.payments.record({
      key,
      payer,
      account,
      date,
      amount: typedAmount(values, "amount", details),
      method: method as NewPayment["method"],
      reference: reference || undefined,
      invoices: invoice ? [invoice] : undefined,
    });
    const { id, amount, unused } = reply.payment;
    const rest = unused > 0n ? ` ${formatMoney(unused, details)} of it is kept as credit.` : "";
    // The payment is saved by now, so a failure to read its receipt must not pass for a failure to save.
    const [receipt] = await book.receipts
      .list({ payment_id: id })
      .toArray()
      .catch(() => []);
    return {
      text: outcome(reply, `Payment of ${formatMoney(amount, details)} recorded.${rest}`),
      link: receipt
        ? { href: url + receipt.path, label: `Receipt ${receipt.number}` }
        : { href: linkTo("fees/payments", { payment: id }), label: "Open the payment" },
    };
  }

  return (
    <Form
      id="record-payment"
      initial={{ payer, date: today(), method: "transfer" }}
      action="Record the payment"
      submit={record}
      onDone={close}
    >
      <PayerField />
      <div class="row">
        <Field name="amount" label="Amount" type="money" />
        <Field name="date" label="Paid on" type="date" />
      </div>
      <MethodAndAccount />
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

function MethodAndAccount() {
  const { values } = useForm();
  const assets = useAccountChoices(({ type, archived, managed_as }) => type === "asset" && !archived && !managed_as);
  const usual = values.method === "cash" ? "cash" : "bank";
  // A book may have come with codes of its own.
  const likely =
    assets.find(([code]) => code === usual) ?? assets.find(([, name]) => name.toLowerCase().includes(usual));
  return (
    <div class="row">
      <Field
        name="method"
        label="Paid by"
        choices={Object.entries(METHODS)}
        onChange={(method): Values => ((method === "cash") === (values.method === "cash") ? {} : { account: "" })}
      />
      <AccountField key={usual} name="account" label="Paid into" types={["asset"]} usual={likely?.[0]} />
    </div>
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
