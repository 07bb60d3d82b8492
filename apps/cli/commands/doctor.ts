import type { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { type Health, LedgerError } from "../../../shared/index.ts";
import { EXIT } from "../exit.ts";
import { isInsideDocker, openProject, type Project, type ProjectOptions } from "../project.ts";
import { json, printable } from "../terminal.ts";

interface Options extends ProjectOptions {
  json?: boolean;
}

type Check = Health["checks"][number];

const WORKER_TIMEOUT_MS = 15_000;
const INSTALL = "Run `onceledger install`, then `supabase db push`, and deploy the functions.";

const HELP = `
Exits 1 if a check fails. It changes nothing.

Examples:
  onceledger doctor
  onceledger doctor --env-file .env.production --json`;

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check an installation, and say how to mend it")
    .option("--json", "print the result as JSON")
    .addHelpText("after", HELP)
    .action((_, command: Command) => doctor(command.optsWithGlobals<Options>()));
}

async function doctor(options: Options): Promise<void> {
  const checks = await examine(await openProject(options));
  const ok = checks.every((check) => check.ok);
  console.log(options.json ? json({ ok, checks }) : checks.flatMap(describe).map(printable).join("\n"));
  process.exitCode = ok ? EXIT.well : EXIT.findings;
}

function describe({ name, ok, trouble, fix }: Check): string[] {
  return ok ? [`ok   ${name}`] : [`FAIL ${name}: ${trouble}`, `     ${fix}`];
}

const passed = (name: string): Check => ({ name, ok: true, trouble: null, fix: null });
const failed = (name: string, trouble: string, fix: string): Check => ({ name, ok: false, trouble, fix });

async function examine({ ledger, functionsUrl }: Project): Promise<Check[]> {
  let health: Health;
  try {
    health = await ledger.health();
  } catch (error) {
    return [explainRefusal(error)];
  }
  return [
    passed("exposure"),
    checkVersion(health.version),
    ...health.checks,
    checkUrl(health.functions_url, functionsUrl),
    await checkWorker(`${functionsUrl}/${health.function_prefix}worker`),
  ];
}

function explainRefusal(error: unknown): Check {
  if (!(error instanceof LedgerError)) throw error;
  if (error.status === 404) return failed("version", "The database has no ledger.health().", INSTALL);
  if (error.status === 406) {
    const fix = 'Push the migrations, then add "ledger" to the exposed schemas in the Data API settings.';
    return failed("exposure", "The API does not serve schema ledger.", fix);
  }
  if (!error.message.startsWith("permission denied")) throw error;
  const fix = "Check that SUPABASE_SECRET_KEY is the secret key. If it is, run `call ledger_private.apply_grants()`.";
  return failed("grants", `${error.message}.`, fix);
}

function checkVersion(installed: string): Check {
  if (installed === manifest.version) return passed("version");
  const isBehind = installed.localeCompare(manifest.version, "en", { numeric: true }) < 0;
  const trouble = `The database has ${installed}, and this package is ${manifest.version}.`;
  return failed("version", trouble, isBehind ? INSTALL : `Run \`npm install onceledger@${installed}\`.`);
}

function checkUrl(configured: string | null, own: string): Check {
  if (configured === own || isInsideDocker(configured, own)) return passed("functions_url");
  const trouble = `The database calls ${configured ?? "no URL"}, and this project's functions are at ${own}.`;
  return failed("functions_url", trouble, "Run `onceledger configure`.");
}

/** A call without the token does no work, and only our worker refuses it in these words. */
async function checkWorker(url: string): Promise<Check> {
  const fail = (trouble: string, fix: string) => failed("worker_answers", `${url} ${trouble}.`, fix);
  const deploy = "Deploy the functions. If they have a prefix, run `onceledger configure --prefix PREFIX`.";
  const signal = AbortSignal.timeout(WORKER_TIMEOUT_MS);
  const response = await fetch(url, { method: "POST", redirect: "manual", signal }).catch(() => undefined);
  if (!response) return fail("does not answer", deploy);
  if ((await response.text().catch(() => "")).includes('"bad_token"')) return passed("worker_answers");
  if (response.status === 401) return fail("asks for a JWT", "Deploy the functions with verify_jwt off.");
  return fail(`answers ${response.status}, and not as the worker`, deploy);
}
