import { CommanderError } from "commander";
import { GatewayError, LedgerError, MoneyError, OutcomeUnknownError, TableError } from "../../shared/index.ts";
import { printableLines } from "./terminal.ts";

export const EXIT = { well: 0, findings: 1, failure: 2 } as const;

/** Something that the user can mend. Its message says how. */
export class Mistake extends Error {}

const EXPECTED = [Mistake, GatewayError, LedgerError, MoneyError, OutcomeUnknownError, TableError];

/** Says what went wrong, and returns the exit code. Only a bug of ours shows its stack. */
export function reportFailure(error: unknown): number {
  // Commander has already printed its message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.well : EXIT.failure;
  console.error(printableLines(`error: ${describe(error)}`));
  return EXIT.failure;
}

function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof LedgerError && error.code === "forbidden") {
    return `${error.message}\nCheck that SUPABASE_SECRET_KEY is the secret key of the project at SUPABASE_URL.`;
  }
  if (error instanceof OutcomeUnknownError) return `${error.message}\nCheck that the project at SUPABASE_URL is up.`;
  return EXPECTED.some((kind) => error instanceof kind) ? error.message : (error.stack ?? error.message);
}
