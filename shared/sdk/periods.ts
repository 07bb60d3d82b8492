import { z } from "zod";
import { amount, maybeText, type Paging, type Scope, text, type WriteOptions, written } from "./scope.ts";

const periodWritten = written.extend({ closed_through: maybeText });

const periodEvent = z.object({
  action: z.enum(["close", "reopen"]),
  closed_through: text,
  reason: maybeText,
  recorded_by: maybeText,
  recorded_at: text,
});
export type PeriodEvent = z.infer<typeof periodEvent>;

const seal = z.object({
  through: text,
  entry_count: z.number(),
  hash: text,
  /** Each account's debits less its credits, from the beginning. */
  totals: z.record(text, amount),
  sealed_at: text,
  reopened_at: maybeText,
});
export type Seal = z.infer<typeof seal>;

export function periods(scope: Scope) {
  return {
    close: (through: string, options?: WriteOptions) =>
      scope.write("close_period", { through }, periodWritten, options),
    reopen: (since: string, reason: string, options?: WriteOptions) =>
      scope.write("reopen_period", { since, reason }, periodWritten, options),
    seals: (filter?: Paging) => scope.list("list_seals", filter, seal),
    events: (filter?: Paging) => scope.list("list_period_events", filter, periodEvent),
  };
}
