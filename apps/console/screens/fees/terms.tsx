import type { BilledTerm } from "../../../../shared/index.ts";
import { sum } from "../../../../shared/money/arithmetic.ts";
import { linkWith, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { counted } from "../../ui/counted.ts";
import { Card, Dialog, Opener } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { PagedTable, Table } from "../../ui/table.tsx";
import { Day, labelOf, Money } from "../../ui/text.tsx";
import { linkToInvoice } from "./invoices.tsx";
import { PayerLink } from "./payer-field.tsx";
import { useStructureNames } from "./structures.tsx";
import { BillTerm } from "./terms-bill.tsx";

export function Terms() {
  const { book } = useSession();
  const term = useRoute().params.get("term");
  return (
    <div class="stack">
      <div class="heading">
        {term ? (
          <a href={linkWith({ term: null, class: null })}>All terms</a>
        ) : (
          <p class="soft">Bill a whole class at once, from its fee structure.</p>
        )}
        <Opener opens={{ bill: "term", structure: null, rebill: null }} needs="post">
          {term ? "Bill another class" : "Bill a term"}
        </Opener>
      </div>
      {term ? (
        <Term term={term} />
      ) : (
        <PagedTable
          label="Terms"
          list={(paging) => book.billing.terms.list(paging)}
          empty="No term has been billed yet."
          columns={[
            { heading: "Term", cell: (row) => <a href={linkWith({ term: row.term })}>{row.term}</a> },
            { heading: "First billed for", cell: ({ date }) => <Day of={date} /> },
          ]}
        />
      )}
      <Dialog param="bill" title="Bill a term" needs="post" wide>
        {() => <BillTerm />}
      </Dialog>
    </div>
  );
}

function Term({ term }: { term: string }) {
  const { book } = useSession();
  const billed = useLoad(() => book.billing.terms.get(term), [term]);
  return <Loaded from={billed}>{(value) => <TermDetails of={value} />}</Loaded>;
}

// No code has a space.
const EVERY_CLASS = "every class";

function TermDetails({ of: { term, structures, voids } }: { of: BilledTerm }) {
  const nameOf = useStructureNames();
  const shown = useRoute().params.get("class");
  const voidOf = (code: string) => voids.findLast(({ structure }) => (structure ?? code) === code);
  const voidAll = structures.some(({ invoices }) => invoices > 0) && (
    <Opener opens={{ "void-term": EVERY_CLASS }} needs="post">
      Void the term
    </Opener>
  );
  return (
    <>
      <Card title={term} actions={voidAll}>
        <Table
          label="Classes"
          empty=""
          rows={structures}
          columns={[
            {
              heading: "Class",
              cell: (row) => <a href={linkWith({ class: row.structure })}>{nameOf(row.structure)}</a>,
            },
            { heading: "Invoices", numeric: true, cell: ({ invoices }) => invoices },
            { heading: "Billed", numeric: true, cell: ({ total }) => <Money of={total} /> },
            {
              heading: "",
              cell({ structure, invoices }) {
                const rebill = (invoices === 0 && voidOf(structure)?.key) || null;
                return (
                  <div class="actions">
                    <Opener opens={{ bill: "term", structure, rebill }} needs="post">
                      {rebill ? "Bill again" : "Add children"}
                    </Opener>
                    {invoices > 0 && structures.length > 1 && (
                      <Opener opens={{ "void-term": structure }} needs="post">
                        Void the class
                      </Opener>
                    )}
                  </div>
                );
              },
            },
          ]}
        />
        {voids.map(({ key, structure, reason, invoices }) => (
          <div class="notice" key={key}>
            <p>
              {counted(invoices, "invoice")} {structure && `of ${nameOf(structure)}`} voided: {reason}
            </p>
            <Opener opens={{ "restore-term": key }} needs="post">
              Restore
            </Opener>
          </div>
        ))}
      </Card>
      {shown && (
        <Card title={nameOf(shown)}>
          <BilledChildren term={term} structure={shown} />
        </Card>
      )}
      <Dialog param="void-term" title={`Void ${term}`} needs="post">
        {(code, close) => <VoidTerm term={term} structure={code === EVERY_CLASS ? undefined : code} close={close} />}
      </Dialog>
      <Dialog param="restore-term" title={`Restore ${term}`} needs="post">
        {(key, close) => <RestoreTerm voidKey={key} close={close} />}
      </Dialog>
    </>
  );
}

const STATES = { open: "Unpaid", paid: "Settled", void: "Void" };

function BilledChildren({ term, structure }: { term: string; structure: string }) {
  const { book } = useSession();
  return (
    <PagedTable
      label="Children"
      list={(paging) => book.billing.terms.students(term, structure, paging)}
      inputs={[term, structure]}
      empty="Nobody in this class was billed."
      columns={[
        {
          heading: "Child",
          cell: (row) => <a href={linkToInvoice(row.invoice_id)}>{row.subject ?? row.payer_name}</a>,
        },
        { heading: "Payer", cell: (row) => <PayerLink code={row.payer} name={row.payer_name} /> },
        { heading: "State", cell: ({ state }) => labelOf(STATES, state) },
        { heading: "Billed", numeric: true, cell: ({ total }) => <Money of={total} /> },
      ]}
    />
  );
}

function VoidTerm({ term, structure, close }: { term: string; structure?: string; close(): void }) {
  const { book } = useSession();
  const nameOf = useStructureNames();
  return (
    <Confirm
      id={`void-term:${term}:${structure ?? ""}`}
      action="Void the invoices"
      danger
      reason
      onDone={close}
      preview={async () => {
        const { structures } = await book.billing.terms.get(term);
        const voided = structures.filter((row) => (structure ?? row.structure) === row.structure);
        const count = voided.reduce((all, { invoices }) => all + invoices, 0);
        return (
          <p>
            This voids {counted(count, "invoice")}, for <Money of={sum(voided.map(({ total }) => total))} />.
          </p>
        );
      }}
      submit={async ({ reason = "" }, key) => {
        const { invoices } = await book.billing.terms.void({ key, term, structure, reason });
        return invoices > 0 ? `${counted(invoices, "invoice")} voided.` : "They had already been voided.";
      }}
    >
      The term's invoices for {structure ? nameOf(structure) : "every class"} are voided, and what was paid on them
      becomes credit. You can then bill them again, or restore them.
    </Confirm>
  );
}

function RestoreTerm({ voidKey, close }: { voidKey: string; close(): void }) {
  const { book } = useSession();
  return (
    <Confirm
      id={`restore-term:${voidKey}`}
      action="Restore the invoices"
      reason
      onDone={close}
      submit={async ({ reason = "" }) => {
        const { invoices } = await book.billing.terms.restore(voidKey, reason);
        return invoices > 0 ? `${counted(invoices, "invoice")} restored.` : "There was nothing left to restore.";
      }}
    >
      The invoices stand again as they were, except for children who have been billed again since.
    </Confirm>
  );
}
