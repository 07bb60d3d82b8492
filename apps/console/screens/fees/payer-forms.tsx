import { formatMoney, LedgerError, type Payer } from "../../../../shared/index.ts";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { typedAmount } from "../../ui/amounts.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { Copyable } from "../../ui/copyable.tsx";
import { Field } from "../../ui/fields.tsx";
import { FieldError, Form, useForm, type Values } from "../../ui/form.tsx";
import { InstitutionField } from "../../ui/institutions.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { outcome } from "../../ui/outcome.ts";
import { LATE_FEE_FIELDS, LateFeeFields, lateFeeIn } from "./late-fee.tsx";
import { asStored } from "./payer-field.tsx";

interface PayerProps {
  payer: Payer;
  close(): void;
}

export function PayerForm({ payer, close }: { payer?: Payer; close(): void }) {
  const { book } = useSession();

  async function save({ code = "", name = "", phone, email }: Values) {
    const given = { name, phone: phone ? asStored(phone) : null, email: email || null };
    if (payer) {
      const { status } = await book.billing.payers.update(payer.code, given);
      return status === "replayed" ? "Nothing was changed." : `${name} saved.`;
    }
    const { status } = await book.billing.payers.create({ code, ...given }).catch(async (error) => {
      if (!(error instanceof LedgerError && error.code === "key_conflict")) throw error;
      throw new FieldError("code", `${(await book.billing.payers.get(code)).payer.name} has this code already.`);
    });
    return {
      text: status === "replayed" ? `${name} had already been added.` : `${name} saved.`,
      link: { href: linkTo("fees/payers", { payer: code }), label: "Open their account" },
    };
  }

  return (
    <Form
      id={`payer:${payer?.code ?? ""}`}
      initial={payer && { name: payer.name, phone: payer.phone ?? "", email: payer.email ?? "" }}
      action={payer ? "Save" : "Add the payer"}
      onDone={close}
      submit={save}
    >
      <div class="row">
        <Field name="name" label="Name" />
        {!payer && <Field name="code" label="Code" hint="Your own number for them. It never changes." />}
      </div>
      <div class="row">
        <Field name="phone" label="Phone" optional hint="Optional. With + and the country's code." />
        <Field name="email" label="Email" optional hint="Optional." />
      </div>
    </Form>
  );
}

export function OpeningDuesForm({ payer, close }: PayerProps) {
  const { book, details, today } = useSession();

  async function record(values: Values, key: string) {
    const size = typedAmount(values, "amount", details);
    const common = { key, payer: payer.code, date: values.date ?? "" };
    const isAdvance = values.side === "advance";
    const reply = await book.billing.recordOpeningDues(
      isAdvance
        ? { ...common, amount: -size }
        : {
            ...common,
            amount: size,
            due_on: values.due_on || undefined,
            subject: values.subject || undefined,
            segment: values.segment || undefined,
            late_fee: lateFeeIn(values, details),
          },
    );
    return outcome(reply, `${isAdvance ? "An advance" : "Opening dues"} of ${formatMoney(size, details)} recorded.`);
  }

  return (
    <Form
      id={`opening:${payer.code}`}
      initial={{ side: "owed", date: today() }}
      fields={LATE_FEE_FIELDS}
      action="Record it"
      submit={record}
      onDone={close}
    >
      <p>What stood between you and {payer.name} when you began this book. It is not counted as income.</p>
      <div class="row">
        <Field name="side" label="They" choices={Object.entries({ owed: "Owed", advance: "Had paid in advance" })} />
        <Field name="amount" label="Amount" type="money" />
        <Field name="date" label="As of" type="date" />
      </div>
      <OwedTerms />
    </Form>
  );
}

function OwedTerms() {
  if (useForm().values.side === "advance") return null;
  return (
    <>
      <div class="row">
        <Field name="subject" label="For" optional hint="Optional. A student, say." />
        <Field name="due_on" label="Due on" type="date" optional hint="Optional. It gives the dues their age." />
        <InstitutionField />
      </div>
      <LateFeeFields />
    </>
  );
}

export function PaymentLink({ payer }: { payer: Payer }) {
  const { book } = useSession();
  return (
    <Loaded from={useLoad(() => book.billing.payerLink(payer.code))}>
      {({ page_url }) =>
        page_url ? (
          <>
            <p>For 30 days, anyone with this link can see what {payer.name} owes, pay it and open their receipts.</p>
            <Copyable label="Link" text={page_url} />
          </>
        ) : (
          <p class="notice warn">This project has no payer's page yet. Whoever runs it must configure its address.</p>
        )
      }
    </Loaded>
  );
}

export function RevokeLinks({ payer, close }: PayerProps) {
  const { book } = useSession();
  async function revoke() {
    await book.billing.payers.revokeLinks(payer.code);
    return "Links revoked.";
  }
  return (
    <Confirm id={`revoke:${payer.code}`} action="Revoke the links" danger onDone={close} submit={revoke}>
      Every link to the page, receipts, invoices and statements of {payer.name} will stop working. You can make new
      ones.
    </Confirm>
  );
}

export function ErasePayer({ payer, close }: PayerProps) {
  const { book } = useSession();
  async function erase({ name = "" }: Values) {
    if (name.trim() !== payer.name.trim()) throw new FieldError("name", `Type “${payer.name}” to go on.`);
    const { name_in_code } = await book.erase.payer(payer.code);
    return `Their details were erased.${name_in_code ? " Their code stays, and it shows some or all of their name." : ""}`;
  }
  return (
    <Form id={`erase:${payer.code}`} action="Erase for good" danger onDone={close} submit={erase}>
      <p>
        The name, phone and email of {payer.name}, and the names on their invoices and receipts, are erased. Their links
        stop working and their schedules end. The code and the figures stay. <strong>This cannot be undone.</strong>
      </p>
      <Field name="name" label="Type their name" />
    </Form>
  );
}
