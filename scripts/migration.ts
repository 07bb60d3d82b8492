// Writes the unreleased migration from the SQL source. --check only says whether it is up to date; --freeze releases it.
import { parseArgs } from "node:util";
import { FrozenError, freezeMigrations, staleMigrations, writeMigrations } from "./sql/migrations.ts";

const { values } = parseArgs({ options: { check: { type: "boolean" }, freeze: { type: "boolean" } } });

try {
  if (!values.check) (values.freeze ? freezeMigrations : writeMigrations)();
  const stale = staleMigrations();
  for (const { path } of stale) console.error(`${path} does not match supabase/schemas/. Run \`npm run migration\`.`);
  if (stale.length > 0) process.exitCode = 1;
  else console.log("supabase/migrations/ is up to date.");
} catch (error) {
  if (!(error instanceof FrozenError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
