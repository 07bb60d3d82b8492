import { type Credit, formatMoney } from "../../../../shared/index.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typed, typedAmount } from "../../ui/amounts.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { Field } from "../../ui/fields.tsx";
import { FieldError, Form, useForm, type Values } from "../../ui/form.tsx";
import { Dialog, Opener } from "../../ui/layout.tsx";
import { outcome } from "../../ui/outcome.ts";
import { Table } from "../../ui/table.tsx";
import { Day, labelOf, Money, words } from "../../ui/text.tsx";
import { CREDIT_KINDS } from "./credits.tsx";
import { Landing } from "./landing.tsx";

/** Each time that some of a credit was taken back, with its undo. */
export function Returns({ credit }: { credit: Credit }) {
  const { book } = useSession();
  return (
    <>
      <Table
        label="Taken back"
        rows={credit.returns}
        empty=""
        columns={[
          { heading: "Taken back by", cell: ({ kind, reason }) => [words(kind), reason].filter(Boolean).join(": ") },
          { heading: "Date", cell: ({ date }) => <Day of={date} /> },
          { heading: "Amount", numeric: true, cell: ({ amount }) => <Money of={amount} /> },
          {
            heading: "",
            numeric: true,
            cell: ({ id, kind, void_reason }) =>
              void_reason
                ? `Undone: ${void_reason}`
                : credit.method !== "gateway" && (
                    <Opener opens={{ undo: id }} needs="post">
                      Undo the {kind}
                    </Opener>
                  ),
          },
        ]}
      />
      <Dialog param="undo" title="Undo" needs="post">
        {(id, close) => {
          const taken = credit.returns.find((one) => one.id === id);
          return (
            taken && (
              <Confirm
                id={`undo-return:${id}`}
                action={`Undo the ${taken.kind}`}
                reason
                onDone={close}
                submit={async ({ reason = "" }) =>
                  outcome(await book.billing.credits.voidReturn(id, reason), `${words(taken.kind)} undone.`)
                }
              >
                The <Money of={taken.amount} /> counts again, as if the {taken.kind} had never been recorded.
                {taken.kind === "refund" && " Any credit note that came with it is voided."}
                <Landing date={taken.date} />
              </Confirm>
            )
          );
        }}
      </Dialog>
    </>
  );
}

export function ReturnActions({ credit }: { credit: Credit }) {
  const { book, today } = useSession();
  const { id, kind, method, state } = credit;
  const name = labelOf(CREDIT_KINDS, kind);
  const noun = name.toLowerCase();
  if (state === "void" || state === "bounced") return null;
  return (
    <>
      <div class="actions">
        {(kind === "payment" ? credit.returned < credit.amount : kind !== "write_off" && credit.unused > 0n) && (
          <Opener opens={{ refund: id }}>Refund</Opener>
        )}
        {kind === "payment" && method !== "cash" && <Opener opens={{ bounce: id }}>Mark as bounced</Opener>}
        <Opener opens={{ void: id }}>Void</Opener>
      </div>
      <Dialog param="refund" title="Record a refund">
        {(_, close) => <Refund credit={credit} close={close} />}
      </Dialog>
      <Dialog param="bounce" title="Mark as bounced">
        {(_, close) => (
          <Form
            id={`bounce:${id}`}
            initial={{ date: today() }}
            action="Mark as bounced"
            danger
            onDone={close}
            submit={async ({ reason = "", date }) =>
              outcome(await book.billing.payments.bounce({ payment_id: id, reason, date }), "Marked as bounced.")
            }
          >
            <p>
              The <Money of={credit.amount} /> leaves the bank. Its invoices reopen, and late fees count it as never
              paid.
            </p>
            <Field name="date" label="Bounced on" type="date" />
            <Field name="reason" label="Reason" />
          </Form>
        )}
      </Dialog>
      <Dialog param="void" title={`Void this ${noun}`}>
        {(_, close) => (
          <Confirm
            id={`void-credit:${id}`}
            action={`Void the ${noun}`}
            danger
            reason
            onDone={close}
            submit={async ({ reason = "" }) => outcome(await book.billing.credits.void(id, reason), `${name} voided.`)}
          >
            The <Money of={credit.amount} /> of <Day of={credit.true_date} /> is undone as if it had never been
            recorded, and its invoices reopen, with any late fees that brings.
            {kind === "payment" && " If you gave the money back, record a refund instead."}
            {state !== "standing" && " The payer then also owes what was refunded of it."}
            <Landing date={credit.date} />
          </Confirm>
        )}
      </Dialog>
    </>
  );
}

function Refund({ credit, close }: { credit: Credit; close(): void }) {
  const { book, details, today } = useSession();
  const remaining = credit.amount - credit.returned;

  function send(values: Values, key: string, dry_run: boolean) {
    const { reason = "", date, account, lower, note_account = "" } = values;
    const amount = typedAmount(values, "amount", details);
    const credit_note = lower ? { account: note_account } : undefined;
    const refund = { key, payment_id: credit.id, amount, reason, date, account, credit_note };
    return book.billing.payments.refund(refund, { dry_run });
  }

  async function preview(values: Values, key: string) {
    const amount = typedAmount(values, "amount", details);
    if (amount > remaining)
      throw new FieldError("amount", `Only ${formatMoney(remaining, details)} is left to refund.`);
    if (amount <= credit.unused) return null;
    await send(values, key, true);
    return (
      <p>
        <Money of={amount - credit.unused} /> of this refund had paid invoices.{" "}
        {values.lower ? "A credit note lowers those fees by as much." : "The payer will owe that again."}
      </p>
    );
  }

  return (
    <Form
      id={`refund:${credit.id}`}
      initial={{
        amount: typed(credit.unused > 0n ? credit.unused : remaining, details),
        date: today(),
        account: credit.kind === "payment" ? credit.account : "",
      }}
      fields={{ "credit_note.account": "note_account" }}
      action="Record the refund"
      preview={preview}
      submit={async (values, key) => outcome(await send(values, key, false), "Refund recorded.")}
      onDone={close}
    >
      <p>
        This records money that you gave back.{" "}
        {credit.unused > 0n ? (
          <>
            <Money of={credit.unused} /> is unused, and goes back first. Any more reopens invoices.
          </>
        ) : (
          "All of it has paid invoices, which reopen."
        )}
      </p>
      <div class="row">
        <Field name="amount" label="Amount" type="money" />
        <Field name="date" label="Refunded on" type="date" />
      </div>
      <AccountField name="account" label="Paid from" types={["asset"]} usual="bank" />
      <Field name="reason" label="Reason" />
      <Field name="lower" label="Lower the fees too, so that nothing is owed again" type="checkbox" />
      <NoteAccount />
    </Form>
  );
}

function NoteAccount() {
  if (!useForm().values.lower) return null;
  return <AccountField name="note_account" label="Counted as" types={["expense", "income"]} usual="concessions" />;
}
