// Writes the migration from the SQL source. With --check, only says whether it is up to date.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { migrationPath, projectRoot, readSchemaFiles, renderMigration } from "./sql/sources.ts";

const { values } = parseArgs({ options: { check: { type: "boolean" } } });
const target = join(projectRoot, migrationPath);
const migration = renderMigration(readSchemaFiles());

if (!values.check) {
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, migration);
  console.log(`Wrote ${migrationPath}.`);
} else if (existsSync(target) && readFileSync(target, "utf8") === migration) {
  console.log(`${migrationPath} is up to date.`);
} else {
  console.error(`${migrationPath} does not match supabase/schemas/. Run \`npm run migration\`.`);
  process.exitCode = 1;
}
