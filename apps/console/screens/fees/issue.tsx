import { type Denomination, formatMoney, type Invoice, type NewInvoice } from "../../../../shared/index.ts";
import { linkTo, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typed, typedAmount } from "../../ui/amounts.ts";
import { Field } from "../../ui/fields.tsx";
import { Form, useForm, type Values } from "../../ui/form.tsx";
import { InstitutionField } from "../../ui/institutions.tsx";
import { outcome } from "../../ui/outcome.ts";
import { Instalments, InvoiceLines } from "./invoice-lines.tsx";
import { titleOf } from "./invoices.tsx";
import { LATE_FEE_FIELDS, LateFeeFields, lateFeeAsValues, lateFeeIn } from "./late-fee.tsx";
import { PayerField } from "./payer-field.tsx";
import { Rows, rowNumbers, rowsAsValues } from "./rows.tsx";

function invoiceIn(values: Values, denomination: Denomination): Omit<NewInvoice, "key"> {
  const fees = rowNumbers(values, "lines").map((row) => ({
    account: values[`account${row}`] ?? "",
    description: values[`description${row}`] || undefined,
    amount: typedAmount(values, `amount${row}`, denomination),
  }));
  const concessions = rowNumbers(values, "concessions").map((row) => ({
    account: values[`off_account${row}`] ?? "",
    description: values[`off_description${row}`] || undefined,
    amount: -typedAmount(values, `off_amount${row}`, denomination),
  }));
  const instalments = rowNumbers(values, "instalments").map((row) => ({
    due_on: values[`part_due_on${row}`] ?? "",
    amount: values[`part_amount${row}`] ? typedAmount(values, `part_amount${row}`, denomination) : undefined,
  }));
  return {
    payer: values.payer ?? "",
    date: values.date ?? "",
    subject: values.subject || undefined,
    segment: values.segment || undefined,
    memo: values.memo || undefined,
    lines: [...fees, ...concessions],
    late_fee: lateFeeIn(values, denomination),
    ...(instalments.length > 0 ? { instalments } : { due_on: values.due_on }),
  };
}

function invoiceAsValues(invoice: Invoice, denomination: Denomination): Values {
  const fees = invoice.lines
    .filter(({ amount }) => amount > 0n)
    .map(({ account, description = "", amount }) => ({ account, description, amount: typed(amount, denomination) }));
  const concessions = invoice.lines
    .filter(({ amount }) => amount < 0n)
    .map(({ account, description = "", amount }) => ({
      off_account: account,
      off_description: description,
      off_amount: typed(-amount, denomination),
    }));
  const instalments = invoice.instalments.map(({ due_on, amount }) => ({
    part_due_on: due_on,
    part_amount: typed(amount, denomination),
  }));
  return {
    payer: invoice.payer,
    date: invoice.date,
    due_on: invoice.due_on,
    subject: invoice.subject ?? "",
    segment: invoice.segment ?? "",
    memo: invoice.memo ?? "",
    ...rowsAsValues("lines", fees),
    ...rowsAsValues("concessions", concessions),
    ...rowsAsValues("instalments", instalments),
    ...lateFeeAsValues(invoice.late_fee, denomination),
  };
}

/** With `replaces`, it opens on that void invoice and takes over its payments. */
export function IssueInvoice({ replaces, close }: { replaces?: Invoice; close(): void }) {
  const { book, details, today } = useSession();
  const payer = useRoute().params.get("payer") ?? "";
  const send = (values: Values, key: string, dry_run: boolean) =>
    book.billing.invoices.issue({ key, ...invoiceIn(values, details), replaces: replaces?.id }, { dry_run });

  return (
    <Form
      id={`issue-invoice:${replaces?.id ?? ""}`}
      initial={replaces ? invoiceAsValues(replaces, details) : { payer, date: today(), due_on: today(), lines: "1" }}
      fields={{ ...LATE_FEE_FIELDS, "instalments[].due_on": "part_due_on", "instalments[].amount": "part_amount" }}
      action="Issue the invoice"
      preview={async (values, key) => {
        const { invoice } = await send(values, key, true);
        return (
          <>
            <InvoiceLines invoice={invoice} />
            <Instalments invoice={invoice} />
          </>
        );
      }}
      submit={async (values, key) => {
        const reply = await send(values, key, false);
        const { invoice } = reply;
        return {
          text: outcome(reply, `${titleOf(invoice)} issued for ${formatMoney(invoice.total, details)}.`),
          link: { href: linkTo("fees/invoices", { invoice: invoice.id }), label: "Open the invoice" },
        };
      }}
      onDone={close}
    >
      {!replaces && <PayerField />}
      <div class="row">
        <Field name="subject" label="For" optional hint="Optional. A student, say." />
        <Field name="date" label="Issued on" type="date" />
        <InstitutionField />
      </div>
      <Rows list="lines" noun="fee" least={1} fields={["account", "description", "amount"]}>
        {(row) => (
          <>
            <AccountField
              name={`account${row}`}
              label={`Fee head ${row + 1}`}
              types={["income", "liability"]}
              usual="tuition"
            />
            <Field name={`description${row}`} label={`Description ${row + 1}`} optional />
            <Field name={`amount${row}`} label={`Amount ${row + 1}`} type="money" />
          </>
        )}
      </Rows>
      <Rows list="concessions" noun="concession" fields={["off_account", "off_description", "off_amount"]}>
        {(row) => (
          <>
            <AccountField
              name={`off_account${row}`}
              label={`Concession ${row + 1}`}
              types={["expense", "income"]}
              usual="concessions"
            />
            <Field name={`off_description${row}`} label={`Given for ${row + 1}`} optional />
            <Field name={`off_amount${row}`} label={`Amount off ${row + 1}`} type="money" />
          </>
        )}
      </Rows>
      <DueDates />
      <LateFeeFields />
      <Field name="memo" label="Note" optional hint="Optional. It is printed on the invoice." />
    </Form>
  );
}

function DueDates() {
  const inParts = rowNumbers(useForm().values, "instalments").length > 0;
  return (
    <>
      {!inParts && <Field name="due_on" label="Due on" type="date" />}
      <Rows list="instalments" noun="instalment" fields={["part_due_on", "part_amount"]}>
        {(row) => (
          <>
            <Field name={`part_due_on${row}`} label={`Instalment ${row + 1} is due on`} type="date" />
            <Field name={`part_amount${row}`} label={`Amount of instalment ${row + 1}`} type="money" optional />
          </>
        )}
      </Rows>
      {inParts && <small>Instalments with no amount share the rest equally.</small>}
    </>
  );
}
