import type { ComponentChildren } from "preact";
import { formatMoney, type Hold } from "../../../../shared/index.ts";
import { linkTo, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typedAmount } from "../../ui/amounts.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { Field, Filter } from "../../ui/fields.tsx";
import { Form, useForm, type Values } from "../../ui/form.tsx";
import { Dialog, Opener } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { outcome } from "../../ui/outcome.ts";
import { SearchField } from "../../ui/search.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Badge, Moment, Money, words } from "../../ui/text.tsx";
import { Available } from "./movements.tsx";
import { type OpenWallet, otherWallets, WithWallet } from "./wallet.tsx";

const STATES = ["held", "captured", "released", "expired"] as const;
const DAY_SECONDS = 86_400;
const LIFETIMES = {
  "An hour": 3600,
  "A day": DAY_SECONDS,
  "A week": 7 * DAY_SECONDS,
  "30 days": 30 * DAY_SECONDS,
  "A year": 365 * DAY_SECONDS,
};

/** One wallet's holds, or the book's. */
export function Holds({ wallet }: { wallet?: string }) {
  const { book, can, currencyNamed } = useSession();
  const { params } = useRoute();
  const state = STATES.find((name) => name === params.get("state"));
  const money = (of: bigint, { currency }: { currency: string }) => (
    <Money of={of} denomination={currencyNamed(currency)} />
  );
  const walletColumn: Column<Hold> = {
    heading: "Wallet",
    cell: (hold) => <a href={linkTo("wallets", { wallet: hold.wallet })}>{hold.wallet}</a>,
  };
  return (
    <>
      <div class="filters">
        <Filter
          name="state"
          label="Show"
          choices={[["", "All holds"], ...STATES.map((name): [string, string] => [name, words(name)])]}
        />
      </div>
      <PagedTable
        label="Holds"
        list={(paging) => book.holds.list({ wallet, state, ...paging })}
        inputs={[wallet, state]}
        empty={state ? `No hold is ${state}.` : "No holds. A hold sets money aside until the final price is known."}
        columns={[
          { heading: "Placed", cell: ({ placed_at }) => <Moment of={placed_at} /> },
          ...(wallet ? [] : [walletColumn]),
          { heading: "For", cell: ({ memo }) => <span class="typed">{memo}</span> },
          {
            heading: "State",
            cell: (hold) => (
              <>
                <Badge tone={hold.state === "held" ? "warn" : undefined}>
                  {hold.reversed_by ? "Captured, then undone" : words(hold.state)}
                </Badge>{" "}
                {hold.entry_id ? (
                  <a href={linkTo("journal", { entry: hold.entry_id })}>{money(hold.captured, hold)}</a>
                ) : (
                  <small>
                    {!hold.ended_at && "until "}
                    <Moment of={hold.ended_at ?? hold.expires_at} />
                  </small>
                )}
              </>
            ),
          },
          { heading: "Amount", numeric: true, cell: (hold) => money(hold.amount, hold) },
          ...(can("post") ? [{ heading: "", cell: HoldActions }] : []),
        ]}
      />
      <HoldDialog param="capture" title="Capture a hold" show={Capture} />
      <HoldDialog param="release" title="Release a hold" show={Release} />
      <HoldDialog param="again" title="Hold again" show={PlaceHold} />
    </>
  );
}

function HoldActions({ id, state, entry_id, reversed_by }: Hold & { reversed_by: string | null }) {
  if (entry_id && !reversed_by) return <Opener opens={{ undo: entry_id }}>Undo the capture</Opener>;
  if (state !== "held") return <Opener opens={{ again: id }}>Hold again</Opener>;
  return (
    <div class="actions">
      <Opener opens={{ capture: id }}>Capture</Opener>
      <Opener opens={{ release: id }}>Release</Opener>
    </div>
  );
}

interface Props {
  wallet: OpenWallet;
  hold: Hold;
  close(): void;
}
type Show = (props: Props) => ComponentChildren;

function HoldDialog({ param, title, show }: { param: string; title: string; show: Show }) {
  return (
    <Dialog param={param} title={title} needs="post">
      {(id, close) => <WithHold id={id} close={close} show={show} />}
    </Dialog>
  );
}

function WithHold({ id, close, show: Show }: { id: string; close(): void; show: Show }) {
  const { book } = useSession();
  return (
    <Loaded from={useLoad(() => book.holds.get(id), [id])}>
      {(hold) => (
        <WithWallet code={hold.wallet}>{(wallet) => <Show wallet={wallet} hold={hold} close={close} />}</WithWallet>
      )}
    </Loaded>
  );
}

/** With `hold`, it opens on that one's terms. */
export function PlaceHold({ wallet, hold, close }: Omit<Props, "hold"> & { hold?: Hold }) {
  const { book } = useSession();
  async function place(values: Values, key: string) {
    const amount = typedAmount(values, "amount", wallet.denomination);
    const terms = { amount, memo: values.memo || undefined, expires_in: Number(values.expires_in) };
    return outcome(await book.holds.place({ key, wallet: wallet.code, ...terms }), "Hold placed.");
  }
  const initial = {
    amount: hold ? formatMoney(hold.amount, wallet.denomination) : "",
    memo: hold?.memo ?? "",
    expires_in: String(LIFETIMES["A week"]),
  };
  return (
    <Form id={`hold:${wallet.code}`} initial={initial} action="Place hold" submit={place} onDone={close}>
      <Available wallet={wallet} />
      <div class="row">
        <Field name="amount" label="Amount" type="money" />
        <Field
          name="expires_in"
          label="Lasts"
          choices={Object.entries(LIFETIMES).map(([label, seconds]) => [String(seconds), label])}
        />
      </div>
      <Field name="memo" label="For (optional)" optional />
    </Form>
  );
}

function Capture({ wallet, hold, close }: Props) {
  const { book } = useSession();
  async function capture(values: Values) {
    const amount = typedAmount(values, "amount", wallet.denomination);
    const to = values.into === "wallet" ? { wallet: values.wallet ?? "" } : { account: values.account ?? "" };
    const captured = await book.holds.capture({ hold_id: hold.id, amount, ...to });
    return outcome(captured, amount < hold.amount ? "Captured, and the rest released." : "Hold captured.");
  }
  const held = formatMoney(hold.amount, wallet.denomination);
  return (
    <Form
      id={`capture:${hold.id}`}
      initial={{ amount: held, into: "account" }}
      action="Capture"
      submit={capture}
      onDone={close}
    >
      <p class="typed">
        {held} of <strong>{wallet.code}</strong> is held{hold.memo && ` for “${hold.memo}”`}.
      </p>
      <Field name="amount" label="Amount" type="money" hint="Whatever you do not take is released." />
      <Field
        name="into"
        label="Goes to"
        choices={Object.entries({ account: "An account", wallet: "Another wallet" })}
      />
      <Destination wallet={wallet} />
    </Form>
  );
}

function Destination({ wallet }: { wallet: OpenWallet }) {
  const { book } = useSession();
  return useForm().values.into === "wallet" ? (
    <SearchField name="wallet" label="Wallet" search={otherWallets(book, wallet)} />
  ) : (
    <AccountField name="account" label="Account" />
  );
}

function Release({ wallet, hold, close }: Props) {
  const { book } = useSession();
  const release = async () => outcome(await book.holds.release(hold.id), "Hold released.");
  return (
    <Confirm id={`release:${hold.id}`} action="Release" submit={release} onDone={close}>
      <p class="typed">
        <Money of={hold.amount} denomination={wallet.denomination} /> becomes available to {wallet.code} again. Nothing
        is posted.
      </p>
    </Confirm>
  );
}
