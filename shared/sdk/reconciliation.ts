import { z } from "zod";
import { amount, id, type Paging, type Scope, text } from "./scope.ts";

const discrepancy = z.object({
  id,
  connection_id: text,
  kind: text,
  state: z.enum(["open", "healed", "resolved"]),
  /** The gateway's id of the transaction, and what kind of thing that is. */
  reference: text,
  subject: text,
  gateway_amount: amount.nullable(),
  ledger_amount: amount.nullable(),
  message: text,
  opened_at: text,
});
export type Discrepancy = z.infer<typeof discrepancy>;

export function reconciliation(scope: Scope) {
  return {
    discrepancies: (filter?: Paging & { state?: Discrepancy["state"]; connection_id?: string }) =>
      scope.list("list_discrepancies", filter, discrepancy),
  };
}
