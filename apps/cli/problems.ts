import type { Finding } from "../../shared/sdk/types.generated.ts";
import { table } from "./terminal.ts";

/** What `verify` found. */
export function describeProblems(problems: Finding[]): string {
  if (problems.length === 0) return "The book verifies.";
  return table(problems, [
    { heading: "Kind", cell: ({ kind }) => kind },
    { heading: "Subject", cell: ({ subject }) => subject ?? "" },
    { heading: "Problem", cell: ({ message }) => message },
  ]);
}
