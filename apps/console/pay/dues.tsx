import { useState } from "preact/hooks";
import { formatMoney } from "../../../shared/money.ts";
import { formatDay } from "../ui/text.tsx";
import type { Account, Invoice } from "./checkout.ts";
import { GATEWAY_NAMES } from "./gateways.ts";
import type { Payment } from "./payment.ts";

const sum = (invoices: Invoice[]) => invoices.reduce((total, { due }) => total + due, 0n);

export function Dues({ account, payment }: { account: Account; payment: Payment }) {
  const { book, invoices, gateways, credit } = account;
  const [leftOut, setLeftOut] = useState<string[]>([]);
  if (invoices.length === 0) {
    return (
      <section class="card">
        <h2>Nothing is due</h2>
        <p class="soft">
          {credit > 0n
            ? `You have ${formatMoney(credit, book)} in credit for your next invoice.`
            : "You are all paid up."}
        </p>
      </section>
    );
  }

  const chosen = invoices.filter(({ id }) => !leftOut.includes(id));
  const choice = {
    amount: sum(chosen),
    invoices: chosen.length < invoices.length ? chosen.map(({ id }) => id) : undefined,
  };
  const paying = payment.stage === "paying";
  const toggle = (id: string) =>
    setLeftOut(leftOut.includes(id) ? leftOut.filter((other) => other !== id) : [...leftOut, id]);
  const label = chosen.length > 0 ? `Pay ${formatMoney(choice.amount, book)}` : "Choose what to pay";

  return (
    <section class="card">
      <h2>{payment.stage === "paid" ? "Still due" : "Due"}</h2>
      <p class="owed money">{formatMoney(sum(invoices), book)}</p>
      {invoices.map((invoice) => (
        <label key={invoice.id} class="item">
          <input
            hidden={gateways.length === 0}
            type="checkbox"
            checked={chosen.includes(invoice)}
            disabled={paying}
            onChange={() => toggle(invoice.id)}
          />
          <About invoice={invoice} book={book} />
          <span class="money">{formatMoney(invoice.due, book)}</span>
        </label>
      ))}
      {gateways.map((gateway) => (
        <button
          type="button"
          class="primary"
          disabled={paying || chosen.length === 0}
          onClick={() => payment.pay({ ...choice, gateway })}
        >
          {paying ? "Opening the payment page…" : label}
          {!paying && chosen.length > 0 && ` with ${GATEWAY_NAMES[gateway]}`}
        </button>
      ))}
      {gateways.length === 0 && <p class="notice">{book.name} does not take payments online. Ask them how to pay.</p>}
    </section>
  );
}

function About({ invoice, book }: { invoice: Invoice; book: Account["book"] }) {
  const { subject, number, lines, due_on, late_fees, settled } = invoice;
  const late = due_on < book.today;
  return (
    <span class="what">
      <strong>{subject ?? number ?? "Earlier dues"}</strong>
      <small>{lines.flatMap(({ description }) => description ?? []).join(", ")}</small>
      {subject && <small>{number}</small>}
      <small class={late ? "late" : undefined}>
        {late ? "Was due" : "Due"} on {formatDay(due_on, book)}
      </small>
      {late_fees > 0n && <small>Late fees: {formatMoney(late_fees, book)}</small>}
      {settled > 0n && <small>Paid or credited: {formatMoney(settled, book)}</small>}
    </span>
  );
}
