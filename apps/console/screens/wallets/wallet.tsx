import type { ComponentChildren } from "preact";
import type { Book, Denomination, Wallet } from "../../../../shared/index.ts";
import { useSession } from "../../session.ts";
import type { Choices } from "../../ui/fields.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";

export interface OpenWallet extends Wallet {
  denomination: Denomination;
  /** Whether it is money that the book owes, as a prepaid balance is. */
  risesByCredit: boolean;
}

export function useWallet(code: string) {
  const { book, currencyNamed } = useSession();
  return useLoad(async (): Promise<OpenWallet> => {
    const [[wallet], { wallet: _, ...balance }, accounts] = await Promise.all([
      book.wallets.list({ code }).toArray(),
      book.wallets.balance(code),
      book.accounts.list({ limit: 1000 }).toArray(),
    ]);
    if (!wallet) throw new Error(`There is no wallet called ${code}.`);
    const type = accounts.find((account) => account.code === wallet.account)?.type;
    const risesByCredit = type !== "asset" && type !== "expense";
    return { ...wallet, ...balance, denomination: currencyNamed(wallet.currency), risesByCredit };
  }, [code]);
}

/** A form loads the wallet afresh: the page behind it may still show what a save has just changed. */
export function WithWallet({ code, children }: { code: string; children(wallet: OpenWallet): ComponentChildren }) {
  return <Loaded from={useWallet(code)}>{children}</Loaded>;
}

/** For a SearchField: the wallets to which this one's money can go. */
export function otherWallets(book: Book, { code, currency }: Wallet) {
  return async (search: string): Promise<Choices> => {
    const { items } = await book.wallets.list({ search, limit: 20 }).page();
    return items.filter((it) => it.code !== code && it.currency === currency).map((it) => [it.code, it.code]);
  };
}
