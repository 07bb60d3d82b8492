import type { Mutation } from "../mutation.ts";

const TESTS = "test/cli/reconcile.test.ts";

export default [
  {
    bug: "A row that stands twice in an export is taken for one.",
    edits: [{ file: "shared/importers/settlement-export.ts", find: "copy === 1 ?", replace: "copy > 0 ?" }],
    caughtBy: [TESTS, "a row that stands twice is settled twice, and the command exits 1"],
  },
  {
    bug: "An export's times are read in the book's zone, not the gateway's.",
    edits: [{ file: "shared/importers/settlement-export/row.ts", find: "format.time_zone ?? ", replace: "" }],
    caughtBy: [TESTS, "times are in the gateway's zone, and days in the book's"],
  },
] satisfies Mutation[];
