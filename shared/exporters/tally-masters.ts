import { hex } from "@scure/base";
import type { Account } from "../sdk/types.generated.ts";

export const DEBTORS = "Sundry Debtors";
const MONEY_GROUPS = new Map([
  ["cash", "Cash-in-Hand"],
  ["bank", "Bank Accounts"],
]);
const TYPE_GROUPS = {
  asset: "Current Assets",
  liability: "Current Liabilities",
  equity: "Capital Account",
  income: "Indirect Incomes",
  expense: "Indirect Expenses",
};

export const holdsMoney = (group: string) => [...MONEY_GROUPS.values(), "Bank OD A/c"].includes(group);

/** Gives the group of an account's ledger: the nearest that it or a parent calls for, or else its type's. */
export function accountGrouper(accounts: Account[]): (account: Account) => string {
  const byCode = new Map<string | null, Account>(accounts.map((account) => [account.code, account]));
  return function groupOf({ code, type, parent, metadata }: Account): string {
    if (typeof metadata?.tally_group === "string") return metadata.tally_group;
    const above = byCode.get(parent);
    return (type === "asset" && MONEY_GROUPS.get(code)) || (above ? groupOf(above) : TYPE_GROUPS[type]);
  };
}

/**
 * Tally knows a master by its name alone. Names that differ only in case, spaces or punctuation, from each other or
 * from a group's, all get their `identity` added, so that none takes over a name that another had in an earlier file.
 */
export function distinctNames(masters: { identity: string; name: string }[]): Map<string, string> {
  const folded = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]/gu, "");

  const uses = new Map<string, number>();
  const groups = [DEBTORS, ...MONEY_GROUPS.values(), ...Object.values(TYPE_GROUPS)];
  for (const name of ["", ...groups, ...masters.map((master) => master.name)].map(folded)) {
    uses.set(name, (uses.get(name) ?? 0) + 1);
  }
  return new Map(
    masters.map(({ identity, name }) => [
      identity,
      xmlText(uses.get(folded(name)) === 1 ? name : `${name} [${hex.encode(new TextEncoder().encode(identity))}]`),
    ]),
  );
}

/** One line, without the characters that XML cannot hold even as references. */
export function xmlText(text: string): string {
  return text.replace(/[\p{Cc}\p{Noncharacter_Code_Point}\s]+/gu, " ").trim();
}
