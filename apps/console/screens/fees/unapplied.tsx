import { formatMoney } from "../../../../shared/index.ts";
import { useSession } from "../../session.ts";
import { Form } from "../../ui/form.tsx";
import { Dialog, Facts, Opener } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Day, Money } from "../../ui/text.tsx";
import { PayerField } from "./payer-field.tsx";
import { InvoiceField } from "./payments.tsx";

export function Unapplied() {
  const { book } = useSession();
  return (
    <div class="stack">
      <p class="soft">
        Money that came through a gateway with no known payer. Look its reference up there to see who paid.
      </p>
      <PagedTable
        label="Unapplied money"
        list={(paging) => book.gateways.unapplied(paging)}
        empty="Every payment has its payer."
        columns={[
          { heading: "Paid on", minor: true, cell: (fact) => <Day of={fact.happened_on} /> },
          { heading: "Gateway's reference", cell: (fact) => <code>{fact.reference}</code> },
          { heading: "Order", minor: true, cell: (fact) => <code>{fact.order_reference}</code> },
          { heading: "Amount", numeric: true, cell: (fact) => <Money of={fact.unapplied} /> },
          {
            heading: "",
            numeric: true,
            cell: ({ id }) => (
              <Opener opens={{ assign: id }} needs="post">
                Assign
              </Opener>
            ),
          },
        ]}
      />
      <Dialog param="assign" title="Assign to a payer" needs="post">
        {(id, close) => <Assign id={id} close={close} />}
      </Dialog>
    </div>
  );
}

function Assign({ id, close }: { id: string; close(): void }) {
  const { book, details } = useSession();
  const found = useLoad(async () => {
    for await (const fact of book.gateways.unapplied({ limit: 1000 })) if (fact.id === id) return fact;
    return null;
  });
  return (
    <Loaded from={found}>
      {(fact) =>
        fact ? (
          <Form
            id={`assign:${id}`}
            action="Assign the payment"
            onDone={close}
            submit={async ({ payer = "", invoice }) => {
              await book.gateways.assign({ fact_id: id, payer, invoices: invoice ? [invoice] : undefined });
              return `${formatMoney(fact.unapplied, details)} assigned to ${payer}.`;
            }}
          >
            <Facts
              of={{
                Amount: <Money of={fact.unapplied} />,
                "Paid on": <Day of={fact.happened_on} />,
                Reference: fact.reference,
              }}
            />
            <PayerField />
            <InvoiceField />
            <small>It counts from the day it was paid, so it lifts any late fee that it should have prevented.</small>
          </Form>
        ) : (
          <p class="empty">This payment has been assigned.</p>
        )
      }
    </Loaded>
  );
}
