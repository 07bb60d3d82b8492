import { useContext, useEffect, useState } from "preact/hooks";
import type { ReconcilingItem, StoredStatementLine } from "../../../../shared/index.ts";
import { sumOf } from "../../../../shared/money/arithmetic.ts";
import { RevisionContext, useSession } from "../../session.ts";
import { counted } from "../../ui/counted.ts";
import { Form } from "../../ui/form.tsx";
import { Card, Dialog, Facts, Opener } from "../../ui/layout.tsx";
import { SearchFilter, useSearch } from "../../ui/search.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Day } from "../../ui/text.tsx";
import { AccountMoney, EntryLink, LineLink, lineColumns } from "./columns.tsx";
import { PostLines } from "./post.tsx";
import { PostByRules } from "./rules.tsx";

/** The rows that are ticked, on whichever page. A write may have matched any of them, so it clears them. */
function useTicks<Row extends { date: string; description: string | null }>(idOf: (row: Row) => string) {
  const [rows, setRows] = useState<Row[]>([]);
  useEffect(() => setRows([]), [useContext(RevisionContext)]);
  const { can } = useSession();

  // It shares the date's cell, so that a phone has room for the row.
  const tickedDay = (row: Row) => (
    <label class="tick">
      <input
        type="checkbox"
        aria-label={`Pick ${row.description ?? "this line"}`}
        checked={rows.some((other) => idOf(other) === idOf(row))}
        onChange={({ currentTarget: { checked } }) =>
          setRows((earlier) => [...earlier.filter((other) => idOf(other) !== idOf(row)), ...(checked ? [row] : [])])
        }
      />
      <Day of={row.date} />
    </label>
  );
  return { rows, day: can("post") ? tickedDay : undefined, clear: () => setRows([]) };
}

export function Unmatched({ account }: { account: string }) {
  const { book, can } = useSession();
  const search = useSearch(account);
  const banked = useTicks<StoredStatementLine>(({ id }) => id);
  const booked = useTicks<ReconcilingItem>(({ entry_id, number }) => `${entry_id}:${number}`);

  // An item has what it adds on the way to the bank's balance, which is the opposite of its line.
  async function bookLines(paging: { limit: number; cursor?: string }) {
    const { items, next } = await book.bank.reconciliation(account, undefined, {
      ...paging,
      ...search,
      kind: "book_line",
    });
    return { next, items: items.filter((item) => !item.match_id).map((item) => ({ ...item, amount: -item.amount })) };
  }

  return (
    <div class="stack">
      <div class="filters">
        <SearchFilter account={account} />
        <div class="actions">
          <Opener opens={{ by_rules: "post" }} needs="post">
            Post by rules
          </Opener>
          {can("post") && <MatchAutomatically account={account} />}
        </div>
      </div>
      <p class="soft">
        Open a line of the statement to see suggestions or to post it, or pick lines on both sides to match them. Money
        out is negative.
      </p>
      <div class="columns">
        <Card title="On the statement, not in the book">
          <PagedTable
            label="Unmatched statement lines"
            inputs={[account, search]}
            list={(paging) => book.bank.lines(account, { ...paging, ...search, state: "unmatched" })}
            empty="No unmatched line of a statement is found."
            columns={lineColumns<StoredStatementLine>(account, (line) => <LineLink {...line} />, banked.day)}
          />
        </Card>
        <Card title="In the book, not on the statement">
          <PagedTable
            label="Unmatched book lines"
            inputs={[account, search]}
            list={(paging) => ({ page: () => bookLines(paging) })}
            empty="No unmatched line of the book is found."
            columns={lineColumns<ReconcilingItem>(
              account,
              (item) => <EntryLink id={item.entry_id} memo={item.description} payer={item.payer_name} />,
              booked.day,
            )}
          />
        </Card>
      </div>
      {banked.rows.length + booked.rows.length > 0 && (
        <section class="card picked" aria-label="Picked lines">
          <Picked account={account} banked={banked.rows} booked={booked.rows} />
          <button
            type="button"
            class="quiet"
            onClick={() => {
              banked.clear();
              booked.clear();
            }}
          >
            Clear
          </button>
        </section>
      )}
      <Dialog param="post" title="Post the picked lines" needs="post" wide>
        {(_, close) =>
          banked.rows.length > 0 ? (
            <PostLines account={account} lines={banked.rows} close={close} />
          ) : (
            <p class="empty">Pick some lines of the statement first.</p>
          )
        }
      </Dialog>
      <Dialog param="by_rules" title="Post by rules" needs="post" wide>
        {(_, close) => <PostByRules account={account} close={close} />}
      </Dialog>
    </div>
  );
}

function MatchAutomatically({ account }: { account: string }) {
  const { book } = useSession();
  async function submit() {
    const { matched, lapsed } = await book.bank.match(account);
    const made = matched > 0 ? `Matches made: ${matched}.` : "Nothing more could be matched for certain.";
    return lapsed > 0 ? `${made} Matches that were no longer certain, and have ended: ${lapsed}.` : made;
  }
  return <Form id={`bank-match:${account}`} action="Match automatically" submit={submit} />;
}

interface PickedProps {
  account: string;
  banked: StoredStatementLine[];
  booked: ReconcilingItem[];
}

function Picked({ account, banked, booked }: PickedProps) {
  const { book } = useSession();
  const difference = sumOf(banked) - sumOf(booked);
  const id = `bank-confirm:${banked.map((line) => line.id)}:${booked.map((line) => line.entry_id)}`;
  async function submit() {
    const { status } = await book.bank.confirm(account, {
      statement_lines: banked.map(({ id }) => id),
      journal_lines: booked.flatMap(({ entry_id, number }) =>
        entry_id && number !== null ? [{ entry_id, number }] : [],
      ),
    });
    return status === "replayed" ? "These were matched already." : "Matched.";
  }
  return (
    <>
      <Facts
        of={{
          [`${counted(banked.length, "line")} of the bank`]: <AccountMoney of={sumOf(banked)} account={account} />,
          [`${counted(booked.length, "line")} of the book`]: <AccountMoney of={sumOf(booked)} account={account} />,
          Difference: booked.length > 0 && <AccountMoney of={difference} account={account} />,
        }}
      />
      {booked.length === 0 ? (
        <Opener opens={{ post: "picked" }} primary>
          Post the picked lines
        </Opener>
      ) : (
        <Form
          key={id}
          id={id}
          action="Match the picked lines"
          disabled={difference !== 0n || banked.length === 0}
          submit={submit}
        />
      )}
    </>
  );
}
