/** A reason not to start that the person at the terminal can fix. It is printed as one line, without a stack. */
export class StartError extends Error {}

export function messageOf(error: unknown): string {
  // Node reports a host that refuses on both IPv4 and IPv6 as an AggregateError with no message of its own.
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return (error instanceof Error ? error.message : String(error)).replace(/\s*\n\s*/g, " ");
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && "code" in error && error.code === code;
}
