export type Row = Record<string, unknown>;

/** Without parameters the text may hold several statements, and the rows are those of the last. */
export type Query = <Result = Row>(sql: string, params?: unknown[]) => Promise<Result[]>;

export type Login = "superuser" | "postgres" | "authenticator";

export interface Connection {
  query: Query;
  close(): Promise<void>;
}

/** One database, on a Postgres server or on PGlite. */
export interface Engine {
  url(): string;
  /** Lends a pooled connection, which `work` must leave outside any transaction. */
  borrow<Result>(login: Login, work: (query: Query) => Promise<Result>): Promise<Result>;
  /** Opens a connection beside the pooled ones. */
  connect(login: Login): Promise<Connection>;
  close(): Promise<void>;
}

/** The fields that node-postgres and PGlite both give an error from the database. */
export interface SqlError extends Error {
  code: string;
  severity: string;
  detail?: string;
  hint?: string;
  position?: string;
  where?: string;
}

export function isSqlError(error: unknown): error is SqlError {
  return error instanceof Error && "code" in error && "severity" in error;
}
