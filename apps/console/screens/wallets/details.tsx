import type { WalletMovement } from "../../../../shared/index.ts";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { DayFilters, useDays } from "../../ui/days.tsx";
import { useAccountNames } from "../../ui/fields.tsx";
import { Card, Dialog, Facts, Opener, PrintButton, Screen } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/load.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Badge, Day, Money } from "../../ui/text.tsx";
import { Holds, PlaceHold } from "./holds.tsx";
import { Spend, TopUp, Transfer } from "./movements.tsx";
import { ChangeWallet, floorInWords, useMemberChoices } from "./terms.tsx";
import { type OpenWallet, useWallet, WithWallet } from "./wallet.tsx";

const ACTIONS = [
  { param: "terms", title: "Floor and holder", show: ChangeWallet },
  { param: "hold", title: "Place a hold", show: PlaceHold },
  { param: "transfer", title: "Transfer", show: Transfer },
  { param: "spend", title: "Spend", show: Spend },
  { param: "topup", title: "Top up", show: TopUp },
];

export function WalletScreen({ code }: { code: string }) {
  const loading = useWallet(code);
  const openers = ACTIONS.map(({ param, title }) => (
    <Opener opens={{ [param]: "new" }} needs="post" primary={param === "topup"}>
      {title}
    </Opener>
  ));
  return (
    <Screen title={`Wallet ${code}`} actions={loading.value && openers}>
      <p>
        <a href={linkTo("wallets")}>All wallets</a>
      </p>
      <Loaded from={loading}>
        {(wallet) => (
          <>
            <Figures wallet={wallet} />
            <Statement wallet={wallet} />
            <Card title="Holds">
              <Holds wallet={code} />
            </Card>
            {ACTIONS.map(({ param, title, show: Show }) => (
              <Dialog param={param} title={title} needs="post">
                {(_, close) => <WithWallet code={code}>{(fresh) => <Show wallet={fresh} close={close} />}</WithWallet>}
              </Dialog>
            ))}
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Figures({ wallet }: { wallet: OpenWallet }) {
  const { denomination, user_id } = wallet;
  const accountName = useAccountNames();
  const members = new Map(useMemberChoices());
  return (
    <>
      <div class="figures">
        <Facts
          of={{
            Available: <Money of={wallet.available} denomination={denomination} />,
            Held: <Money of={wallet.held} denomination={denomination} />,
            Balance: <Money of={wallet.balance} denomination={denomination} />,
          }}
        />
      </div>
      <Facts
        of={{
          Floor: floorInWords(wallet, denomination),
          Holder: user_id ? (members.get(user_id) ?? "A user of your app") : "No one",
          "Kept under": accountName(wallet.account),
        }}
      />
    </>
  );
}

function Statement({ wallet: { code, denomination } }: { wallet: OpenWallet }) {
  const { book, can } = useSession();
  const days = useDays();
  const undo: Column<WalletMovement> = {
    heading: "",
    cell: (it) => !it.reverses && !it.reversed_by && <Opener opens={{ undo: it.entry_id }}>Undo</Opener>,
  };
  return (
    <Card title="Statement" actions={<PrintButton />}>
      <div class="filters">
        <DayFilters />
      </div>
      <PagedTable
        label="Statement"
        list={(paging) => book.wallets.statement(code, { ...days, ...paging })}
        inputs={[code, days]}
        empty={days.from || days.to ? "Nothing moved on these days." : "Nothing has moved yet. Top it up to begin."}
        columns={[
          { heading: "Date", cell: ({ date }) => <Day of={date} /> },
          { heading: "What", cell: (it) => <What {...it} /> },
          { heading: "Amount", numeric: true, cell: (it) => <Money of={it.amount} denomination={denomination} /> },
          { heading: "Balance", numeric: true, cell: (it) => <Money of={it.balance} denomination={denomination} /> },
          ...(can("post") ? [undo] : []),
        ]}
      />
    </Card>
  );
}

function What({ entry_id, memo, amount, reverses, reversed_by }: WalletMovement) {
  const other = reverses ?? reversed_by;
  return (
    <span class="typed">
      <a href={linkTo("journal", { entry: entry_id })}>{memo ?? (amount > 0n ? "Money in" : "Money out")}</a>{" "}
      {other && (
        <a href={linkTo("journal", { entry: other })}>
          <Badge tone="warn">{reverses ? "Undoes an entry" : "Undone"}</Badge>
        </a>
      )}
    </span>
  );
}
