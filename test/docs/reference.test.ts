import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();

test("docs/api.md lists exactly the API's functions, with their arguments", async () => {
  const functions = await db.query(
    `select proname || '(' || array_to_string(array_remove(coalesce(proargnames, '{}'), 'dry_run'), ', ') || ')' as call
     from pg_proc where pronamespace = 'ledger'::regnamespace`,
  );
  const documented = [...readFileSync("docs/api.md", "utf8").matchAll(/^\| `(\w+\(.*?\))`/gm)];
  expect(documented.map(([, call]) => call.replaceAll("?", "")).sort()).toEqual(
    functions.map(({ call }) => call).sort(),
  );
});

test("docs/errors.md gives every code of the catalogue its status", async () => {
  const [{ statuses }] = await db.query("select ledger_private.error_statuses() as statuses");
  const rows = [...readFileSync("docs/errors.md", "utf8").matchAll(/^\| `(\w+)` \| PT(\d+)/gm)];
  expect(Object.fromEntries(rows.map(([, code, status]) => [code, Number(status)]))).toEqual(statuses);
});

test("every code that the SQL raises is in the catalogue", async () => {
  const [{ statuses }] = await db.query("select ledger_private.error_statuses() as statuses");
  const raised = await db.query(
    `select distinct (regexp_matches(prosrc, 'ledger_private\\.fail\\(\\s*''(\\w+)''', 'g'))[1] as code
     from pg_proc where pronamespace = 'ledger_private'::regnamespace`,
  );
  expect(raised.length).toBeGreaterThan(20);
  expect(raised.filter(({ code }) => !(code in statuses))).toEqual([]);
});
