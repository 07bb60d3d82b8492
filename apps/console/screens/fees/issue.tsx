import { type Denomination, formatMoney, type LateFee, parseMoney } from "../../../../shared/index.ts";
import { useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { Field, useAccountChoices } from "../../ui/fields.tsx";
import { Form, useForm, type Values } from "../../ui/form.tsx";
import { titleOf } from "./invoices.tsx";
import { PayerField } from "./payer-field.tsx";

const lineNumbers = (values: Values) => Array.from({ length: Number(values.lines) }, (_, index) => index + 1);

function lateFeeOf(values: Values, denomination: Denomination): LateFee | undefined {
  const { late, late_size = "", late_account = "", every, grace, cap } = values;
  if (!late) return undefined;
  // A percentage has two decimals in basis points, as a rupee has in paise.
  const size =
    late === "flat"
      ? { flat: parseMoney(late_size, denomination) }
      : { basis_points: Number(parseMoney(late_size.replace("%", ""), { ...denomination, exponent: 2 })) };
  return {
    ...size,
    account: late_account,
    every: (every || undefined) as LateFee["every"],
    grace_days: grace ? Number(grace) : undefined,
    cap: cap ? parseMoney(cap, denomination) : undefined,
  };
}

export function IssueInvoice({ close }: { close(): void }) {
  const { book, details } = useSession();
  const payer = useRoute().params.get("payer") ?? "";

  async function issue(values: Values, key: string) {
    const { payer = "", date = "", due_on = "", subject } = values;
    const lines = lineNumbers(values).map((line) => ({
      account: values[`account${line}`] ?? "",
      amount: parseMoney(values[`amount${line}`] ?? "", details),
      description: values[`description${line}`] || undefined,
    }));
    const terms = { payer, date, due_on, lines, subject: subject || undefined, late_fee: lateFeeOf(values, details) };
    const { invoice } = await book.billing.invoices.issue({ key, ...terms });
    return `${titleOf(invoice)} issued for ${formatMoney(invoice.total, details)}.`;
  }

  return (
    <Form
      id="issue-invoice"
      initial={{ payer, date: details.today, lines: "1" }}
      action="Issue the invoice"
      submit={issue}
      onDone={close}
    >
      <PayerField />
      <div class="row">
        <Field name="subject" label="For" optional hint="Optional. A student, say." />
        <Field name="date" label="Issued on" type="date" />
        <Field name="due_on" label="Due on" type="date" />
      </div>
      <Lines />
      <LateFeeTerms />
    </Form>
  );
}

function Lines() {
  const { values, set } = useForm();
  const choices = useAccountChoices(
    ({ archived, managed_as, type }) => !archived && !managed_as && type !== "asset" && type !== "equity",
  );
  const count = Number(values.lines);
  return (
    <>
      {lineNumbers(values).map((line) => (
        <div class="row">
          <Field name={`account${line}`} label={`Fee head ${line}`} choices={choices} />
          <Field name={`description${line}`} label={`Description ${line}`} optional />
          <Field name={`amount${line}`} label={`Amount ${line}`} type="money" />
        </div>
      ))}
      <div class="heading">
        <small>Give a concession as a negative amount.</small>
        <div class="actions">
          {count > 1 && (
            <button type="button" onClick={() => set({ lines: String(count - 1) })}>
              Remove the last line
            </button>
          )}
          <button type="button" onClick={() => set({ lines: String(count + 1) })}>
            Add a line
          </button>
        </div>
      </div>
    </>
  );
}

const LATE_FEES = { "": "None", flat: "A flat amount", rate: "A percentage" };
const RHYTHMS = { "": "Once", day: "Every day", week: "Every week", month: "Every month" };

function LateFeeTerms() {
  const { late } = useForm().values;
  return (
    <>
      <div class="row">
        <Field name="late" label="Late fee" optional choices={Object.entries(LATE_FEES)} />
        {late && (
          <Field name="late_size" label={late === "flat" ? "Late fee amount" : "Percent of dues"} type="money" />
        )}
        {late && <Field name="every" label="Charged" optional choices={Object.entries(RHYTHMS)} />}
      </div>
      {late && (
        <div class="row">
          <Field name="grace" label="Days of grace" type="number" optional />
          <Field name="cap" label="At most, in all" type="money" optional />
          <AccountField name="late_account" label="Counted as" types={["income"]} usual="late_fees" />
        </div>
      )}
    </>
  );
}
