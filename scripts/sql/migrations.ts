import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { projectRoot, readSchemaFiles, readSqlFile, renderMigration, type SqlFile } from "./sources.ts";
import { renderUpgrade } from "./upgrade.ts";

const FOLDER = "supabase/migrations";
/** The SHA-256 of each released migration, by name. */
const FROZEN = "supabase/frozen-migrations.json";
const TABLE_CHANGES = "supabase/table-changes.sql";
const FIRST_VERSION = 20261231000000;

export class FrozenError extends Error {}

const sha256 = (sql: string) => createHash("sha256").update(sql).digest("hex");

function readIfPresent(path: string, root: string): string | undefined {
  return existsSync(join(root, path)) ? readSqlFile(path, root).sql : undefined;
}

function readFrozen(root: string): SqlFile[] {
  const hashes: Record<string, string> = JSON.parse(readSqlFile(FROZEN, root).sql);
  return Object.entries(hashes).map(([name, hash]) => {
    const path = `${FOLDER}/${name}`;
    const sql = readIfPresent(path, root);
    if (sql !== undefined && sha256(sql) === hash) return { path, sql };
    throw new FrozenError(`${path} was released, and has been edited or removed. Restore it.`);
  });
}

/** What the folder should hold: the released migrations, then one for whatever has changed since. */
export function planMigrations(root = projectRoot): SqlFile[] {
  const frozen = readFrozen(root);
  const schema = readSchemaFiles(root);
  const sql =
    frozen.length === 0 ? renderMigration(schema) : renderUpgrade(frozen, schema, readIfPresent(TABLE_CHANGES, root));
  return sql ? [...frozen, { path: `${FOLDER}/${FIRST_VERSION + frozen.length}_onceledger.sql`, sql }] : frozen;
}

/** Each file that is not as planned, with what it should hold, or with nothing if it should go. */
export function staleMigrations(root = projectRoot): { path: string; sql?: string }[] {
  const planned = planMigrations(root);
  const present = existsSync(join(root, FOLDER)) ? readdirSync(join(root, FOLDER)) : [];
  return [
    ...planned.filter(({ path, sql }) => readIfPresent(path, root) !== sql),
    ...present
      .filter((name) => name.endsWith("_onceledger.sql"))
      .map((name) => ({ path: `${FOLDER}/${name}` }))
      .filter(({ path }) => !planned.some((file) => file.path === path)),
  ];
}

export function writeMigrations(root = projectRoot): void {
  mkdirSync(join(root, FOLDER), { recursive: true });
  for (const { path, sql } of staleMigrations(root)) {
    if (sql === undefined) rmSync(join(root, path));
    else writeFileSync(join(root, path), sql);
  }
}

/** Marks every migration as released. The table changes are now part of the last one. */
export function freezeMigrations(root = projectRoot): void {
  writeMigrations(root);
  const hashes = Object.fromEntries(planMigrations(root).map(({ path, sql }) => [basename(path), sha256(sql)]));
  writeFileSync(join(root, FROZEN), `${JSON.stringify(hashes, null, 2)}\n`);
  rmSync(join(root, TABLE_CHANGES), { force: true });
}
