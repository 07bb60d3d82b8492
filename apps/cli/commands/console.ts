import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { readConsole } from "#payload";
import { serveFile, siteFor } from "../console-site.ts";
import { Mistake } from "../exit.ts";
import { type Files, readText, writeFiles } from "../install/files.ts";
import { findPublicProject, type ProjectOptions } from "../project.ts";
import { printable } from "../terminal.ts";

interface Options extends ProjectOptions {
  port: number;
  out?: string;
  prefix?: string;
}

export function addConsole(program: Command): void {
  program
    .command("console")
    .description("serve the web console, with SUPABASE_URL and SUPABASE_PUBLISHABLE_KEY")
    .option("--port <number>", "the port on 127.0.0.1, or 0 for any free one", parsePort, 54380)
    .option("--out <folder>", "write the files for hosting, instead of serving them")
    .option("--prefix <text>", "what the installed functions' names begin with")
    .action((_, command: Command) => run(command.optsWithGlobals<Options>()));
}

async function run(options: Options): Promise<void> {
  const { url, key } = await findPublicProject(options);
  const site = siteFor(await readConsole(), { url, publishable_key: key, function_prefix: options.prefix });
  if (options.out === undefined) await serve(site, options.port);
  else write(site, options.out);
}

function write(site: Files, folder: string): void {
  const isOurs = readText(join(folder, "config.json"))?.includes('"publishable_key"');
  const taken = [...site.keys()].find((name) => readText(join(folder, name)) !== undefined);
  if (taken && !isOurs)
    throw new Mistake(`${join(folder, taken)} is not the console's. Give --out a folder of its own.`);
  writeFiles(folder, site);
  console.log(printable(`Wrote ${site.size} files to ${folder}. Set payer_page_url to where you host pay.html.`));
}

async function serve(site: Files, port: number): Promise<void> {
  const server = createServer(async ({ url = "/" }, response) => {
    const reply = serveFile(site, url.slice(1).replace(/\?.*/, ""));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new Mistake(`Port ${port} cannot be used (${error.code}). Give --port another, or 0 for any free one.`);
  });
  console.log(`The console is at http://127.0.0.1:${(server.address() as AddressInfo).port}/\nCtrl-C stops it.`);
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a number up to 65535.");
}
