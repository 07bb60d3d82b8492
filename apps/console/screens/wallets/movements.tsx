import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { typedAmount } from "../../ui/amounts.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { Field } from "../../ui/fields.tsx";
import { Form, type Values } from "../../ui/form.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { outcome } from "../../ui/outcome.ts";
import { SearchField } from "../../ui/search.tsx";
import { Day, Money } from "../../ui/text.tsx";
import { LinesAmount } from "../journal/lines.tsx";
import { Landing } from "../journal/undo.tsx";
import { type OpenWallet, otherWallets } from "./wallet.tsx";

interface Props {
  wallet: OpenWallet;
  close(): void;
}

export function Available({ wallet }: { wallet: OpenWallet }) {
  return (
    <p class="typed">
      <strong>{wallet.code}</strong> has <Money of={wallet.available} denomination={wallet.denomination} /> available.
    </p>
  );
}

function MovementFields() {
  return (
    <>
      <div class="row">
        <Field name="amount" label="Amount" type="money" />
        <Field name="date" label="Date" type="date" />
      </div>
      <Field name="memo" label="Memo (optional)" optional hint="The wallet's holder can read this." />
    </>
  );
}

const typedMovement = (values: Values, key: string) => ({ key, date: values.date, memo: values.memo || undefined });

/** An entry between the wallet and an account. */
function Movement({ wallet, close, raises }: Props & { raises: boolean }) {
  const { book, today } = useSession();
  const action = raises ? "Top up" : "Spend";
  async function post(values: Values, key: string) {
    const amount = typedAmount(values, "amount", wallet.denomination);
    const [own, other] = [{ wallet: wallet.code }, { account: values.account ?? "" }];
    const [debited, credited] = raises === wallet.risesByCredit ? [other, own] : [own, other];
    const lines = [
      { ...debited, debit: amount },
      { ...credited, credit: amount },
    ];
    const posted = await book.entries.post({ ...typedMovement(values, key), lines });
    return outcome(posted, raises ? "Wallet topped up." : "Spend recorded.");
  }
  return (
    <Form
      id={`${action}:${wallet.code}`}
      initial={{ date: today(), memo: raises ? "Top-up" : "" }}
      action={action}
      fields={{ "lines[].debit": "amount", "lines[].credit": "amount", "lines[].account": "account" }}
      submit={post}
      onDone={close}
    >
      <Available wallet={wallet} />
      <MovementFields />
      {raises ? (
        <AccountField name="account" label={wallet.risesByCredit ? "Received into" : "Paid from"} usual="bank" />
      ) : (
        <AccountField name="account" label="Goes to" hint="What was bought or, to pay the money back, the bank." />
      )}
    </Form>
  );
}

export const TopUp = (props: Props) => <Movement {...props} raises />;
export const Spend = (props: Props) => <Movement {...props} raises={false} />;

export function Transfer({ wallet, close }: Props) {
  const { book, today } = useSession();
  async function transfer(values: Values, key: string) {
    const amount = typedAmount(values, "amount", wallet.denomination);
    const between = { from: wallet.code, to: values.to ?? "", amount };
    const memo = values.memo || `Transfer from ${between.from} to ${between.to}`;
    return outcome(await book.wallets.transfer({ ...typedMovement(values, key), ...between, memo }), "Transferred.");
  }
  return (
    <Form id={`transfer:${wallet.code}`} initial={{ date: today() }} action="Transfer" submit={transfer} onDone={close}>
      <Available wallet={wallet} />
      <SearchField name="to" label="To wallet" search={otherWallets(book, wallet)} />
      <MovementFields />
    </Form>
  );
}

export function VoidMovement({ id, close }: { id: string; close(): void }) {
  const { book } = useSession();
  return (
    <Loaded from={useLoad(() => book.entries.get(id), [id])}>
      {(entry) => (
        <Confirm
          id={`void:${id}`}
          action="Undo"
          danger
          reason
          submit={async ({ reason = "" }) => outcome(await book.entries.void(id, reason), "Undone.")}
          onDone={close}
        >
          <p class="typed">
            {entry.memo ? `“${entry.memo}”` : "The entry"} of <Day of={entry.date} />, for{" "}
            <LinesAmount lines={entry.lines} />, is voided in every wallet and account that it moved. It stays on the
            statement, beside its reversal.
          </p>
          <Landing entry={entry} />
        </Confirm>
      )}
    </Loaded>
  );
}
