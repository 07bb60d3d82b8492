import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { type AppOptions, dirOption } from "../install/app.ts";
import { installedFunctions } from "../install/functions.ts";
import { isInsideDocker, openProject, type ProjectOptions } from "../project.ts";
import { printable } from "../terminal.ts";

interface Options extends ProjectOptions, AppOptions {
  functionsUrl?: string;
  prefix?: string;
  payerPage?: string;
  hold?: boolean;
  release?: boolean;
}

const HELP = `
When a hosted project's URL changes, as in a restored copy, its tasks are held until --release.

Examples:
  onceledger configure --payer-page https://school.example/pay
  onceledger configure --hold
  onceledger configure --functions-url http://kong:8000/functions/v1`;

export function addConfigure(program: Command): void {
  program
    .command("configure")
    .description("tell the database where its functions are, and hold or release its tasks")
    .addOption(dirOption())
    .option("--functions-url <url>", "where the database reaches the functions (default: under SUPABASE_URL)")
    .option("--prefix <text>", "what the functions' names begin with (default: as installed in the app's folder)")
    .option("--payer-page <url>", 'the page that a payer\'s link opens; "" for none')
    .addOption(new Option("--hold", "stop the worker: nothing is sent or fetched").conflicts("release"))
    .option("--release", "let the worker run again")
    .addHelpText("after", HELP)
    .action((_, command: Command) => configure(command.optsWithGlobals<Options>()));
}

async function configure(options: Options): Promise<void> {
  const { ledger, functionsUrl } = await openProject(options);
  const earlier = (await ledger.health()).functions_url;
  const { settings } = await ledger.configure({
    functions_url: options.functionsUrl ?? (isInsideDocker(earlier, functionsUrl) ? earlier : functionsUrl),
    function_prefix: options.prefix ?? installedFunctions(resolve(options.dir, "supabase"))[0]?.prefix,
    payer_page_url: options.payerPage === "" ? null : options.payerPage,
    hold_tasks: options.release ? false : options.hold,
  });
  const lines = [
    `Worker:     ${settings.functions_url}/${settings.function_prefix}worker`,
    `Payer page: ${settings.payer_page_url ?? "none"}`,
    `Tasks:      ${settings.hold_tasks ? "held. Unless this project is a copy, run this again with --release." : "running"}`,
  ];
  console.log(lines.map(printable).join("\n"));
}
