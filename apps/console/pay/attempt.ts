/** A payment that was begun and is not yet known to have ended. */
export interface Attempt {
  order: string;
  /** When the gateway's own window said that it succeeded. */
  charged_at?: number;
}

/** Kept across reloads and tabs, and across a payer's links, which differ only in their expiry and signature. */
export function attemptStore(token: string) {
  const slot = `onceledger:attempt:${token.split(".").slice(0, -2).join(".")}`;
  return {
    read: (): Attempt | null => JSON.parse(localStorage.getItem(slot) ?? "null"),
    keep: (attempt: Attempt) => localStorage.setItem(slot, JSON.stringify(attempt)),
    forget: () => localStorage.removeItem(slot),
  };
}
export type AttemptStore = ReturnType<typeof attemptStore>;
