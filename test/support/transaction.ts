import type { Engine, Query } from "./postgres/engine.ts";
import { beginAs, type Caller, findRoutine, invoke, ledgerCall } from "./postgrest/call.ts";
import { asRpcError } from "./postgrest/errors.ts";

/** An open transaction on a connection of its own, for running a race step by step. */
export interface Transaction {
  pid: number;
  query: Query;
  rpc<Result = unknown>(name: string, args?: object): Promise<Result>;
  commit(): Promise<void>;
  rollback(): Promise<void>;
  /** Drops the connection, even in the middle of a statement. */
  close(): Promise<void>;
}

/** Begins as an API caller, or as the owner. */
export async function beginTransaction(engine: Engine, caller?: Caller): Promise<Transaction> {
  const { query, close } = await engine.connect(caller === undefined ? "postgres" : "authenticator");
  // A pooler lends a backend only within a transaction. Asking for its pid takes a snapshot, hence the second begin.
  const [backend] = await query<{ pid: number }>("begin; select pg_backend_pid() as pid");
  await query(`rollback; ${caller === undefined ? "begin" : beginAs(caller)}`);

  const endWith = (command: string) => async () => {
    await query(command).finally(close);
  };
  return {
    pid: Number(backend?.pid),
    query,
    async rpc(name, args) {
      const call = ledgerCall(name, args);
      try {
        return JSON.parse(await invoke(query, call, await findRoutine(query, call)));
      } catch (error) {
        throw asRpcError(error, caller === "anon");
      }
    },
    commit: endWith("commit"),
    rollback: endWith("rollback"),
    close,
  };
}
