import type { Mutation } from "../mutation.ts";

export default [
  {
    bug: "A migration is dated by the clock alone, before the app's newest.",
    edits: [{ file: "apps/cli/install/migrations.ts", find: "if (now > newest)", replace: "if (now)" }],
    caughtBy: [
      "test/package/install.test.ts",
      "an upgrade adds what is missing after the app's newest migration, and keeps the prefix",
    ],
  },
] satisfies Mutation[];
