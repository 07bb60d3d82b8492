import type { Connection } from "@supabase/lite";

/** What the stack needs of a database, embedded or not. `query` and `exec` act as its owner. */
export interface Database {
  /** Supabase Lite's own way in. Use it only inside `inTurn`. */
  connection: Connection;
  /** Runs work that must not share a session with other work. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  query<Row = Record<string, unknown>>(sql: string, params?: unknown[]): Promise<Row[]>;
  /** Runs a script. Several statements make one transaction; a lone `do` block may commit as it goes. */
  exec(script: string): Promise<void>;
  close(): Promise<void>;
}
