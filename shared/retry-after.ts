/** The longest that a task can be told to wait. */
const MAX_WAIT_SECONDS = 86_400;

/** Retry-After, which is a number of seconds or a date. */
export function waitAskedBy({ headers }: Response): number | undefined {
  const asked = headers.get("retry-after") ?? "";
  const seconds = /^\d+$/.test(asked) ? Number(asked) : Math.ceil((Date.parse(asked) - Date.now()) / 1000);
  return seconds > 0 ? Math.min(seconds, MAX_WAIT_SECONDS) : undefined;
}
