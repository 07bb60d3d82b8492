// Imports build their keys with these, and books hold those for ever: to change either would double every import.

/** Orders texts the same in every locale. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** A value as text, by which to tell it from others. */
export function serial(value: unknown): string {
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item));
}
