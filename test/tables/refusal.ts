import { expect } from "vitest";
import { TableError } from "../../shared/tables/error.ts";

/** Each problem of a refused file, as "row|column|message". */
export async function problemsOf(reading: Promise<unknown>): Promise<string[]> {
  const error = await reading.catch((error: unknown) => error);
  expect(error).toBeInstanceOf(TableError);
  return (error as TableError).problems.map(({ row, column, message }) => `${row}|${column}|${message}`);
}

export const like = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));
