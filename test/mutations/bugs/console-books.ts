import type { Mutation } from "../mutation.ts";

export default [
  {
    bug: "A form takes a new key after a reload.",
    edits: [{ file: "apps/console/ui/form.tsx", find: "unfinished?.key ?? ", replace: "" }],
    caughtBy: ["test/console/books.test.ts", "a reload in the middle of a submit posts once"],
  },
] satisfies Mutation[];
