import { renderMigration, type SqlFile } from "./sources.ts";
import { splitStatements } from "./tokens.ts";

/** In the table changes, what follows this line runs after the routines: a trigger on a new function, say. */
const AFTER_ROUTINES = /^-- after routines$/m;
const ROUTINE = /^create or replace (?:function|procedure) ([\w.]+)\(.*?\)\s+(?:returns|language)\b/s;
const PUBLICATION = /^call ledger_private\.publish\('(\w+)'/;
const DROP = /^drop (?:function|procedure|routine)\b/i;

const statementsOf = (sql: string) =>
  splitStatements(sql).map(({ sql }) => sql.replace(/^create (function|procedure)/, "create or replace $1"));

/** A statement that can run again over an earlier form of itself. */
function repeatable(statement: string): { key: string; routine: string } | undefined {
  const [head, routine] = ROUTINE.exec(statement) ?? [];
  if (head && routine) return { key: head, routine };
  const [call, name] = PUBLICATION.exec(statement) ?? [];
  return call ? { key: call, routine: `ledger.${name}` } : undefined;
}

/** The last form of each repeatable statement that these scripts leave in force. */
function inForce(scripts: string[]): Set<string> {
  const latest = new Map<string, { routine: string; statement: string }>();
  for (const statement of scripts.flatMap(statementsOf)) {
    const found = repeatable(statement);
    if (found) latest.set(found.key, { routine: found.routine, statement });
    if (!DROP.test(statement)) continue;
    const dropped = new Set(statement.match(/\w+\.\w+/g));
    for (const [key, { routine }] of latest) if (dropped.has(routine)) latest.delete(key);
  }
  return new Set([...latest.values()].map(({ statement }) => statement));
}

/** The migration from the released ones to the present source, or nothing if no change is needed. */
export function renderUpgrade(released: SqlFile[], schema: SqlFile[], tableChanges = ""): string | undefined {
  const [before = "", after = ""] = tableChanges.split(AFTER_ROUTINES);
  const installed = inForce([...released.map(({ sql }) => sql), before]);
  const source = schema.flatMap(({ sql }) => statementsOf(sql)).filter(repeatable);
  const changed = source.filter((statement) => !installed.has(statement));
  if (changed.length === 0 && !tableChanges.trim()) return undefined;

  // An API function is made from the private one of its name, and by `publish` itself.
  const routines = new Set(changed.map((statement) => repeatable(statement)?.routine));
  const needsPublishing = (statement: string) => {
    const name = PUBLICATION.exec(statement)?.[1];
    return name !== undefined && (routines.has(`ledger_private.${name}`) || routines.has("ledger_private.publish"));
  };
  const repeated = source.filter((statement) => !installed.has(statement) || needsPublishing(statement));
  const parts = [
    { path: "Table changes", sql: before },
    { path: "Changed routines", sql: repeated.join("\n\n") },
    { path: "Table changes that need those routines", sql: after },
    ...schema.slice(-1),
  ];
  return renderMigration(parts.filter(({ sql }) => sql.trim()));
}
