import { LedgerError } from "../../shared/index.ts";
import { RpcError } from "../support/database.ts";

/** How a call through the SDK or `rpc` was refused, as "PT400 invalid lines[0].debit"; or "accepted". */
export async function refusal(call: Promise<unknown>): Promise<string> {
  try {
    await call;
    return "accepted";
  } catch (error) {
    if (error instanceof LedgerError) return `PT${error.status} ${error.code} ${error.field ?? ""}`.trim();
    if (!(error instanceof RpcError)) throw error;
    if (!error.code.startsWith("PT")) return error.code;
    const { code, field } = error.detail as Pick<LedgerError, "code" | "field">;
    return `${error.code} ${code} ${field ?? ""}`.trim();
  }
}
