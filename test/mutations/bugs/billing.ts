import type { Mutation } from "../mutation.ts";

function bug(name: string, file: string, find: string, replace: string, test: string): Mutation {
  return {
    bug: name,
    edits: [{ file: `supabase/schemas/06_billing/${file}.sql`, find, replace }],
    caughtBy: ["test/billing/billing.test.ts", test],
  };
}

export default [
  {
    bug: "ties round half up",
    edits: [{ file: "supabase/schemas/01_base/10_rounding.sql", find: " and mod(quotient, 2) <> 0", replace: "" }],
    caughtBy: ["test/billing/rounding.test.ts", "a quotient rounds to the nearest, and a tie to even"],
  },
  bug("writes take no payer lock", "02_payers", " for no key update", "", "a payment waits for the one before it"),
  bug(
    "a write ignores late fees that the sweep has yet to post",
    "04_allocate",
    "where ledger_private.now() >= (",
    "where false and ledger_private.now() >= (",
    "a void frees what was paid, but not what was written off",
  ),
  bug(
    "an excess is freed only as it stands in the end",
    "04_allocate",
    " filter (where d.date <= days.date)",
    "",
    "a void after a refund leaves no day overpaid",
  ),
  bug(
    "a backdated return overspends its credit",
    "04_allocate",
    "where c.change <> 0",
    "where false",
    "a backdated refund leaves no day with credit below zero",
  ),
  bug(
    "payments meet invoices in the order recorded",
    "05_late_fees",
    "c.true_date > credit.true_date",
    "false",
    "a post-dated cheque does not keep cash paid in time from the invoice",
  ),
  bug(
    "a waived late fee returns",
    "05_late_fees",
    "past.waived is not null or ",
    "",
    "a waived fee neither returns nor compounds",
  ),
] satisfies Mutation[];
