import type { Command } from "commander";
import { Mistake } from "../exit.ts";
import { type AppOptions, dirOption, explainFileError, openApp, printSteps, save } from "../install/app.ts";
import { installedFunctions, removeFunction } from "../install/functions.ts";
import { addUninstallMigration } from "../install/migrations.ts";
import { removeSchemas } from "../install/schemas.ts";

const HELP = `
It changes only files. The migration that it writes refuses to run while a book exists.

Example:
  onceledger uninstall --dir ../shop`;

export function addUninstall(program: Command): void {
  program
    .command("uninstall")
    .description("take the ledger out of a Supabase app")
    .addOption(dirOption())
    .addHelpText("after", HELP)
    .action((options: AppOptions) => uninstall(options).catch(explainFileError));
}

async function uninstall(options: AppOptions): Promise<void> {
  const app = openApp(options);
  const slugs = installedFunctions(app.folder).map(({ slug }) => slug);

  addUninstallMigration(app);
  removeSchemas(app);
  for (const slug of slugs) removeFunction(app, slug);
  // Then a schema named "ledger" is the app's own.
  if (app.changes.size === 0) throw new Mistake(`onceledger is not installed in ${app.folder}.`);
  app.config.exclude(["api", "schemas"], "ledger");
  save(app);

  printSteps([
    "Export each book, then erase it with erase_book. The new migration fails while one exists.",
    "supabase db push --remote   (before version 3 of the Supabase CLI, leave --remote out)",
    'Take "ledger" off the exposed schemas in the Data API settings. Only then may the empty schema be dropped.',
    ...slugs.map((slug) => `supabase functions delete ${slug}`),
  ]);
}
