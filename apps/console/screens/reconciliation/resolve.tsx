import { type Connection, type ListedDiscrepancy, parseMoney, type Resolution } from "../../../../shared/index.ts";
import { abs } from "../../../../shared/money/arithmetic.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typed } from "../../ui/amounts.ts";
import { type Choices, Field, useAccountNames } from "../../ui/fields.tsx";
import { FieldError, Form, useForm, type Values } from "../../ui/form.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { Day, Money } from "../../ui/text.tsx";

const DIRECTIONS = {
  "": "None: only keep the note",
  take: "Take from clearing: the gateway paid less",
  add: "Add to clearing: the gateway paid more",
};

export function Resolve({ one, close }: { one: ListedDiscrepancy; close(): void }) {
  const { book, details, today } = useSession();
  const nameOf = useAccountNames();
  const { id, suggestion } = one;
  const mayCorrectPayer = suggestion?.to === "payer";
  const whose = one.payer_name ?? "The payer";

  function resolutionOf({ note = "", direction, side, account = "", amount = "", date }: Values): Resolution {
    if (!direction) return { discrepancy_id: id, note };
    const size = parseMoney(amount, details);
    if (size <= 0n) throw new FieldError("amount", "The correction's amount must be above zero.");
    const signed = direction === "take" ? -size : size;
    const correction = side === "payer" ? { payer: true as const, amount: signed } : { account, date, amount: signed };
    return { discrepancy_id: id, note, correction };
  }

  async function preview(values: Values) {
    const resolution = resolutionOf(values);
    if (!resolution.correction) return null;
    await book.reconciliation.resolve(resolution, { dry_run: true });
    const amount = BigInt(resolution.correction.amount);
    return (
      <p>
        What the gateway holds for you {amount < 0n ? "falls" : "rises"} by <Money of={abs(amount)} />.{" "}
        {values.side === "payer" ? (
          `${whose}'s balance and invoices follow, and a corrected payment gets a new receipt.`
        ) : (
          <>
            The other side goes to {nameOf(values.account ?? "")}, on <Day of={values.date ?? null} />.
          </>
        )}
      </p>
    );
  }

  const initialFor = (connection?: Connection): Values => ({
    date: today(),
    side: mayCorrectPayer ? "payer" : "account",
    ...(suggestion && {
      direction: suggestion.amount < 0n ? "take" : "add",
      amount: typed(abs(suggestion.amount), details),
      account: connection?.accounts.gateway_fees ?? "",
    }),
  });

  const sides: Choices = [
    ["payer", `${whose}: correct the ${one.subject.replaceAll("_", " ")} itself`],
    ["account", "An account"],
  ];
  return (
    <Loaded from={useLoad(() => book.gateways.list().toArray())}>
      {(connections) => (
        <Form
          id={`resolve:${id}`}
          initial={initialFor(connections.find((connection) => connection.id === one.connection_id))}
          fields={{ "correction.amount": "amount", "correction.account": "account", "correction.date": "date" }}
          action="Resolve"
          preview={preview}
          onDone={close}
          submit={async (values) => {
            const { status } = await book.reconciliation.resolve(resolutionOf(values));
            return status === "replayed" ? "It had already been resolved." : "Discrepancy resolved.";
          }}
        >
          <Field name="note" label="What happened" />
          <Field
            name="direction"
            label="Correction"
            optional
            choices={Object.entries(DIRECTIONS)}
            hint={suggestion && "The one suggested makes the book agree with the gateway."}
          />
          <Correction sides={mayCorrectPayer ? sides : undefined} />
        </Form>
      )}
    </Loaded>
  );
}

function Correction({ sides }: { sides?: Choices }) {
  const { direction, side } = useForm().values;
  if (!direction) return null;
  return (
    <>
      {sides && <Field name="side" label="The other side" choices={sides} />}
      <div class="row">
        <Field name="amount" label="Amount" type="money" />
        {side === "account" && (
          <>
            <AccountField name="account" label="Other account" />
            <Field name="date" label="Date" type="date" />
          </>
        )}
      </div>
    </>
  );
}

export function UndoResolution({ id, close }: { id: string; close(): void }) {
  const { book } = useSession();
  async function undo({ reason = "" }: Values) {
    const { status } = await book.reconciliation.voidResolution(id, reason);
    return status === "replayed" ? "It had already been undone." : "The discrepancy is open again.";
  }
  return (
    <Form id={`undo-resolution:${id}`} action="Undo the resolution" danger submit={undo} onDone={close}>
      <Field name="reason" label="Reason" hint="Its correction, if it has one, is reversed." />
    </Form>
  );
}
