import { LedgerError } from "../../../../shared/index.ts";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { DayFilters, useDays } from "../../ui/days.tsx";
import { Facts, PrintButton } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { Table } from "../../ui/table.tsx";
import { Badge, Day, Money } from "../../ui/text.tsx";

// On one page, so that all of it prints.
const MOST_LINES = 1000;

export function Statement({ code }: { code: string }) {
  const { book, details, can } = useSession();
  const days = useDays();
  const lines = useLoad(() => book.billing.payers.statement(code, { ...days, limit: MOST_LINES }).page(), [code, days]);
  return (
    <>
      <div class="filters">
        <DayFilters />
        <div class="actions">
          <PrintButton />
          {can("post") && <PdfLink code={code} />}
        </div>
      </div>
      <Loaded from={lines}>
        {({ items, next }) => {
          const [first] = items;
          const memos = new Map(items.map(({ entry_id, memo }) => [entry_id, memo]));
          const reversed = new Set(items.map(({ reverses }) => reverses));
          return (
            <>
              <Facts
                of={{
                  "Account with": details.name,
                  From: days.from && <Day of={days.from} />,
                  To: days.to && <Day of={days.to} />,
                  "Brought forward": days.from && first && <Money of={first.balance - first.amount} />,
                }}
              />
              <Table
                label="Statement"
                rows={items}
                empty="Nothing was billed or paid on these days."
                columns={[
                  { heading: "Date", cell: ({ date }) => <Day of={date} /> },
                  {
                    heading: "What",
                    cell: ({ entry_id: entry, memo, reverses }) => (
                      <>
                        <a href={linkTo("journal", { entry })}>
                          {reverses
                            ? `${memos.get(reverses) ?? "An earlier entry"} cancelled: ${memo}`
                            : (memo ?? "Entry")}
                        </a>{" "}
                        {reversed.has(entry) && <Badge>Cancelled below</Badge>}
                      </>
                    ),
                  },
                  { heading: "Amount", numeric: true, cell: ({ amount }) => <Money of={amount} /> },
                  { heading: "Owed", numeric: true, cell: ({ balance }) => <Money of={balance} /> },
                ]}
              />
              {next && <p class="notice warn">There is more than fits here. Choose a later day to start from.</p>}
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function PdfLink({ code }: { code: string }) {
  const { book, url } = useSession();
  const days = useDays();
  const link = useLoad(() => book.billing.payers.statementLink(code, days), [code, days]);
  if (link.error instanceof LedgerError && link.error.code === "over_limit") {
    return <small>Choose fewer days for a PDF.</small>;
  }
  return (
    <Loaded from={link}>
      {({ path, from }) => (
        <a class="button" href={url + path} target="_blank" rel="noreferrer">
          PDF, from&nbsp;
          <Day of={from} />
        </a>
      )}
    </Loaded>
  );
}
