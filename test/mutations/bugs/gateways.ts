import type { Mutation } from "../mutation.ts";

const webhooks = "test/functions/webhooks.test.ts";

export default [
  {
    bug: "a payment keyed on its event",
    edits: [
      {
        file: "functions/_lib/gateways/razorpay.ts",
        find: "reference: entity.id,",
        replace: "reference: crypto.randomUUID(),",
      },
    ],
    caughtBy: [webhooks, "two events about one payment make one entry"],
  },
  {
    bug: "a webhook's signature unchecked",
    edits: [
      {
        file: "functions/webhooks/index.ts",
        find: "if (!(await adapter.verify(",
        replace: "if (false && !(await adapter.verify(",
      },
    ],
    caughtBy: [webhooks, "a wrong or missing signature stores nothing"],
  },
] satisfies Mutation[];
