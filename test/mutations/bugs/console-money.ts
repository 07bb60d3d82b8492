import type { Mutation } from "../mutation.ts";

export default [
  {
    bug: "A schedule's day does not follow its start.",
    fault: true,
    edits: [{ file: "apps/console/screens/schedules/composer.tsx", find: " onChange={dayValues}", replace: "" }],
    caughtBy: [
      "test/console/schedules.test.ts",
      "a change keeps the rest of the rule, and every step can be taken back",
    ],
  },
  {
    bug: "A tab that stays open past midnight dates entries yesterday.",
    fault: true,
    edits: [{ file: "apps/console/session.ts", find: "daysBetween(readOn, clockDay())", replace: "0" }],
    caughtBy: ["test/console/books.test.ts", "a tab that stays open past midnight dates a new entry today"],
  },
  {
    bug: "A payment in cash goes into the bank.",
    fault: true,
    edits: [
      {
        file: "apps/console/screens/fees/payments.tsx",
        find: 'values.method === "cash" ? "cash" : "bank"',
        replace: '"bank"',
      },
    ],
    caughtBy: ["test/console/fees.test.ts", "a bursar makes mistakes and corrects each of them"],
  },
  {
    bug: "A refund offers the whole payment, and not what was overpaid.",
    fault: true,
    edits: [
      {
        file: "apps/console/screens/fees/returns.tsx",
        find: "credit.unused > 0n ? credit.unused : remaining",
        replace: "remaining",
      },
    ],
    caughtBy: ["test/console/fees.test.ts", "a bursar makes mistakes and corrects each of them"],
  },
  {
    bug: "The payer's page leaves out a head that has no description.",
    fault: true,
    edits: [
      {
        file: "apps/console/pay/dues.tsx",
        find: "lines.map(({ account_name",
        replace: "lines.filter((line) => line.description).map(({ account_name",
      },
    ],
    caughtBy: ["test/console/pay.test.ts", "each head shows with its amount, and what is not yet due stands apart"],
  },
  {
    bug: "The journal shows a gateway's payment with its fee added.",
    fault: true,
    edits: [{ file: "apps/console/screens/journal/index.tsx", find: "(paid ? <Money", replace: "(false ? <Money" }],
    caughtBy: [
      "test/console/journal.test.ts",
      "a bursar sees who paid, posts to a wallet and an institution, and takes out reports",
    ],
  },
  {
    bug: "In a German book of dinars, a form opens on 500.000 and saves half a million.",
    fault: true,
    edits: [{ file: "apps/console/ui/amounts.ts", find: 'notationOf(denomination).decimal ?? "."', replace: '"."' }],
    caughtBy: ["test/console/amounts.test.ts", "an amount that a form is filled with is read back the same"],
  },
] satisfies Mutation[];
