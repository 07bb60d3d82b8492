import type { FileHandle } from "node:fs/promises";
import type pg from "pg";
import type { Finding, Lacks } from "../../../shared/sdk/types.generated.ts";
import { ask, begin, withDatabase } from "../database.ts";
import { Mistake } from "../exit.ts";
import { openGivenFile } from "../files.ts";
import { describeProblems } from "../problems.ts";
import type { Heading } from "./format.ts";
import { checkBackupFile, readBackupFile } from "./read-file.ts";

interface PutBack {
  /** The book ran in this project after its backup. */
  ran_since: boolean;
  /** How many users it had lost or changed by then, and how many open invitations the restore revoked. */
  users: number;
  invitations: number;
}

interface Person {
  kind: "payer" | "employee";
  code: string;
}

export interface Restored extends Heading {
  entries: number;
  /** Another book of the project has this one's key. */
  isKeyTaken: boolean;
  /** What `verify` found. */
  problems: Finding[];
  /** The connections whose merchants other books of the project have claimed. */
  disconnected: string[];
  /** Null unless the book was erased in this project. */
  putBack: PutBack | null;
  /** Those who were erased since the backup, and now again. */
  erased: Person[];
  lacks: Lacks;
}

/** One transaction, so a failure or an interruption leaves nothing. */
export async function restore(
  url: string,
  path: string,
  { despiteProblems = false, ranSince = false } = {},
): Promise<Restored> {
  const file = await openGivenFile(path);
  try {
    await checkBackupFile(file);
    return await withDatabase(url, async (db) => {
      await begin(db, "read committed");
      await db.query("set local session_replication_role = replica");
      const loaded = await load(db, file);
      const problems = await ask<Finding[]>(db, "ledger_private.check_restored($1)", [loaded.book_id]);
      if (problems.length > 0 && !despiteProblems) refuseProblems(problems);
      const finished = await finish(db, loaded, ranSince);
      await db.query("commit");
      return { ...loaded, problems, ...finished };
    });
  } finally {
    await file.close();
  }
}

async function load(db: pg.Client, file: FileHandle) {
  const { heading, batches } = await readBackupFile(file);
  const { value: first } = await batches.next();
  if (first?.table !== "books" || first.rows.length !== 1) throw new Mistake("The file does not begin with one book.");
  const isKeyTaken = await ask<boolean>(db, "ledger_private.begin_restore($1, $2, $3)", [
    heading.book_id,
    first.columns,
    first.rows[0],
  ]);

  let entries = 0;
  for await (const { table, columns, rows } of batches) {
    await ask(db, "ledger_private.restore_rows($1, $2, $3, $4)", [heading.book_id, table, columns, `[${rows}]`]);
    if (table === "entries") entries += rows.length;
  }
  return { ...heading, entries, isKeyTaken };
}

async function finish(db: pg.Client, { book_id, taken_at, last_id, frozen }: Heading, ranSince: boolean) {
  const putBack = await ask<PutBack | null>(db, "ledger_private.put_back($1, $2)", [book_id, taken_at]);
  const isLatest = frozen && !ranSince && !putBack?.ran_since;
  if (!isLatest) await db.query("update ledger_private.books set frozen_at = null where id = $1", [book_id]);
  const disconnected = await ask<string[]>(db, "ledger_private.finish_restore($1, $2)", [book_id, last_id]);

  await db.query("set local session_replication_role = origin");
  const { rows: erased } = await db.query<Person>("select * from ledger_private.erase_again($1)", [book_id]);
  const lacks = await ask<Lacks>(db, "ledger_private.book_lacks($1)", [book_id]);
  return { frozen: isLatest, putBack, disconnected, erased, lacks };
}

function refuseProblems(problems: Finding[]): never {
  throw new Mistake(
    [
      "The book in the file does not verify:",
      describeProblems(problems.slice(0, 10)),
      "Either the file was altered, or the original has these problems too. If it has, pass --despite-problems.",
    ].join("\n"),
  );
}
