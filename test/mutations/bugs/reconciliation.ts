import type { Mutation } from "../mutation.ts";

const match = "supabase/schemas/09_reconciliation/02_match.sql";
const night = "supabase/schemas/09_reconciliation/04_nightly.sql";
const matching = "test/reconciliation/matching.test.ts";
const nightly = "test/reconciliation/nights.test.ts";

export default [
  {
    bug: "a dispute's line takes its reversal's fee",
    edits: [{ file: match, find: "(line.type, fee_kind)", replace: "(line.type, fee_kind, 'gateway_fee_reversal')" }],
    caughtBy: [matching, "a dispute won before it settles, with 150 of its fee back, is no discrepancy"],
  },
  {
    bug: "a foreign amount posted as the book's currency",
    edits: [{ file: match, find: "if fact.currency <> book.currency", replace: "if false" }],
    caughtBy: [matching, "a foreign refund of an unknown payment is worth what the report says"],
  },
  {
    bug: "a report's pages taken in any order",
    edits: [{ file: night, find: "n.pages + 1 = (given", replace: "n.pages + 1 <= (given" }],
    caughtBy: [nightly, "a page sent twice or out of turn changes nothing, and only the last page ends the night"],
  },
] satisfies Mutation[];
