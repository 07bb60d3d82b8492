import type { Mutation } from "../mutation.ts";

export default [
  {
    bug: "A payer whom the gateway's window told of success is offered a way to pay again.",
    edits: [{ file: "apps/console/pay/payment.ts", find: ", charged_at: Date.now()", replace: "" }],
    caughtBy: [
      "test/console/pay.test.ts",
      "a success that the gateway has not confirmed offers no second payment, even by a new link",
    ],
  },
  {
    bug: "A secret key in the publishable key's place is published.",
    edits: [{ file: "apps/cli/project.ts", find: '"sb_publishable_"', replace: '"sb_"' }],
    caughtBy: ["test/cli/console.test.ts", "sb_secret_private is refused in the publishable key's place"],
  },
] satisfies Mutation[];
