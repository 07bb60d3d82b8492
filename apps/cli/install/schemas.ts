import { posix, resolve } from "node:path";
import type { App } from "./app.ts";
import { type Files, list, readFiles } from "./files.ts";

const MARK = "-- Installed by onceledger, which replaces this file when it upgrades.\n";
/** Sorts first, so that the app's own files may refer to the ledger. */
const OURS = "00_onceledger";
const SCHEMA_PATHS = ["db", "migrations", "schema_paths"];

function schemasFolder({ config }: App): string {
  const named = config.get(["experimental", "pgdelta", "declarative_schema_path"]);
  return posix.normalize(typeof named === "string" && named ? named : "schemas");
}

const pattern = (app: App) => `./${posix.join(schemasFolder(app), OURS)}/*/*.sql`;

/** A declarative app's next diff would drop whatever its schema files do not describe. */
export function addSchemas(app: App, schemas: Files): void {
  const folder = schemasFolder(app);
  const hasPaths = Boolean(app.config.list(SCHEMA_PATHS)?.length);
  if (!hasPaths && !list(resolve(app.folder, folder), true).some((name) => name.endsWith(".sql"))) return;

  removeFiles(app);
  for (const [path, sql] of schemas) app.changes.set(posix.join(folder, OURS, path), MARK + sql);
  if (hasPaths) app.config.include(SCHEMA_PATHS, pattern(app));
}

export function removeSchemas(app: App): void {
  removeFiles(app);
  app.config.exclude(SCHEMA_PATHS, pattern(app));
}

function removeFiles(app: App): void {
  const folder = posix.join(schemasFolder(app), OURS);
  for (const [path, sql] of readFiles(resolve(app.folder, folder))) {
    if (sql.startsWith(MARK.trim())) app.changes.set(`${folder}/${path}`, null);
  }
}
