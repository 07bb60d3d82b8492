import type { Book, Invoice, InvoiceChange, RecordedWaiver } from "../../../../shared/index.ts";
import { useSession } from "../../session.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { Field } from "../../ui/fields.tsx";
import { Form } from "../../ui/form.tsx";
import { useInstitutions } from "../../ui/institutions.tsx";
import { Dialog, Facts, Opener } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { outcome } from "../../ui/outcome.ts";
import { Table } from "../../ui/table.tsx";
import { Day, Money } from "../../ui/text.tsx";
import { CreditState, linkToCredit, nameOfCredit } from "./credits.tsx";
import { Instalments, InvoiceLines } from "./invoice-lines.tsx";
import { InvoiceState, linkToInvoice, nextDueOn, titleOf } from "./invoices.tsx";
import { IssueInvoice } from "./issue.tsx";
import { Landing } from "./landing.tsx";
import { describeLateFee } from "./late-fee.tsx";
import { NamedPayerLink } from "./payer-field.tsx";
import { ReduceDues } from "./reduce.tsx";

/** Whatever has ever met the invoice, with what it meets now. */
function creditsIn(book: Book, history: InvoiceChange[]) {
  const met = new Map<string, bigint>();
  for (const { cause, credit_id, amount } of history) {
    if (cause === "allocation" && credit_id) met.set(credit_id, (met.get(credit_id) ?? 0n) - amount);
  }
  return Promise.all([...met].map(async ([id, part]) => ({ ...(await book.billing.credits.get(id)).credit, part })));
}

async function successorOf(book: Book, { id, payer, state }: Invoice) {
  if (state !== "void") return undefined;
  for await (const later of book.billing.invoices.list({ payer })) {
    if (later.replaces === id) return later;
    if (later.id === id) break;
  }
  return undefined;
}

export function InvoiceDetails({ id }: { id: string }) {
  const { book, details, url, can } = useSession();
  const institutions = useInstitutions();
  const found = useLoad(async () => {
    const { invoice, history, waivers } = await book.billing.invoices.get(id);
    const [credits, successor, pdf] = await Promise.all([
      creditsIn(book, history),
      successorOf(book, invoice),
      invoice.number && can("post") ? book.billing.invoices.link(id) : undefined,
    ]);
    return { invoice, waivers, credits, successor, pdf };
  }, [id]);
  return (
    <Loaded from={found}>
      {({ invoice, waivers, credits, successor, pdf }) => (
        <>
          <Facts
            of={{
              Number: titleOf(invoice),
              State: <InvoiceState of={invoice} />,
              Payer: <NamedPayerLink code={invoice.payer} />,
              For: invoice.subject,
              Institution: invoice.segment && institutions.nameOf(invoice.segment),
              "Issued on": <Day of={invoice.date} />,
              "Due on": <Day of={nextDueOn(invoice)} />,
              "Late fee": invoice.late_fee && describeLateFee(invoice.late_fee, details),
              Note: invoice.memo,
              "Voided because": invoice.void_reason,
              Replaces: invoice.replaces && <a href={linkToInvoice(invoice.replaces)}>A void invoice</a>,
              "Replaced by": successor && <a href={linkToInvoice(successor.id)}>{titleOf(successor)}</a>,
              "Comes from": invoice.recovers && <a href={linkToCredit(invoice.recovers)}>A refunded payment</a>,
              "To print": pdf && (
                <a href={url + pdf.path} target="_blank" rel="noreferrer">
                  Invoice as a PDF
                </a>
              ),
            }}
          />
          <InvoiceLines invoice={invoice} />
          <Instalments invoice={invoice} />
          {credits.length > 0 && (
            <Table
              label="Payments and credits towards it"
              rows={credits}
              empty=""
              columns={[
                { heading: "Met by", cell: (row) => <a href={linkToCredit(row.id)}>{nameOfCredit(row)}</a> },
                { heading: "Date", cell: (row) => <Day of={row.true_date} /> },
                { heading: "State", cell: (row) => <CreditState of={row} /> },
                { heading: "Amount", numeric: true, cell: (row) => <Money of={row.part} /> },
              ]}
            />
          )}
          {waivers.length > 0 && <Waivers waivers={waivers} />}
          {can("post") &&
            !successor &&
            (invoice.state === "void" ? <Revivals invoice={invoice} /> : <Corrections invoice={invoice} />)}
        </>
      )}
    </Loaded>
  );
}

function Waivers({ waivers }: { waivers: RecordedWaiver[] }) {
  const { book } = useSession();
  return (
    <>
      <Table
        label="Waivers"
        rows={waivers}
        empty=""
        columns={[
          { heading: "Late fees waived through", cell: ({ date }) => <Day of={date} /> },
          { heading: "Reason", cell: ({ reason, stop }) => (stop ? `${reason} (and no more are charged)` : reason) },
          {
            heading: "",
            numeric: true,
            cell: ({ id, void_reason }) =>
              void_reason ? (
                `Taken back: ${void_reason}`
              ) : (
                <Opener opens={{ unwaive: id }} needs="post">
                  Take back
                </Opener>
              ),
          },
        ]}
      />
      <Dialog param="unwaive" title="Take back a waiver" needs="post">
        {(id, close) => (
          <Confirm
            id={`unwaive:${id}`}
            action="Take it back"
            reason
            onDone={close}
            submit={async ({ reason = "" }) =>
              outcome(await book.billing.invoices.voidWaiver(id, reason), "Waiver taken back.")
            }
          >
            The late fees are owed again, as if they had never been waived.
          </Confirm>
        )}
      </Dialog>
    </>
  );
}

function Corrections({ invoice }: { invoice: Invoice }) {
  const { book } = useSession();
  const { id } = invoice;
  return (
    <>
      <div class="actions">
        {(invoice.late_fees > 0n || (invoice.late_fee && invoice.due > 0n)) && (
          <Opener opens={{ waive: id }}>Waive late fees</Opener>
        )}
        <Opener opens={{ reduce: "credit_note" }}>Credit note</Opener>
        {invoice.due > 0n && <Opener opens={{ reduce: "write_off" }}>Write off</Opener>}
        {!invoice.recovers && <Opener opens={{ void: id }}>Void</Opener>}
      </div>
      <ReduceDues param="reduce" payer={invoice.payer} invoice={invoice} owed={invoice.due} />
      <Dialog param="void" title={`Void ${titleOf(invoice)}`}>
        {(_, close) => (
          <Confirm
            id={`void-invoice:${id}`}
            action="Void the invoice"
            danger
            reason
            onDone={close}
            submit={async ({ reason = "" }) => outcome(await book.billing.invoices.void(id, reason), "Invoice voided.")}
          >
            The invoice of <Money of={invoice.total} /> and its late fees are reversed. What was paid towards it goes to
            the payer's other invoices, or is their credit. You can then restore it, or issue a corrected one.
            <Landing date={invoice.date} />
          </Confirm>
        )}
      </Dialog>
      <Dialog param="waive" title="Waive late fees">
        {(_, close) => (
          <Form
            id={`waive:${id}`}
            action="Waive them"
            onDone={close}
            submit={async ({ reason = "", stop }, key) => {
              const waiver = { key, invoice_id: id, reason, stop: stop === "yes" };
              return outcome(await book.billing.invoices.waiveLateFees(waiver), "Late fees waived.");
            }}
          >
            <p>
              The <Money of={invoice.late_fees} /> charged so far is taken off.
            </p>
            <Field name="reason" label="Reason" />
            <Field name="stop" label="Charge no more late fees on this invoice" type="checkbox" />
          </Form>
        )}
      </Dialog>
    </>
  );
}

function Revivals({ invoice }: { invoice: Invoice }) {
  const { book } = useSession();
  const { id } = invoice;
  return (
    <>
      <div class="actions">
        <Opener opens={{ restore: id }}>Restore</Opener>
        {invoice.number && <Opener opens={{ replace: id }}>Issue a corrected one</Opener>}
      </div>
      <Dialog param="restore" title={`Restore ${titleOf(invoice)}`}>
        {(_, close) => (
          <Confirm
            id={`restore-invoice:${id}`}
            action="Restore the invoice"
            reason
            onDone={close}
            submit={async ({ reason = "" }) =>
              outcome(await book.billing.invoices.restore(id, reason), "Invoice restored.")
            }
          >
            The <Money of={invoice.total} /> is owed again, with its number, its dates and any late fees since.
            <Landing date={invoice.date} />
          </Confirm>
        )}
      </Dialog>
      <Dialog param="replace" title={`Replace ${titleOf(invoice)}`} wide>
        {(_, close) => <IssueInvoice replaces={invoice} close={close} />}
      </Dialog>
    </>
  );
}
