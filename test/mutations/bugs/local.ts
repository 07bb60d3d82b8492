import type { Mutation } from "../mutation.ts";

export default [
  {
    bug: "The local stack closes a connection that only seems idle.",
    edits: [{ file: "supabase/local/gateway.ts", find: "{ keepAliveTimeout: 0 }", replace: "{}" }],
    caughtBy: [
      "test/local/gateway.test.ts",
      "a request sent while the embedded database holds the process is still answered",
    ],
  },
] satisfies Mutation[];
