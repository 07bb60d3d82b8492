import type { BankMatch, StoredStatementLine } from "../../../../shared/index.ts";
import { linkWith } from "../../route.ts";
import { useSession } from "../../session.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { DayFilters, useDays } from "../../ui/days.tsx";
import { Facts } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { SearchFilter, useSearch } from "../../ui/search.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Badge, labelOf, Moment } from "../../ui/text.tsx";
import { AccountMoney, BothSides, LineLink, lineColumns } from "./columns.tsx";

const BASES: Record<BankMatch["basis"], string> = {
  reference: "Automatically, by reference",
  amount: "Automatically, by amount",
  person: "By hand",
};

export function StatementLines({ account }: { account: string }) {
  const { book } = useSession();
  const filter = { ...useSearch(account), ...useDays() };
  return (
    <div class="stack">
      <div class="filters">
        <SearchFilter account={account} />
        <DayFilters />
      </div>
      <PagedTable
        label="Statement lines"
        inputs={[account, filter]}
        list={(paging) => book.bank.lines(account, { ...paging, ...filter })}
        empty="No line is found. Import a statement, or widen the search."
        columns={[
          ...lineColumns<StoredStatementLine>(account, (line) => (
            <>
              <LineLink {...line} />
              <small>{line.reference}</small>
            </>
          )),
          {
            heading: "Balance",
            numeric: true,
            minor: true,
            cell: ({ balance }) => <AccountMoney of={balance} account={account} />,
          },
          {
            heading: "State",
            cell: ({ match_id }) =>
              match_id ? <a href={linkWith({ match: match_id })}>Matched</a> : <Badge tone="warn">Unmatched</Badge>,
          },
        ]}
      />
    </div>
  );
}

export function MatchDetails({ id, close }: { id: string; close(): void }) {
  const { book, can } = useSession();
  const found = useLoad(async () => {
    const match = await book.bank.getMatch(id);
    const [first] = match.journal_lines;
    const entry = first && (await book.entries.get(first.entry_id));
    const isPosting = entry?.source === "statement" && match.journal_lines.length === 1;
    return { match, posted: isPosting ? entry : undefined };
  }, [id]);
  return (
    <Loaded from={found}>
      {({ match, posted }) => (
        <>
          <Facts
            of={{
              Matched: labelOf(BASES, match.basis),
              When: <Moment of={match.recorded_at} />,
              Ended: match.ended_at && <Moment of={match.ended_at} />,
            }}
          />
          <BothSides label="Matched lines" account={match.account} of={match} />
          {match.state === "live" && can("post") && (
            <Confirm
              id={`bank-undo:${id}`}
              action="Undo the match"
              onDone={close}
              submit={async () =>
                (await book.bank.undoMatch(id)).status === "replayed"
                  ? "This match was undone already."
                  : "The match is undone."
              }
            >
              Undoing the match changes no entry. Its lines can then be matched to each other only by hand.
            </Confirm>
          )}
          {match.state === "live" && can("post") && posted && (
            <Confirm
              id={`void:${posted.id}`}
              action="Void the entry"
              danger
              reason
              onDone={close}
              submit={async ({ reason = "" }) =>
                (await book.entries.void(posted.id, reason)).status === "replayed"
                  ? "This entry was void already."
                  : "The entry is void, and the line is unmatched again."
              }
            >
              The entry was posted from the statement. If it went to the wrong account, void it and post the line again.
            </Confirm>
          )}
        </>
      )}
    </Loaded>
  );
}
