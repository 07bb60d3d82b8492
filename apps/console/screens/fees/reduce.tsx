import { formatMoney, type Invoice } from "../../../../shared/index.ts";
import { useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typed, typedAmount } from "../../ui/amounts.ts";
import { Field } from "../../ui/fields.tsx";
import { Form, type Values } from "../../ui/form.tsx";
import { Dialog } from "../../ui/layout.tsx";
import { outcome } from "../../ui/outcome.ts";
import { InvoiceField } from "./payments.tsx";

interface ReduceProps {
  /** Its value is `credit_note` or `write_off`. */
  param: string;
  payer: string;
  invoice?: Invoice;
  owed: bigint;
}

/** The dialog for a credit note or a write-off. */
export function ReduceDues({ param, payer, invoice, owed }: ReduceProps) {
  const { book, details, today } = useSession();
  const isWriteOff = useRoute().params.get(param) === "write_off";

  async function reduce(values: Values, key: string) {
    const { account = "", date, memo } = values;
    const invoices = values.invoice ? [values.invoice] : undefined;
    const given = { key, payer, account, date, memo, invoices, amount: typedAmount(values, "amount", details) };
    const reply = await (isWriteOff ? book.billing.credits.writeOff(given) : book.billing.credits.note(given));
    const { amount, unused } = reply.credit;
    const sum = formatMoney(amount, details);
    const rest = unused > 0n ? ` ${formatMoney(unused, details)} of it is kept as credit.` : "";
    return outcome(reply, isWriteOff ? `${sum} written off.` : `Credit note of ${sum} issued.${rest}`);
  }

  return (
    <Dialog param={param} title={isWriteOff ? "Write off dues" : "Issue a credit note"} needs="post">
      {(kind, close) => (
        <Form
          id={`${kind}:${payer}:${invoice?.id ?? ""}`}
          initial={{ payer, invoice: invoice?.id ?? "", date: today(), amount: isWriteOff ? typed(owed, details) : "" }}
          action={isWriteOff ? "Write it off" : "Issue the credit note"}
          submit={reduce}
          onDone={close}
        >
          <p>
            {isWriteOff
              ? "This gives up dues that will never be paid."
              : "This lowers the fees. Anything beyond what is owed is kept as the payer's credit."}{" "}
            No money moves.
          </p>
          <div class="row">
            <Field name="amount" label="Amount" type="money" />
            <Field name="date" label="Date" type="date" />
          </div>
          <AccountField
            name="account"
            label="Counted as"
            types={["expense", "income"]}
            usual={isWriteOff ? "bad_debts" : "concessions"}
          />
          {!invoice && <InvoiceField />}
          <Field name="memo" label="Reason" />
        </Form>
      )}
    </Dialog>
  );
}
