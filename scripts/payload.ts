// `#payload` in a checkout: made from the sources each time, so it is never stale.
import type { Files } from "../apps/cli/install/files.ts";
import { bundleFunction, functionNames } from "./bundle.ts";
import { planMigrations } from "./sql/migrations.ts";
import { readSchemaFiles } from "./sql/sources.ts";

export { readConsole } from "./console.ts";

/** What `install` copies into an app: migrations/, schemas/ and functions/NAME.js. */
export async function readPayload(): Promise<Files> {
  await import(new URL("embed-fonts.js", import.meta.url).href);
  const payload: Files = new Map();
  for (const { path, sql } of [...planMigrations(), ...readSchemaFiles()]) {
    payload.set(path.replace("supabase/", ""), sql);
  }
  for (const name of functionNames()) payload.set(`functions/${name}.js`, await bundleFunction(name));
  return payload;
}
