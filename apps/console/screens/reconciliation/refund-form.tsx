import { formatMoney, parseMoney, type RefundRequest } from "../../../../shared/index.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typed } from "../../ui/amounts.ts";
import { Field } from "../../ui/fields.tsx";
import { findById } from "../../ui/find-by-id.ts";
import { Form, useForm, type Values } from "../../ui/form.tsx";
import { Dialog } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { Money } from "../../ui/text.tsx";

interface RefundProps {
  /** A payer's payment, or money that has no payer. */
  of: { payment_id: string } | { fact_id: string };
  /** The gateway's id of the payment. */
  reference: string;
  remaining: bigint;
  /** What of it pays no invoice, which is the likely refund. */
  unused?: bigint;
  close(): void;
}

const onItsWay = (requests: RefundRequest[]) =>
  requests
    .filter(({ state }) => state === "queued" || state === "sent" || state === "unknown")
    .reduce((sum, { amount }) => sum + amount, 0n);

export function RefundForm({ of, reference, remaining, unused = 0n, close }: RefundProps) {
  const { book, details } = useSession();
  const requests = useLoad(() => book.gateways.refundRequests({ payment: reference }).toArray(), [reference]);
  const hasPayer = "payment_id" in of;

  function ask({ amount = "", reason = "", lowers_fee, account = "" }: Values, key: string, dry_run = false) {
    const credit_note = lowers_fee ? { account } : undefined;
    const refund = { ...of, key, amount: parseMoney(amount, details), reason, credit_note };
    return book.gateways.requestRefund(refund, { dry_run });
  }

  return (
    <Loaded from={requests}>
      {(earlier) => {
        const pending = onItsWay(earlier);
        const likely = (unused > pending ? unused : remaining) - pending;
        return (
          <Form
            id={`gateway-refund:${reference}`}
            initial={{ amount: likely > 0n ? typed(likely, details) : "" }}
            action="Send the money back"
            fields={{ "credit_note.account": "account" }}
            onDone={close}
            preview={async (values, key) => {
              const { request } = await ask(values, key, true);
              return (
                <p>
                  <Money of={request.amount} /> goes back the way that it was paid. Once the gateway has been asked,
                  which is within a minute, that cannot be undone.
                </p>
              );
            }}
            submit={async (values, key) => {
              const { status, request } = await ask(values, key);
              const amount = formatMoney(request.amount, details);
              return status === "replayed" ? `${amount} had already been requested.` : `Refund of ${amount} requested.`;
            }}
          >
            <p>
              The gateway pays this back, and it shows in the book once that is done.
              {hasPayer && " It comes out of unused credit first, then reopens invoices."}
            </p>
            {pending > 0n && <p class="notice warn">{formatMoney(pending, details)} is already on its way back.</p>}
            <Field name="amount" label="Amount" type="money" />
            <Field name="reason" label="Reason" />
            {hasPayer && <LowerFee />}
          </Form>
        );
      }}
    </Loaded>
  );
}

/** For money that is no payer's: it is unapplied, or went to a wallet or an account. */
export function RefundByFact() {
  return (
    <Dialog param="refund-fact" title="Refund through the gateway" needs="post">
      {(id, close) => <FactRefund id={id} close={close} />}
    </Dialog>
  );
}

function FactRefund({ id, close }: { id: string; close(): void }) {
  const { book } = useSession();
  return (
    <Loaded from={useLoad(() => findById(id, (paging) => book.gateways.facts(paging)), [id])}>
      {(fact) =>
        fact ? (
          <RefundForm
            of={{ fact_id: id }}
            reference={fact.reference}
            remaining={fact.deposit_id ? fact.amount - fact.surcharge : fact.unapplied}
            close={close}
          />
        ) : (
          <p class="empty">There is no such payment.</p>
        )
      }
    </Loaded>
  );
}

function LowerFee() {
  return (
    <>
      <Field name="lowers_fee" label="Lower the fee too, so that they do not owe it again" type="checkbox" />
      {useForm().values.lowers_fee && (
        <AccountField name="account" label="Count it under" types={["income", "expense"]} usual="concessions" />
      )}
    </>
  );
}
